/* Runs the blocks of a launch in turn, and the threads of a block as fibers. A fiber runs one
 * thread after another until one has to wait, so a kernel that never synchronizes needs just one.
 */
#include "server.h"

#include <setjmp.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { MOST_THREADS = 1024, WARP = 32, STACK_SIZE = 1 << 20, STACK_GUARD = 1 << 16 };

/* A thread keeps its turn for this many calls of __cureduce_poll(), since most atomics are not part
 * of a spin loop. */
enum { POLLS_PER_TURN = 16 };

typedef struct {
  uint32_t x, y, z;
} Index;

Index threadIdx, blockIdx, blockDim, gridDim;
const int warpSize = WARP;

typedef struct {
  jmp_buf context;
  char *stack;
} Fiber;

typedef struct {
  Index index;
  Fiber *fiber;  /* NULL until it begins */
  uint32_t mask; /* the lanes that it waits for; when woken, those that came */
  uint64_t value;
} Thread;

/* Sets of lanes. */
typedef struct {
  uint32_t live, gathering, converging;
} Warp;

static struct {
  void (*kernel)(void **);
  void **arguments;
  jmp_buf done;
  uint64_t block, blocks;
  unsigned size; /* of a block */
  Thread threads[MOST_THREADS];
  uint64_t gathered[MOST_THREADS][WARP];
  Warp warps[MOST_THREADS / WARP];
  unsigned current, live;
  unsigned polls_in_turn;
  uint64_t polls_in_block;

  unsigned ready[MOST_THREADS], first_ready, ready_count; /* a ring */
  bool at_barrier[MOST_THREADS];
  unsigned barrier_count, barrier_votes, barrier_result;

  char *stacks;
  Fiber fibers[MOST_THREADS], *idle[MOST_THREADS], *running;
  unsigned fiber_count, idle_count;
} self;

static void run_last(unsigned thread) {
  self.ready[(self.first_ready + self.ready_count++) % MOST_THREADS] = thread;
}

/* Woken lanes go first, so that a warp ends and frees its fibers before the next begins. */
static void run_next(unsigned warp, uint32_t lanes) {
  for (int lane = WARP - 1; lane >= 0; lane--) {
    if (!(lanes >> lane & 1)) continue;
    self.threads[warp * WARP + lane].mask = lanes;
    self.ready[--self.first_ready % MOST_THREADS] = warp * WARP + lane;
    self.ready_count++;
  }
}

#define FOR_EACH_LANE(lane, lanes)                                                                 \
  for (uint32_t rest_##lane = (lanes), lane;                                                       \
       rest_##lane && (lane = __builtin_ctz(rest_##lane), 1); rest_##lane &= rest_##lane - 1)

static Index unflatten(uint64_t number, Index size) {
  return (Index){number % size.x, number / size.x % size.y, number / size.x / size.y};
}

static void begin_block(void) {
  blockIdx = unflatten(self.block, gridDim);
  memory_begin_block();
  self.live = self.size;
  self.polls_in_block = 0;
  for (unsigned i = 0; i < self.size; i++) {
    self.threads[i].fiber = NULL;
    self.warps[i / WARP].live |= 1u << i % WARP;
    run_last(i);
  }
}

static void release_barrier(void) {
  if (self.barrier_count == 0 || self.barrier_count < self.live) return;
  self.barrier_result = self.barrier_votes;
  self.barrier_count = self.barrier_votes = 0;
  for (unsigned i = 0; i < self.size; i++) {
    if (self.at_barrier[i]) run_last(i);
    self.at_barrier[i] = false;
  }
}

/* Wakes the lanes of `mask`, if all the live ones wait with that mask. */
static void release_gather(unsigned number, uint32_t mask) {
  Warp *warp = &self.warps[number];
  const Thread *lanes = &self.threads[number * WARP];
  uint32_t group = mask & warp->live;
  if (group & ~warp->gathering) return;
  uint64_t values[WARP];
  memory_fill(values, sizeof values);
  FOR_EACH_LANE(lane, group) {
    if ((lanes[lane].mask & warp->live) != group) return;
    values[lane] = lanes[lane].value;
  }
  FOR_EACH_LANE(lane, group) memcpy(self.gathered[number * WARP + lane], values, sizeof values);
  warp->gathering &= ~group;
  run_next(number, group);
}

/* Wakes the lanes that wait at the earliest place in the code, since the others may be waiting for
 * them where their branches join. */
static void release_converged(unsigned number) {
  Warp *warp = &self.warps[number];
  uint64_t earliest = UINT64_MAX;
  uint32_t group = 0;
  FOR_EACH_LANE(lane, warp->converging) {
    uint64_t place = self.threads[number * WARP + lane].value;
    if (place < earliest) earliest = place, group = 0;
    if (place == earliest) group |= 1u << lane;
  }
  warp->converging &= ~group;
  run_next(number, group);
}

static void make_current(unsigned thread) {
  self.current = thread;
  self.polls_in_turn = run.loads_in_turn = 0;
  threadIdx = self.threads[thread].index;
  run.thread = self.block * self.size + thread;
}

static void refill_ready(void) {
  if (self.live == 0) {
    if (++self.block == self.blocks) _longjmp(self.done, 1);
    begin_block();
    return;
  }
  for (unsigned warp = 0; warp * WARP < self.size; warp++) release_converged(warp);
  if (self.ready_count) return;
  /* This is a deadlock. A waiting thread is woken to report it, so that the event has that thread's
   * stack. */
  unsigned waiter = 0;
  while (!(self.warps[waiter / WARP].gathering >> waiter % WARP & 1)) waiter++;
  self.threads[waiter].mask = 0;
  run_last(waiter);
}

static void work(void);

static NORETURN void start_fiber(void) {
  Fiber *fiber = self.running = &self.fibers[self.fiber_count];
  char *guard = self.stacks + (size_t)self.fiber_count * (STACK_GUARD + STACK_SIZE);
  mprotect(guard, STACK_GUARD, PROT_NONE);
  fiber->stack = guard + STACK_GUARD;
  static ucontext_t context;
  if (self.fiber_count == 0) getcontext(&context);
  /* The tops are staggered, or they would all compete for the same cache lines. */
  context.uc_stack = (stack_t){fiber->stack, 0, STACK_SIZE - self.fiber_count++ % 32 * 64};
  makecontext(&context, work, 0);
  setcontext(&context);
  __builtin_unreachable();
}

/* Picks the next thread and leaves this fiber for it. Returns when this fiber has a thread to run
 * again: its own, or if it is `idle`, one that has not begun. */
static void schedule(bool idle) {
  if (self.ready_count == 0) refill_ready();
  self.ready_count--;
  make_current(self.ready[self.first_ready++ % MOST_THREADS]);
  Fiber *from = self.running, *to = self.threads[self.current].fiber;
  if (to ? to == from : idle) return;
  if (idle) self.idle[self.idle_count++] = from;
  if (_setjmp(from->context)) return;
  if (!to && self.idle_count == 0) start_fiber();
  self.running = to ? to : self.idle[--self.idle_count];
  _longjmp(self.running->context, 1);
}

static void work(void) {
  for (;;) {
    self.threads[self.current].fiber = self.running;
    self.kernel(self.arguments);
    unsigned number = self.current / WARP;
    Warp *warp = &self.warps[number];
    self.live--;
    warp->live &= ~(1u << self.current % WARP);
    release_barrier();
    FOR_EACH_LANE(lane, warp->gathering)
    release_gather(number, self.threads[number * WARP + lane].mask);
    schedule(true);
  }
}

void threads_run(void (*kernel)(void **), void **arguments) {
  memcpy(&gridDim, run.request->grid, sizeof gridDim);
  memcpy(&blockDim, run.request->block, sizeof blockDim);
  uint64_t size = (uint64_t)blockDim.x * blockDim.y * blockDim.z;
  self.blocks = (uint64_t)gridDim.x * gridDim.y * gridDim.z;
  if (size == 0 || size > MOST_THREADS || self.blocks == 0)
    FATAL(EVENT_UNSUPPORTED, "no device accepts the shape of this launch");
  self.size = size;
  self.kernel = kernel;
  self.arguments = arguments;
  self.stacks = memory_map(size * (STACK_GUARD + STACK_SIZE), 'l');
  for (unsigned i = 0; i < size; i++) self.threads[i].index = unflatten(i, blockDim);
  begin_block();
  self.ready_count--;
  make_current(self.ready[self.first_ready++]);
  if (!_setjmp(self.done)) start_fiber();
}

void threads_yield(void) {
  if (run.thread == NO_THREAD) return;
  run_last(self.current);
  schedule(false);
}

void __cureduce_poll(void) {
  self.polls_in_block++;
  if (++self.polls_in_turn > POLLS_PER_TURN) threads_yield();
}

void __cureduce_atomic(const void *address) {
  __cureduce_poll();
  run.loads_in_turn = 0;
  if (__cureduce_space(address) == 'l')
    event(EVENT_UNDEFINED, "applies an atomic function to a local variable");
}

unsigned __cureduce_barrier(int vote) {
  self.at_barrier[self.current] = true;
  self.barrier_count++;
  self.barrier_votes += vote != 0;
  release_barrier();
  schedule(false);
  return self.barrier_result;
}

const unsigned long long *__cureduce_gather(unsigned *mask, unsigned long long value) {
  Thread *thread = &self.threads[self.current];
  uint32_t lane = 1u << self.current % WARP;
  if (!(*mask & lane))
    event(EVENT_UNDEFINED, "is not in the mask that it gives to a warp function");
  thread->mask = *mask | lane;
  thread->value = value;
  self.warps[self.current / WARP].gathering |= lane;
  release_gather(self.current / WARP, thread->mask);
  schedule(false);
  if (thread->mask == 0)
    FATAL(EVENT_DEADLOCK, "waits for the lanes of mask %#x, some of which wait elsewhere", *mask);
  *mask = thread->mask;
  return (const unsigned long long *)self.gathered[self.current];
}

unsigned __cureduce_converge(void) {
  Thread *thread = &self.threads[self.current];
  /* Identifies this call by the whole chain of calls, so that the kernel's own call sorts first. */
  uintptr_t calls[3] = {0}, rest = 0;
  for (uintptr_t *link = __builtin_frame_address(0); in_library(link[1]);
       link = (uintptr_t *)link[0]) {
    rest = rest * 31 + calls[2];
    calls[2] = calls[1], calls[1] = calls[0], calls[0] = link[1] - run.library_base;
  }
  thread->value = calls[2] << 32 | (uint32_t)rest;
  self.warps[self.current / WARP].converging |= 1u << self.current % WARP;
  schedule(false);
  return thread->mask;
}

bool threads_stack_holds(uintptr_t address) {
  return self.running && address - (uintptr_t)self.running->stack <= STACK_SIZE - 16;
}

bool threads_stack_overflows(uintptr_t address) {
  return self.running && (uintptr_t)self.running->stack - address <= STACK_GUARD;
}

bool threads_may_await_block(void) {
  return self.block + 1 < self.blocks && (self.polls_in_block > 1000 || run.request->has_volatile);
}

uint64_t threads_block_number(void) { return self.block; }
