/* The generator of the campaign's programs: random expansions of a grammar; see grammar.txt. */
#pragma once

#include "oracle/verdict.h"

typedef struct Generator Generator;

/* Ends the program if the file cannot be read. */
Generator *generator_new(const char *path);
void generator_free(Generator *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Generator, generator_free)

/* The program for a seed, the same every time. Every third has one fault, whose verdict is put in
 * `planted`; else that is VERDICT_AGREE. Thread-safe. */
char *generator_write(const Generator *self, guint seed, Verdict *planted);
