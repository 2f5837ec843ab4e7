/* The table of all passes, and running them on a case. To add a pass, write a PassFunction, declare
 * it in reducer/passes/pass.h, and give it a row in table.c. */
#pragma once

#include "oracle/oracle.h"
#include "reducer/edit/edit.h"
#include "reducer/edit/interesting_case.h"

/* Runs the passes that need a trace (if `traced`), or those that do not. Unless `thorough`, a pass
 * is skipped on a case too large for it to be worth its time. The result has an element for each
 * row of the table: NULL for a pass of the other sort or one whose bit is set in `skipped`, and
 * otherwise an array that owns its edits. */
GPtrArray *passes_propose(const InterestingCase *base, Oracle *oracle, gboolean traced,
                          gboolean thorough, guint64 skipped, GCancellable *cancellable);

/* The name of the pass in a row of the table, or NULL after the last. There are fewer than 64. */
const char *passes_name(guint index);
