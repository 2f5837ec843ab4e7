/* One case in the lab. Each compile and each run happens when its result is first asked for, and
 * only once, so a caller orders its questions by cost and stops at the first that settles it.
 *
 * Results are borrowed and never NULL. After a failure of the machinery they are rejected modules
 * and unsupported outcomes, and `error` is set: the caller must look at it before it believes them.
 */
#pragma once

#include "oracle/lab.h"
#include "oracle/ptx/ptx.h"

typedef struct {
  const Lab *lab;
  const Case *subject;
  const Judgement *goal; /* what a candidate must keep, or NULL for the input */
  GCancellable *cancellable;
  gboolean is_candidate; /* to be set before any compile; see Side.fell_back */
  Unit *unit;            /* NULL if libclang gave up */
  Launch *launch;        /* NULL if it does not bind, for the reason in `unbound` */
  GError *unbound;
  GError *error;
  GPtrArray *runs;
  /* Follows `cancellable`, and also stops what is left when the trial is freed. */
  GCancellable *ending;
  gulong forwarding;
} Trial;

/* Parses the case and binds its launch. Borrows all. */
Trial *trial_new(const Lab *lab, const Case *subject, const Judgement *goal,
                 GCancellable *cancellable);
void trial_free(Trial *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_free)

/* Moves `error` to the caller; TRUE if there was none. */
gboolean trial_succeeded(Trial *self, GError **error);

/* Whether a compiler that was asked found errors in the code. */
gboolean trial_was_rejected(const Trial *self);

/* Begins a side's compile, or its run if it is `cpu`, in the background. That shortens the wait for
 * a result that will most likely be asked for. Needs a launch. */
void trial_start(Trial *self, const Side *side);

/* All that follow and take a trial need a launch; and all but trial_outcome(), a side other than
 * `cpu`. */
const Module *trial_module(Trial *self, const Side *side);

/* The side's PTX in the emulator. Only the lab's `emulator` runs with guards. */
const Outcome *trial_emulated(Trial *self, const Side *side);

/* The side where it really runs. */
const Outcome *trial_outcome(Trial *self, const Side *side);

/* The thread-instructions of trial_emulated(). */
guint64 trial_steps(Trial *self, const Side *side);

/* Another legal evaluation (see PtxOptions.variant) of a side's PTX; the caller owns it. NULL if
 * the PTX has only one. */
Outcome *trial_variant(Trial *self, const Side *side, guint variant);

/* See Oracle.trace. */
GBytes *trial_trace(const Lab *lab, const Case *subject, guint64 thread, const GArray *probes,
                    GCancellable *cancellable);

/* See Oracle.slice. */
GArray *trial_slice(const Lab *lab, const Case *subject, const Judgement *judgement,
                    GCancellable *cancellable);
