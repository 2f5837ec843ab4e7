/* What stands between a candidate and the user's commands: libclang's veto or another language's
 * screen, and the run-time guards if there is a launch. The script oracle's traces come from here
 * too. Once they have learnt the input, any number of threads may use them. */
#pragma once

#include "base/scratch.h"
#include "oracle/oracle.h"

typedef struct Guards Guards;

/* Borrows all. Unless `strict`, only code that does not compile is turned away. `launch` may be
 * NULL. `input` tells the language. */
Guards *guards_new(const OracleSettings *settings, const Scratch *scratch, const Case *input,
                   gboolean strict, Source *launch, GError **error);
void guards_free(Guards *self);

/* For Oracle.parser and Oracle.language. */
const Parser *guards_parser(const Guards *self);
const Language *guards_language(const Guards *self);

/* Learns what the input has, which candidates may then have too. Fills in the judgement's `steps`
 * if the case can be traced, and remarks on a fault of the input. */
gboolean guards_learn(Guards *self, const Case *input, Judgement *judgement,
                      GCancellable *cancellable, GError **error);

/* Whether libclang, or for other languages oracle/precheck/syntax_precheck.h, has nothing against a
 * candidate. */
gboolean guards_admit(const Guards *self, const Case *candidate);

/* Sets `clean` to whether running a candidate shows no new fault. */
gboolean guards_run(const Guards *self, const Case *candidate, gboolean *clean,
                    GCancellable *cancellable, GError **error);

/* For Oracle.traces_host. */
gboolean guards_trace_host(const Guards *self);

/* Runs the user's commands on a host program's traced copy. Returns whether they ran. */
typedef gboolean TracedRun(Oracle *oracle, const Case *copy, GCancellable *cancellable);

/* For Oracle.trace(). */
GBytes *guards_trace(Guards *self, Oracle *oracle, TracedRun *run, const Case *best,
                     const GArray *probes, GCancellable *cancellable);
