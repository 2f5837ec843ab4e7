/* Guards: the checks that a candidate must pass before the user's commands see it. These are the
 * clang precheck (or for other languages the syntax precheck) and, if there is a launch, the
 * run-time guards of the built-in oracle. They also make the script oracle's traces. After
 * guards_learn(), any number of threads may use them. */
#pragma once

#include "base/scratch.h"
#include "oracle/oracle.h"

typedef struct Guards Guards;

/* Borrows all arguments. Unless `strict`, only code that does not compile is rejected. `launch` may
 * be NULL. `input` tells the language. */
Guards *guards_new(const OracleSettings *settings, const Scratch *scratch, const Case *input,
                   gboolean strict, Source *launch, GError **error);
void guards_free(Guards *self);

/* For Oracle.parser and Oracle.language. */
const Parser *guards_parser(const Guards *self);
const Language *guards_language(const Guards *self);

/* Records the input's diagnostics and findings, which candidates may then have too. Fills in the
 * judgement's `steps` if the case can be traced, and remarks on a fault of the input. */
gboolean guards_learn(Guards *self, const Case *input, Judgement *judgement,
                      GCancellable *cancellable, GError **error);

/* Runs the precheck on a candidate, and sets `rejected`. */
gboolean guards_precheck(const Guards *self, const Case *candidate, gboolean *rejected,
                         GCancellable *cancellable, GError **error);

/* Runs a candidate under the run-time guards, and sets `clean` if they find no new fault. */
gboolean guards_run(const Guards *self, const Case *candidate, gboolean *clean,
                    GCancellable *cancellable, GError **error);

/* For Oracle.traces_host. */
gboolean guards_trace_host(const Guards *self);

/* Runs the user's commands on a host program's traced copy. Returns whether they ran. */
typedef gboolean TracedRun(Oracle *oracle, const Case *copy, GCancellable *cancellable);

/* For Oracle.trace(). */
GBytes *guards_trace(Guards *self, Oracle *oracle, TracedRun *run, const Case *best,
                     const GArray *probes, GCancellable *cancellable);
