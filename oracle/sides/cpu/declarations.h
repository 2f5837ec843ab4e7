/* The declarations in a unit's own sources, for the rewriters to go through. */
#pragma once

#include "oracle/sides/cpu/syntax.h"

/* Calls `visit` once for the text of each function, each member variable, and each variable outside
 * functions. A template's instances are left out. `edits` gives the text. */
typedef void DeclarationVisitor(CXCursor cursor, gpointer data);
void declarations_visit(const Unit *unit, const Edits *edits, DeclarationVisitor *visit,
                        gpointer data);

typedef struct {
  CXCursor cursor;
  SourceSpan whole, body;
  gboolean is_constexpr;
  gboolean is_for_host; /* device code cannot call it */
} FunctionText;

/* FALSE unless the cursor is a function with a body of its own. */
gboolean function_text_read(const Unit *unit, const Edits *edits, CXCursor cursor,
                            FunctionText *function);
