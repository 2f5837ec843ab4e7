/* What oracle/veto.h is to C, for the languages that libclang does not read. The input is the
 * baseline, and a candidate may not add to its syntax errors, nor use one of its names without the
 * declaration. Once made, a screen may be used by many threads at once. */
#pragma once

#include "grammar/language.h"

typedef struct Screen Screen;

/* With `undefined`, a Fortran candidate also may not read a variable that it no longer sets.
 * Borrows the language. */
Screen *screen_new(const GPtrArray *input, const Language *language, gboolean undefined);
void screen_free(Screen *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Screen, screen_free)

gboolean screen_admits(const Screen *self, const GPtrArray *sources);
