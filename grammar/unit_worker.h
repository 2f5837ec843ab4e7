/* The parser's worker: the child process that libclang runs in. grammar/parser.c is its only
 * caller. The messages are GVariants of the types below. */
#pragma once

#include "grammar/source.h"
#include "grammar/unit_question.h"

/* The members of a UnitRecipe: (arguments; sources; root; epilogue; depth) */
#define UNIT_RECIPE "(aay" SOURCES_TYPE "ayayu)"

/* (the question's name; its limit, in seconds of processor time; its argument; the unit) */
#define UNIT_REQUEST "(sdv" UNIT_RECIPE ")"

/* (the seconds of processor time that it took; the answer, or the empty tuple if libclang made no
 * unit) */
#define UNIT_REPLY "(dv)"

/* unit_first_error(), or "". */
extern const UnitQuestion FIRST_ERROR_QUESTION;

/* unit_save(), to the path that is its argument. */
extern const UnitQuestion SAVE_QUESTION;

/* The worker's main(). It answers those two, and the `questions`, which end with NULL. */
G_NORETURN void unit_worker_main(const UnitQuestion *const *questions);
