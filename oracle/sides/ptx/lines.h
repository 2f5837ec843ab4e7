/* Turns `.file` and `.loc` into places in the user's own code. */
#pragma once

#include "oracle/sides/ptx/parsed.h"

typedef struct Lines Lines;

Lines *ptx_lines_new(void);
void ptx_lines_free(Lines *self);

/* Reads what follows `.file`. */
void ptx_lines_read_file(Lines *self, Lexer *lexer, const GPtrArray *sources);

/* Reads what follows `.loc` and returns a number for it; 0 if it names no line. */
guint ptx_lines_read_location(Lines *self, Lexer *lexer);

/* Replaces those numbers in the program's instructions by its places. Code inlined from elsewhere
 * gets the place of the user's call. */
void ptx_lines_resolve(Lines *self, PtxProgram *program);
