/* The `ptx` side: an emulator that runs a launch from its PTX and checks each step. */
#pragma once

#include "grammar/source.h"
#include "oracle/bounds.h"
#include "oracle/sides/module.h"
#include "oracle/sides/outcome.h"

#include <gio/gio.h>

/* Parsed PTX. Immutable, so many threads may run one at once. */
typedef struct PtxProgram PtxProgram;

/* Parses a module's PTX. Never fails: what it cannot read or run makes the runs that reach it
 * `unsupported`. Findings name lines of `sources` (of Source) only, never of the toolkit's headers,
 * and none unless the code was compiled with -G or -lineinfo. Borrows nothing. */
PtxProgram *ptx_program_new(const Module *module, const GPtrArray *sources);
void ptx_program_free(PtxProgram *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtxProgram, ptx_program_free)

/* Whether two variants can differ at all: the program has inexact floating point or atomics. */
gboolean ptx_program_may_vary(const PtxProgram *self);

typedef struct {
  const char *file; /* a source's name, which the program owns */
  guint line;
} PtxLine;

/* The kinds that only read come first. */
typedef enum {
  TOUCH_READ,
  TOUCH_POLL, /* a volatile or atomic load, or the one that starts a compare-and-swap loop */
  TOUCH_WRITE,
  TOUCH_SIGNAL,     /* a volatile or atomic store */
  TOUCH_ACCUMULATE, /* an atomic operation such as a sum */
  TOUCH_EXCHANGE,   /* one that can take a lock or read a flag */
} PtxTouchKind;

/* An access to one of the launch's allocations. */
typedef struct {
  guint allocation;
  guint64 offset, size; /* in bytes */
  PtxTouchKind kind;
  PtxLine line;
} PtxTouch;

typedef void PtxObserver(const PtxTouch *touch, gpointer data);

typedef struct {
  /* Look for races, unset values and other undefined behavior. Optimized code may touch unset
   * values harmlessly, so it runs without; then only what would stop a device is a finding: a bad
   * address, a trap, a hang. If threads act on what atomics give them, variant 0 is run in further
   * orders, which add only findings and doubts. */
  gboolean guards;
  /* Findings that end the run at once, because the caller needs to know no more. */
  VerdictSet stop_at;
  /* The code has checks compiled in (see source_checks.h), and only their findings count. Needs
   * `guards`. */
  gboolean source_checks;
  /* Fill in Outcome.writers. */
  gboolean writers;
  /* Thread-instructions, over the whole launch, after which it counts as a hang; 0 for no limit of
   * the caller's. The emulator has its own bound for threads that make no progress. */
  guint64 budget;
  /* The budget alone tells a hang, since another build of the kernel is known to end. */
  gboolean must_end;
  /* 0 runs the PTX as it is written. Each other number selects another legal way, the same every
   * time: with products fused into sums as ptxas may, approximate results at their limit, and the
   * threads in another order. */
  guint variant;
  /* The numbers (of guint64) of the only blocks to run, or NULL for all. */
  const GArray *blocks;
  /* Unless NULL, is called with `touch_data` for each access to an allocation. */
  PtxObserver *on_touch;
  gpointer touch_data;
} PtxOptions;

/* Runs the launch. `steps`, unless NULL, receives the thread-instructions executed. A cancelled run
 * is `unsupported`. */
Outcome *ptx_run(const PtxProgram *self, const Launch *launch, const PtxOptions *options,
                 guint64 *steps, GCancellable *cancellable);

/* Runs the launch, and finds how far its results may differ from those of any other build or run.
 * For unoptimized code, that covers all that a compiler may make of the source. With `fixed_order`,
 * the order of the threads is taken to be the emulator's own. It is some ten times slower than
 * ptx_run(). NULL if the kernel does not run to its end. */
Bounds *ptx_bound(const PtxProgram *self, const Launch *launch, gboolean fixed_order,
                  guint64 budget, GCancellable *cancellable);

/* The dynamic slice of one element of an allocation: the lines, of PtxLine and in no order, whose
 * execution its final value depends on, through data or control, in any thread. Barriers and fences
 * that ran are among them. Lines that compute nothing, such as a bare declaration or `break`, are
 * not. Meant for unoptimized code and a small launch: it is 10 to 20 times slower than ptx_run.
 * Empty if nothing wrote to the element; NULL if the kernel does not run to its end. */
GArray *ptx_slice(const PtxProgram *self, const Launch *launch, guint allocation, guint64 element,
                  guint64 budget, GCancellable *cancellable);

/* The part of a line that lies within one basic block: `if (a) b = c;` has at least two. */
typedef struct {
  PtxLine line;
  gboolean branches;    /* it ends with a conditional branch */
  guint64 wrong, right; /* how many of the sampled values depend on it */
} PtxFragment;

/* A value in an allocation, and whether it is wrong. */
typedef struct {
  guint allocation;
  guint64 offset, size; /* in bytes */
  gboolean wrong;
} PtxSample;

/* Slices many values in one run, as ptx_slice() does one. Returns the program's PtxFragments, or
 * NULL if the kernel does not run to its end. `samples` is of PtxSample. */
GArray *ptx_slice_samples(const PtxProgram *self, const Launch *launch, const GArray *samples,
                          const PtxOptions *options, GCancellable *cancellable);
