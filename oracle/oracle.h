/* An oracle says whether a case fails. It knows nothing of edits or of the search. There are two:
 * oracle/script/script.h and oracle/builtin/builtin.h. Once the input has been examined, any number
 * of threads may call test() and trace() at once. */
#pragma once

#include "grammar/language.h"
#include "grammar/unit.h"
#include "oracle/judgement.h"
#include "oracle/trace.h"

#include <gio/gio.h>

typedef struct {
  const char *executable;   /* cureduce itself, to start workers from */
  const char *const *flags; /* -I (absolute), -D and -std, for all that reads the source */
  const char *suspect;      /* a side with its flags, or NULL for the default */
  const char *reference;
  const char *arch; /* "90", or NULL for the device's */
  double timeout;   /* seconds for each step of a test, or 0 to derive them from the first run */
  Tolerance tolerance;
  VerdictSet ignored;
  guint seed;
  const GPtrArray *input; /* the sources, whose system headers are worth precompiling; or NULL */
  guint workers;          /* how many tests will run at once; 0 if only the input is judged */
  const char *grammar;    /* the path of a tree-sitter grammar, or NULL */
} OracleSettings;

typedef enum {
  ANSWER_PRECHECK_REJECTED, /* libclang saw that it was hopeless; this is not counted as a call */
  ANSWER_GUARD_REJECTED,    /* a run-time guard kept it from a script; nor is this */
  ANSWER_INVALID,           /* it does not compile */
  ANSWER_UNINTERESTING,     /* it does not fail, or not in the same way */
  ANSWER_INTERESTING,
} Answer;

typedef struct Oracle Oracle;

/* Whether a candidate still has the failure `goal`. If so, `judgement` receives its own. */
typedef gboolean Test(Oracle *self, const Case *candidate, const Judgement *goal, Answer *answer,
                      Judgement **judgement, GCancellable *cancellable, GError **error);

/* Each call fails only if it is cancelled, or the machinery does; that is never an answer. */
struct Oracle {
  /* Judges the input in full, and learns from it what to expect of candidates. */
  Judgement *(*examine)(Oracle *self, const Case *input, GCancellable *cancellable, GError **error);

  Test *test;

  /* Whether test() would get past the veto. It costs one parse. */
  gboolean (*admits)(Oracle *self, const Case *candidate, const Judgement *goal);

  /* A Sample for each Probe, or NULL if the case cannot be traced. The judgement must have `steps`,
   * unless `traces_host`. */
  GBytes *(*trace)(Oracle *self, const Case *best, const Judgement *judgement, const GArray *probes,
                   GCancellable *cancellable);

  /* The dynamic slice of the judgement's difference, as an array of SliceLine; or NULL. The
   * judgement must have `steps` and a `difference`. */
  GArray *(*slice)(Oracle *self, const Case *best, const Judgement *judgement,
                   GCancellable *cancellable);

  /* Like test(), for a candidate that most likely fails: it answers sooner, but wastes more if not.
   */
  Test *confirm;

  void (*free)(Oracle *self);

  const Parser *parser;     /* set up to read this oracle's cases; NULL if they are not C or C++ */
  const Language *language; /* of its cases, or NULL if their names tell */

  gboolean traces_host; /* trace() has the user's commands run a program; see
                           oracle/script/host_trace.h */
  guint extra_calls;    /* runs that no test counts, such as those, until the search has; atomic */
};

static inline void oracle_free(Oracle *self) { self->free(self); }
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Oracle, oracle_free)
