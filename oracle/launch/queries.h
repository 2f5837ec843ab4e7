/* What a launch needs to ask of the compiler: the kernel's signature, the types that it names, and
 * the values of its expressions. The questions are declarations in an epilogue to the source, and
 * the answers are read from libclang's unit. */
#pragma once

#include "grammar/launch_syntax.h"
#include "grammar/number.h"
#include "grammar/unit.h"

/* The questions, for unit_parse(). */
char *queries_epilogue(const LaunchSyntax *syntax);

/* Whether the launch has an expression that is no literal. */
gboolean queries_ask_numbers(const LaunchSyntax *syntax);

typedef struct QueryResults QueryResults;

/* Borrows both. */
QueryResults *query_results_new(const LaunchSyntax *syntax, const Unit *unit);
void query_results_free(QueryResults *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(QueryResults, query_results_free)

/* The kernel's declaration, or a null cursor. */
CXCursor query_results_kernel(const QueryResults *self);

/* The type in zeros<TYPE>(N) and its like; CXType_Invalid if there is no such type. */
CXType query_results_type(const QueryResults *self, const Value *value);

/* The type of a variable that the launch sets, likewise. */
CXType query_results_variable(const QueryResults *self, guint definition);

/* FALSE if the expression is not a constant number. */
gboolean query_results_number(const QueryResults *self, const Value *value, Number *number);

/* The launch's text with each expression replaced by its value, so that it needs no macro or
 * constant of the source. */
Source *query_results_literal_launch(const QueryResults *self);
