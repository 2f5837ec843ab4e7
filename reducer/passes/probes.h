/* Which parts of a case a trace records. */
#pragma once

#include "reducer/passes/view.h"

typedef enum {
  PROBES_CONDITIONS,
  PROBES_VALUES, /* every expression that gives a number */
  /* For a host program: each statement, and each calculation with its operands. What lies between
   * those is left alone, since a probe there would keep the compiler from fusing or reordering. */
  PROBES_CALCULATIONS,
} ProbeSet;

/* Has the oracle run the case and record it. Returns whether it did. */
gboolean probes_trace(View *view, Oracle *oracle, ProbeSet set, GCancellable *cancellable);

/* Whether a node makes a number of numbers with no code of the sources: an operator, a compound
 * assignment, a cast, or a call of a library's function. A *calculation* is a whole tree of them.
 */
gboolean is_operation(const View *view, const Node *node);

/* Whether it is a cast, in any of its spellings. */
gboolean is_conversion(const View *view, const Node *node);

/* The operation that has this node as an operand, perhaps in parentheses; or NULL. */
const Node *operation_above(const View *view, const Node *node);

/* The first operand of an operation. The others follow it. */
const Node *first_operand(const Node *operation);
