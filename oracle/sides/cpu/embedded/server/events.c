/* Records what happens to a kernel, with the stack of calls that led there. Everything is built
 * with frame pointers, so the stack is a linked list. */
#include "server.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#if defined(__x86_64__)
#define PROGRAM_COUNTER(context) ((uintptr_t)(context)->uc_mcontext.gregs[REG_RIP])
#define FRAME_POINTER(context) ((uintptr_t)(context)->uc_mcontext.gregs[REG_RBP])
#elif defined(__aarch64__)
#define PROGRAM_COUNTER(context) ((uintptr_t)(context)->uc_mcontext.pc)
#define FRAME_POINTER(context) ((uintptr_t)(context)->uc_mcontext.regs[29])
#endif

/* The timeout is counted in this many ticks. */
enum { TICKS = 8 };

/* Where a signal stopped the kernel, while its handler runs. */
static const ucontext_t *interrupted;

static int ticks;
static uint64_t block_at_half_time;

static void add_frame(Event *self, uintptr_t address) {
  if (in_library(address) && self->depth < STACK_DEPTH)
    self->stack[self->depth++] = address - run.library_base;
}

static void take_stack(Event *self) {
  uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
  if (interrupted) {
    add_frame(self, PROGRAM_COUNTER(interrupted));
    frame = FRAME_POINTER(interrupted);
  }
  for (uintptr_t inner = 0; frame > inner && threads_stack_holds(frame);) {
    const uintptr_t *link = (const uintptr_t *)(inner = frame);
    add_frame(self, link[1] - 1); /* within the call, not after it */
    frame = link[0];
  }
}

void end_run(void) { _exit(0); }

const Event *event_find(EventKind kind) {
  for (uint64_t i = 0; i < run.report->count; i++)
    if (run.report->events[i].kind == kind) return &run.report->events[i];
  return NULL;
}

void event(EventKind kind, const char *format, ...) {
  if (event_find(kind)) return;
  Event *self = &run.report->events[run.report->count];
  *self = (Event){.kind = kind, .thread = run.thread};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(self->message, sizeof self->message, format, arguments);
  va_end(arguments);
  take_stack(self);
  run.report->count++;
  if (run.request->stop_at >> kind & 1) end_run();
}

void __cureduce_out_of_bounds(const char *message) { event(EVENT_OUT_OF_BOUNDS, "%s", message); }
void __cureduce_undefined(const char *message) { event(EVENT_UNDEFINED, "%s", message); }
void __cureduce_fault(const char *message) { FATAL(EVENT_FAULT, "%s", message); }
void __cureduce_unsupported(const char *message) { FATAL(EVENT_UNSUPPORTED, "%s", message); }

/* The text of the condition is that of the rewritten source, so it is not shown. */
void __cureduce_assert_fail(void) { FATAL(EVENT_FAULT, "fails an assertion"); }

static void set_timer(double seconds) {
  long microseconds = (long)(seconds * 1e6) + 1;
  struct timeval period = {microseconds / 1000000, microseconds % 1000000};
  setitimer(ITIMER_PROF, &(struct itimerval){period, period}, NULL);
}

/* Ends a run whose time is up. It is a hang only if one block took the second half of the time; a
 * launch whose blocks keep ending is just large. */
static NORETURN void time_out(void) {
  if (threads_block_number() != block_at_half_time)
    FATAL(EVENT_UNSUPPORTED, "the launch takes the host more than %g s", run.request->timeout);
  if (threads_may_await_block())
    FATAL(EVENT_UNSUPPORTED, "a block may be waiting for a later one, and blocks run in turn here");
  FATAL(EVENT_HANG, "has not ended after %g s", run.request->timeout);
}

/* Counts the timeout's ticks. Inside libm there is no frame pointer to follow, so the last tick
 * only makes the kernel's own code non-executable, and the run ends when that next runs. */
static void on_tick(int number, siginfo_t *info, void *context) {
  (void)number, (void)info;
  if (++ticks == TICKS / 2) block_at_half_time = threads_block_number();
  if (ticks == TICKS)
    mprotect((void *)run.library_base, run.library_end - run.library_base, PROT_READ | PROT_WRITE);
  if (ticks <= TICKS) return;
  interrupted = context;
  time_out();
}

static void on_crash(int number, siginfo_t *info, void *context) {
  interrupted = context;
  if (ticks >= TICKS) time_out();
  if (run.thread == NO_THREAD) FATAL(EVENT_UNSUPPORTED, "its host code crashes on loading");
  /* After undefined behavior a crash says nothing new: g++ returns null for a local's address. */
  const Event *cause = event_find(EVENT_UNDEFINED);
  if (cause && cause->thread == run.thread) end_run();
  if (number == SIGFPE) FATAL(EVENT_UNDEFINED, "divides by zero, or overflows in a division");
  if (number != SIGSEGV && number != SIGBUS) FATAL(EVENT_FAULT, "traps");
  /* The processor does not report an address that is outside its address range. */
  uintptr_t address = info->si_code == SI_KERNEL ? UINTPTR_MAX : (uintptr_t)info->si_addr;
  if (threads_stack_overflows(address)) FATAL(EVENT_FAULT, "overflows its stack");
  if (address == PROGRAM_COUNTER(interrupted))
    FATAL(EVENT_UNDEFINED, "calls a pointer that is not a function");
  if (in_library(address)) FATAL(EVENT_UNDEFINED, "writes to a constant");
  memory_report("accesses", address);
  end_run();
}

void watch_signals(void) {
  static char stack[1 << 16];
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  sigfillset(&action.sa_mask);
  static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
  for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++)
    sigaction(crashes[i], &action, NULL);
  action.sa_sigaction = on_tick;
  sigaction(SIGPROF, &action, NULL);
  if (run.request->timeout > 0) set_timer(run.request->timeout / TICKS);
}

/* Only the first run's text is kept. */
int __cureduce_printf(const char *format, ...) {
  uint64_t *used = &run.report->printed, limit = run.request->print_limit;
  if (run.number > 0 || !format || *used >= limit) return 0;
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(run.printed + *used, limit + 1 - *used, format, arguments);
  va_end(arguments);
  if (length > 0) *used = *used + length < limit ? *used + length : limit;
  return 0;
}

long __cureduce_clock(void) { FATAL(EVENT_UNSUPPORTED, "it reads the device's clock"); }
