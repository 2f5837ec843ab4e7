/* One case in the toolchain. Each compile and each run happens when its result is first asked for,
 * and only once, so a caller orders its questions by cost and stops at the first that settles it.
 *
 * Results are borrowed and never NULL. After a failure of the machinery they are rejected modules
 * and unsupported outcomes, and `error` is set: the caller must look at it before it believes them.
 */
#pragma once

#include "oracle/builtin/toolchain.h"
#include "oracle/sides/ptx/ptx.h"

typedef struct {
  const Toolchain *toolchain;
  const Case *test_case;
  const Judgement *goal; /* what a candidate must keep, or NULL for the input */
  GCancellable *cancellable;
  gboolean is_candidate; /* to be set before any compile; see Side.fell_back */
  Unit *unit;            /* NULL if libclang gave up */
  Launch *launch;        /* NULL if it does not bind, for the reason in `unbound` */
  GError *unbound;
  GError *error;
  GPtrArray *runs;
  /* Follows `cancellable`, and also stops what is left when the evaluation is freed. */
  GCancellable *ending;
  gulong forwarding;
} Evaluation;

/* Parses the case and binds its launch. Borrows all. */
Evaluation *evaluation_new(const Toolchain *toolchain, const Case *subject, const Judgement *goal,
                           GCancellable *cancellable);
void evaluation_free(Evaluation *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Evaluation, evaluation_free)

/* Moves `error` to the caller; TRUE if there was none. */
gboolean evaluation_succeeded(Evaluation *self, GError **error);

/* Whether a compiler that was asked found errors in the code. */
gboolean evaluation_was_rejected(const Evaluation *self);

/* Begins a side's compile, or its run if it is `cpu`, in the background. That shortens the wait for
 * a result that will most likely be asked for. Needs a launch. */
void evaluation_start(Evaluation *self, const Side *side);

/* All that follow and take a evaluation need a launch; and all but evaluation_outcome(), a side
 * other than `cpu`. */
const Module *evaluation_module(Evaluation *self, const Side *side);

/* The side's PTX in the emulator. Only the toolchain's `emulator` runs with guards. */
const Outcome *evaluation_emulated(Evaluation *self, const Side *side);

/* The side where it really runs. */
const Outcome *evaluation_outcome(Evaluation *self, const Side *side);

/* The thread-instructions of evaluation_emulated(). */
guint64 evaluation_steps(Evaluation *self, const Side *side);

/* Another legal evaluation (see PtxOptions.variant) of a side's PTX; the caller owns it. NULL if
 * the PTX has only one. */
Outcome *evaluation_variant(Evaluation *self, const Side *side, guint variant);

/* See Oracle.trace. */
GBytes *evaluation_trace(const Toolchain *toolchain, const Case *subject, guint64 thread,
                         const GArray *probes, GCancellable *cancellable);

/* See Oracle.slice. */
GArray *evaluation_slice(const Toolchain *toolchain, const Case *subject,
                         const Judgement *judgement, GCancellable *cancellable);
