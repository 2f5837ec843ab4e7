/* The parts of Fortran's reader. npm has no grammar for it, so it is read in three layers:
 * expressions, single statements, and the blocks that statements open and close. A statement that
 * is not understood is a NODE_ERROR, and does no harm to the others. */
#pragma once

#include "grammar/tree_builder.h"

/* A place in one statement. */
typedef struct {
  TreeBuilder *builder;
  const Tokens *tokens;
  guint at, end;
  guint depth;
  gboolean failed;
} Cursor;

/* Whether the token that is `ahead` of the cursor is one of the space-separated `choices`. */
gboolean cursor_sees(const Cursor *self, guint ahead, const char *choices);
gboolean cursor_sees_kind(const Cursor *self, guint ahead, TokenKind kind);

/* Steps over one of the choices, if it is there. Words count as one that they spell together, so
 * `enddo` is also `end do`. */
gboolean cursor_takes(Cursor *self, const char *choices);

/* The same, but it is a failure if none is there. */
void cursor_expect(Cursor *self, const char *choices);

/* An empty draft at the cursor, and the call that ends it there. */
Draft *cursor_open(const Cursor *self, NodeKind kind);
Draft *cursor_close(const Cursor *self, Draft *draft);

/* Each of these fails if it is not there, but still returns a draft. */
Draft *fortran_name(Cursor *cursor, NodeKind kind);
Draft *fortran_expression(Cursor *cursor);

/* A list in brackets, of expressions, ranges and stars. `key` is the field for a name before `=`.
 */
Draft *fortran_list(Cursor *cursor, const char *key);

/* The whole rest of the statement. Its `role` says what it does to a block: "opens", "parts",
 * "closes" or "". Its `type` is the word that ends that block, such as "if". */
Draft *fortran_statement(Cursor *cursor);
