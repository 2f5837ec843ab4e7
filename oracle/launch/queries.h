/* Queries: what a launch needs to know from the compiler, namely the kernel's signature, the types
 * that the launch names, and the values of its expressions. Each query is a declaration in an
 * epilogue to the source, and its result is read from libclang's unit. For `zeros(N + 1)` the
 * epilogue has `const auto __cureduce_number6 = (N + 1);`. */
#pragma once

#include "grammar/launch_syntax.h"
#include "grammar/number.h"
#include "grammar/unit.h"

/* The queries of a launch, as an epilogue for unit_parse(). */
char *queries_epilogue(const LaunchSyntax *syntax);

/* Whether the launch has an expression that is not a literal. */
gboolean queries_ask_numbers(const LaunchSyntax *syntax);

typedef struct QueryResults QueryResults;

/* Reads the results from a unit that was parsed with the epilogue. Borrows both arguments. */
QueryResults *query_results_new(const LaunchSyntax *syntax, const Unit *unit);
void query_results_free(QueryResults *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(QueryResults, query_results_free)

/* The kernel's declaration, or a null cursor. */
CXCursor query_results_kernel(const QueryResults *self);

/* The type in zeros<TYPE>(N) and its like; CXType_Invalid if there is no such type. */
CXType query_results_type(const QueryResults *self, const Value *value);

/* The type of a variable that the launch sets; CXType_Invalid if there is no such variable. */
CXType query_results_variable(const QueryResults *self, guint definition);

/* Evaluates an expression. FALSE if it is not a constant number. */
gboolean query_results_number(const QueryResults *self, const Value *value, Number *number);

/* The launch's text with each expression replaced by its value, so that it needs no macro or
 * constant of the source. */
Source *query_results_literal_launch(const QueryResults *self);
