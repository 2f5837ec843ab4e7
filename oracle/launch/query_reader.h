/* Reads the results of a launch's queries (queries.h) from libclang's unit, in a parser's worker.
 */
#pragma once

#include "grammar/type_list.h"
#include "grammar/unit.h"

/* Each query is a variable with this prefix, named after what it asks about: a value by its offset
 * in the launch, a definition by its index. */
#define QUERY_PREFIX "__cureduce_"

/* (name; whether it is a template; type; for each parameter (name; its type's spelling; type)) */
#define QUERIED_KERNEL "(aybaya(ayayu))"

/* Its answer is (types; whether the launch names one kernel; that kernel, or else all that the
 * sources define; the other results, by their names after the prefix). A number is a "d", "x" or
 * "t", and a type is "(ub)": its index, and whether it is const. */
extern const UnitQuestion QUERIES_QUESTION;

/* Its answer is the symbol and the type of the launch's kernel, as one text; or "". */
extern const UnitQuestion SIGNATURE_QUESTION;

/* The declaration of the launch's kernel, or a null cursor. */
CXCursor query_reader_kernel(const Unit *unit);
