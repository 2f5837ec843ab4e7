/* Which parts of a case a trace records. */
#pragma once

#include "reducer/passes/view.h"

/* Whether a node gets a probe, and if so which. */
gboolean probes_include(ProbeSet set, const View *view, const Node *node, ProbeKind *kind);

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
