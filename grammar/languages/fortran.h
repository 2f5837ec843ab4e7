/* Fortran's parser. npm, where our tree-sitter grammars come from, has none for Fortran, so this
 * one is our own. It has three layers: expressions, single statements, and the blocks that
 * statements open and close. A statement that is not understood is a NODE_ERROR, and does no harm
 * to the others. */
#pragma once

#include "grammar/tree_builder.h"

/* The position of the parser within one statement. */
typedef struct {
  TreeBuilder *builder;
  const Tokens *tokens;
  guint at, end;
  guint depth;
  gboolean failed;
} FortranCursor;

/* Whether the token that is `ahead` of the cursor is one of the space-separated `choices`. */
gboolean fortran_sees(const FortranCursor *self, guint ahead, const char *choices);
gboolean fortran_sees_kind(const FortranCursor *self, guint ahead, TokenKind kind);

/* Steps over one of the choices, if it is there. Two words also match the choice that they spell
 * together, so `enddo` matches `end do`. */
gboolean fortran_accept(FortranCursor *self, const char *choices);

/* Like fortran_accept(), but sets `failed` if none of the choices is there. */
void fortran_expect(FortranCursor *self, const char *choices);

/* The first makes an empty draft at the cursor. The second extends it to the cursor, and returns
 * it. */
Draft *fortran_open_draft(const FortranCursor *self, NodeKind kind);
Draft *fortran_close_draft(const FortranCursor *self, Draft *draft);

/* These read a name and an expression. If there is none they set `failed`, but still return a
 * draft. */
Draft *fortran_name(FortranCursor *cursor, NodeKind kind);
Draft *fortran_expression(FortranCursor *cursor);

/* A list in brackets, of expressions, ranges and stars. `key` is the field for a name before
 * `=`. */
Draft *fortran_list(FortranCursor *cursor, const char *key);

/* The whole rest of the statement. Its `role` says what it does to a block: "opens", "divides",
 * "closes" or "". Its `type` is the word that ends that block, such as "if". */
Draft *fortran_statement(FortranCursor *cursor);
