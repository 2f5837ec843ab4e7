#include "oracle/sides/ptx/scheduler.h"

#include "oracle/sides/ptx/barrier.h"
#include "oracle/sides/ptx/bound_tracker.h"
#include "oracle/sides/ptx/channel.h"
#include "oracle/sides/ptx/control.h"
#include "oracle/sides/ptx/hang_watch.h"
#include "oracle/sides/ptx/interpret.h"
#include "oracle/sides/ptx/memory.h"
#include "oracle/sides/ptx/race.h"
#include "oracle/sides/ptx/slice.h"
#include "oracle/sides/ptx/source_checks.h"
#include "oracle/sides/ptx/warp.h"

enum {
  STEPS_PER_CHECK = 1 << 16,     /* between checks of the budget and the cancellable */
  POLLING_ROUNDS = 8,            /* after which a block is taken to wait for another */
  RESIDENT_THREADS = 132 * 2048, /* as many as an H100 runs at once */
  STEPS_AFTER_HANG = 1 << 24,    /* for the other threads to show a fault that caused it */
  CROWD = 32,                    /* waiting blocks, from which on the others start by number */
  YIELDING_STEPS =
      1 << 21, /* for which threads yield in an eager schedule; it is slow with locks */
};

/* The steps that a warp may take, without any thread ending, in loops that are seen to make
 * progress. */
#define WARP_STEP_LIMIT 8e9

typedef struct {
  PtxRun run;
  GCancellable *cancellable;
  Schedule plan;
  guint block_threads;
  guint64 block_count, started;
  GQueue resident;
  GHashTable *early;   /* once there is a crowd, the numbers of the blocks that started before it */
  guint64 next_number; /* and the least number of the others */
  int waiter; /* the first thread that gave up its turn in this round of its block, or -1 */
  GPtrArray *spare_blocks, *spare_threads;
  guint64 last_end;   /* the steps when a thread last ended */
  guint64 next_check; /* the steps at which to check the limits */
  guint64 period_end;
  guint64 deadline; /* once there is a hang */
} Scheduler;

/* Permutes the numbers below `count`; see Schedule.order. */
static guint64 reorder(const Scheduler *self, guint64 index, guint64 count) {
  guint order = self->plan.order;
  if (order == 0 || !self->run.program->communicates) return index;
  if (order > 1) index = (index + ptx_mix(order) % count) % count;
  return order % 2 ? count - 1 - index : index;
}

/* A block may wait for those before it, since a device starts them by number. So another order is
 * given up once many blocks are waiting. */
static guint64 next_block_number(Scheduler *self) {
  if (self->run.options.blocks)
    return g_array_index(self->run.options.blocks, guint64, self->started);
  if (!self->early && (!self->plan.order || self->resident.length < CROWD))
    return reorder(self, self->started, self->block_count);
  if (!self->early) {
    self->early = g_hash_table_new(NULL, NULL);
    for (guint64 i = 0; i < self->started; i++)
      g_hash_table_add(self->early, GSIZE_TO_POINTER(reorder(self, i, self->block_count)));
  }
  while (g_hash_table_contains(self->early, GSIZE_TO_POINTER(self->next_number)))
    self->next_number++;
  return self->next_number++;
}

static Block *start_block(Scheduler *self) {
  PtxRun *run = &self->run;
  gsize size = sizeof(Block) + run->warp_count * sizeof(Warp);
  GPtrArray *spare = self->spare_blocks;
  Block *block = spare->len ? g_ptr_array_steal_index_fast(spare, 0) : g_malloc0(size);
  PtxRegion *shared = block->shared;
  memset(block, 0, size);
  block->shared = shared;
  block->time = 1;
  block->live = self->block_threads;
  block->number = next_block_number(self);
  self->started++;
  guint first_thread[3];
  launch_locate_thread(run->launch, block->number * block->live, block->index, first_thread);
  for (guint i = 0; i < run->warp_count; i++)
    block->warps[i].live = block->warps[i].ready =
        ptx_ones(MIN(block->live - i * WARP_SIZE, WARP_SIZE));
  ptx_memory_start_block(run, block);
  return block;
}

static void retire_block(Scheduler *self, Block *block) {
  for (guint i = 0; block->live && i < self->block_threads; i++) {
    Thread *thread = block->warps[i / WARP_SIZE].lanes[i % WARP_SIZE];
    if (thread) ptx_thread_free(thread);
  }
  g_clear_pointer(&block->acquired, g_hash_table_unref);
  g_ptr_array_add(self->spare_blocks, block);
}

static void report_hang(Scheduler *self, const Thread *thread, const char *message) {
  PtxRun *run = &self->run;
  ptx_report(run, VERDICT_HANG, ptx_site(thread, thread->next), "%s", message);
  self->deadline = run->steps + STEPS_AFTER_HANG;
  if (!run->races.on) ptx_stop(run);
}

static void watch_progress(Scheduler *self, const Thread *thread) {
  PtxRun *run = &self->run;
  guint64 stalled = run->steps - self->last_end;
  if (stalled < WATCH_DELAY || (run->watch && run->steps < self->period_end)) return;
  /* Threads that meet at barriers take turns, and so all end together, and late. */
  guint warps = thread->block->barriers_passed ? run->warp_count : 1;
  if (!run->watch)
    run->watch = ptx_watch_new(run->program);
  else if (!ptx_watch_expects_end(run->watch, WARP_STEP_LIMIT * warps - stalled))
    report_hang(self, thread, "runs on and on, and comes no nearer to an end");
  self->period_end = run->steps + WATCH_PERIOD;
}

static void check_limits(Scheduler *self, const Thread *thread) {
  PtxRun *run = &self->run;
  guint64 budget = run->options.budget;
  if (g_cancellable_is_cancelled(self->cancellable)) {
    ptx_give_up(run, "was cancelled");
  } else if (budget && run->steps > budget) {
    report_hang(self, thread, "is still running when the launch has used up its steps");
    ptx_stop(run);
  } else if (self->deadline) {
    if (run->steps >= self->deadline) ptx_stop(run);
  } else if (!run->options.must_end) {
    watch_progress(self, thread);
  }
  self->next_check = MIN(run->steps + STEPS_PER_CHECK, budget - 1) + 2;
}

static void run_thread(Scheduler *self, Block *block, guint index) {
  PtxRun *run = &self->run;
  Warp *warp = &block->warps[index / WARP_SIZE];
  guint lane = index % WARP_SIZE;
  Thread *thread = warp->lanes[lane];
  if (!thread) {
    GPtrArray *spare = self->spare_threads;
    thread = spare->len ? g_ptr_array_steal_index_fast(spare, spare->len - 1) : ptx_thread_new(run);
    ptx_thread_start(warp->lanes[lane] = thread, block, index, self->run.kernel);
  }
  warp->ready &= ~(1U << lane);
  /* The thread keeps its turn, unless it is spinning on a value that only another can change, or
   * has run for long and may be spinning on several. So two builds of a kernel mostly take the same
   * turns. */
  gboolean paused, spins;
  guint checks = 0;
  run->yields = self->plan.eager && run->steps < YIELDING_STEPS;
  do {
    run->pause = self->next_check;
    paused = ptx_interpret(thread);
    spins = thread->polls && (!run->pause || ++checks > 1);
    if (run->steps >= self->next_check && !run->stopped) check_limits(self, thread);
  } while (paused && !run->stopped && !spins && !self->deadline);
  if (paused) {
    warp->ready |= 1U << lane;
    block->polled = TRUE;
    if (self->waiter < 0 && thread->polls > 1) self->waiter = index;
    thread->polls = 0;
  } else if (!(warp->live >> lane & 1)) {
    warp->lanes[lane] = NULL;
    g_ptr_array_add(self->spare_threads, thread);
    block->live--;
    self->last_end = run->steps;
    g_clear_pointer(&run->watch, ptx_watch_free);
  }
}

/* Gives a thread its turn. In an eager schedule, one that waits is next if a flag has changed. */
static void take_turn(Scheduler *self, Block *block, guint index) {
  guint64 signals = self->run.signals;
  int waiter = self->waiter;
  run_thread(self, block, index);
  if (!self->plan.eager || waiter < 0 || signals == self->run.signals || self->run.stopped) return;
  self->waiter = -1;
  run_thread(self, block, waiter);
}

/* Runs until each lane has ended, waits for another warp, or has given up its turn. */
static void run_warp(Scheduler *self, Block *block, guint index) {
  Warp *warp = &block->warps[index];
  gboolean in_order = reorder(self, 0, WARP_SIZE) == 0 && reorder(self, 1, WARP_SIZE) == 1;
  do {
    guint32 ready = warp->ready;
    for (guint i = 0; ready && !self->run.stopped; i++) {
      guint lane = in_order ? (guint)__builtin_ctz(ready) : reorder(self, i, WARP_SIZE);
      if (ready >> lane & 1) take_turn(self, block, index * WARP_SIZE + lane);
      ready &= ~(1U << lane);
    }
  } while (!self->run.stopped && warp->meeting && ptx_warp_release_complete(warp) &&
           !block->polled && !self->deadline);
}

/* Runs until the block has ended, or seems to wait for another or to have yielded to it. */
static void run_block(Scheduler *self, Block *block) {
  PtxRun *run = &self->run;
  guint patience = self->plan.eager ? 1 : POLLING_ROUNDS;
  for (guint rounds = 0; block->live && rounds < patience && !run->stopped;) {
    guint live = block->live;
    guint32 ready = 0;
    block->polled = FALSE;
    self->waiter = -1;
    for (guint i = 0; i < run->warp_count; i++) {
      guint index = reorder(self, i, run->warp_count);
      run_warp(self, block, index);
      ready |= block->warps[index].ready;
    }
    if (run->stopped) return;
    if (ptx_barrier_release_complete(run, block))
      block->barriers_passed = TRUE;
    else if (!ready && block->live)
      ptx_barrier_report_deadlock(run, block);
    rounds =
        block->live < live && !self->plan.eager ? 0 : rounds + (block->polled || self->deadline);
  }
}

static int compare_blocks(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer data) {
  return ((const Block *)a)->number < ((const Block *)b)->number ? -1 : 1;
}

/* Runs a new block. Those that wait are kept by number, the order in which they most likely go
 * on. In an eager schedule, the first of them is next if a flag has changed. */
static void run_new_block(Scheduler *self) {
  guint64 signals = self->run.signals;
  Block *waiter = g_queue_peek_head(&self->resident), *block = start_block(self);
  run_block(self, block);
  if (block->live)
    g_queue_insert_sorted(&self->resident, block, compare_blocks, NULL);
  else
    retire_block(self, block);
  if (!self->plan.eager || !waiter || signals == self->run.signals) return;
  run_block(self, waiter);
  if (!waiter->live && g_queue_remove(&self->resident, waiter)) retire_block(self, waiter);
}

static void run_blocks(Scheduler *self) {
  GQueue *resident = &self->resident;
  while (!self->run.stopped && (self->started < self->block_count || resident->length)) {
    gboolean room = (resident->length + 1ULL) * MAX(self->block_threads, 64) <= RESIDENT_THREADS;
    if (self->started < self->block_count && room) {
      run_new_block(self);
      continue;
    }
    Block *block = g_queue_pop_head(resident);
    run_block(self, block);
    if (block->live)
      g_queue_push_tail(resident, block);
    else
      retire_block(self, block);
  }
}

static const PtxFunction *find_kernel(const PtxProgram *program, const Launch *launch) {
  const char *symbol = g_hash_table_lookup(program->symbols, launch->kernel);
  for (guint i = 0; i < program->functions->len; i++) {
    const PtxFunction *function = program->functions->pdata[i];
    if (function->is_kernel && strcmp(function->name, symbol ? symbol : launch->kernel) == 0)
      return function;
  }
  return NULL;
}

static void start(Scheduler *self) {
  PtxRun *run = &self->run;
  const Launch *launch = run->launch;
  guint64 block_threads = launch_block_threads(launch);
  if (!(self->run.kernel = find_kernel(run->program, launch))) {
    ptx_give_up(run, "cannot read the kernel %s in the PTX", launch->kernel);
  } else if (launch_threads(launch) == 0 || block_threads > WARP_LIMIT * WARP_SIZE ||
             launch->shared_bytes > SHARED_BYTES_LIMIT) {
    ptx_give_up(run, "cannot run a launch of this shape");
  } else {
    self->block_threads = block_threads;
    self->block_count =
        run->options.blocks ? run->options.blocks->len : launch_threads(launch) / block_threads;
    run->warp_count = (block_threads + WARP_SIZE - 1) / WARP_SIZE;
    if (run->options.guards && !run->checks) ptx_race_start(run);
    ptx_memory_start(run, self->run.kernel);
  }
}

static void scheduler_clear(Scheduler *self) {
  PtxRun *run = &self->run;
  while (self->resident.length) retire_block(self, g_queue_pop_head(&self->resident));
  for (guint i = 0; i < self->spare_blocks->len; i++)
    ptx_memory_free_block(run, self->spare_blocks->pdata[i]);
  g_ptr_array_unref(self->spare_blocks);
  g_ptr_array_unref(self->spare_threads);
  g_clear_pointer(&self->early, g_hash_table_unref);
  ptx_memory_free(run);
  ptx_channels_free(run);
  ptx_watch_free(run->watch);
  g_free(run->products);
}

static void schedule(Scheduler *self, const PtxProgram *program, const Launch *launch,
                     PtxOptions options) {
  PtxRun *run = &self->run;
  run->program = program;
  run->launch = launch;
  run->options = options;
  run->outcome = outcome_new();
  run->unset_byte = options.guards ? 0xff : 0;
  self->spare_blocks = g_ptr_array_new_with_free_func(g_free);
  self->spare_threads = g_ptr_array_new_with_free_func((GDestroyNotify)ptx_thread_free);
  start(self);
  run_blocks(self);
}

Outcome *ptx_run_once(const PtxProgram *program, const Launch *launch, const PtxOptions *options,
                      Schedule *plan, GCancellable *cancellable) {
  Scheduler scheduler = {.run = {.trusts_library = plan->trusts_library, .doubts = plan->doubts},
                         .plan = *plan,
                         .cancellable = cancellable};
  if (options->source_checks) scheduler.run.checks = ptx_checks_new();
  schedule(&scheduler, program, launch, *options);
  if (!scheduler.run.stopped) ptx_memory_finish(&scheduler.run);
  if (scheduler.run.checks) ptx_checks_finish(scheduler.run.checks, scheduler.run.outcome);
  const PtxRun *run = &scheduler.run;
  plan->steps = run->steps;
  plan->doubts = run->doubts;
  plan->has_fences = run->order != NULL;
  plan->order_matters =
      run->races.on && !run->stopped && run->signals && (run->listens || plan->has_fences);
  scheduler_clear(&scheduler);
  return scheduler.run.outcome;
}

Bounds *ptx_bound(const PtxProgram *self, const Launch *launch, gboolean fixed_order,
                  guint64 budget, GCancellable *cancellable) {
  BoundTracker *tracker = ptx_tracker_new(self, fixed_order);
  Bounds *bounds = NULL;
  for (gboolean is_first = TRUE, again = TRUE; again; is_first = FALSE) {
    Scheduler scheduler = {.run.tracker = tracker, .cancellable = cancellable};
    schedule(&scheduler, self, launch, (PtxOptions){.budget = budget});
    again = !scheduler.run.stopped && is_first && ptx_tracker_wants_second_run(tracker);
    if (!scheduler.run.stopped && !again) {
      ptx_memory_finish(&scheduler.run);
      bounds = ptx_tracker_finish(tracker, &scheduler.run);
    }
    scheduler_clear(&scheduler);
    outcome_free(scheduler.run.outcome);
  }
  ptx_tracker_free(tracker);
  return bounds;
}

GArray *ptx_slice(const PtxProgram *self, const Launch *launch, guint allocation, guint64 element,
                  guint64 budget, GCancellable *cancellable) {
  Scheduler scheduler = {.run.slicer = ptx_slicer_new(self, FALSE), .cancellable = cancellable};
  schedule(&scheduler, self, launch, (PtxOptions){.budget = budget});
  GArray *lines = NULL;
  if (!scheduler.run.stopped) {
    const PtxRegion *region = ptx_memory_allocation(&scheduler.run, allocation);
    gsize size = ptx_element_size(region);
    lines = ptx_slicer_lines(scheduler.run.slicer, region->address + element * size, size);
  }
  scheduler_clear(&scheduler);
  ptx_slicer_free(scheduler.run.slicer);
  outcome_free(scheduler.run.outcome);
  return lines;
}

GArray *ptx_slice_samples(const PtxProgram *self, const Launch *launch, const GArray *samples,
                          const PtxOptions *options, GCancellable *cancellable) {
  Slicer *slicer = ptx_slicer_new(self, TRUE);
  Scheduler scheduler = {
      .run.slicer = slicer, .plan.order = options->variant, .cancellable = cancellable};
  schedule(&scheduler, self, launch, *options);
  for (guint i = 0; !scheduler.run.stopped && i < samples->len; i++) {
    const PtxSample *sample = &g_array_index(samples, PtxSample, i);
    const PtxRegion *region = ptx_memory_allocation(&scheduler.run, sample->allocation);
    ptx_slicer_count(slicer, region->address + sample->offset, sample->size, sample->wrong);
  }
  GArray *fragments = scheduler.run.stopped ? NULL : ptx_slicer_fragments(slicer);
  scheduler_clear(&scheduler);
  ptx_slicer_free(slicer);
  outcome_free(scheduler.run.outcome);
  return fragments;
}
