/* Stepping through the tokens of one Fortran statement. */
#include "grammar/languages/fortran.h"

gboolean fortran_sees(const FortranCursor *self, guint ahead, const char *choices) {
  return self->at + ahead < self->end && tokens_is_any(self->tokens, self->at + ahead, choices);
}

gboolean fortran_sees_kind(const FortranCursor *self, guint ahead, TokenKind kind) {
  return self->at + ahead < self->end && tokens_at(self->tokens, self->at + ahead)->kind == kind;
}

gboolean fortran_accept(FortranCursor *self, const char *choices) {
  if (fortran_sees_kind(self, 0, TOKEN_WORD) && fortran_sees_kind(self, 1, TOKEN_WORD)) {
    g_autofree char *one = tokens_text(self->tokens, self->at),
                    *two = tokens_text(self->tokens, self->at + 1),
                    *both = g_strconcat(one, two, NULL);
    if (is_among_words(both, strlen(both), choices, TRUE)) return self->at += 2, TRUE;
  }
  return fortran_sees(self, 0, choices) && ++self->at;
}

void fortran_expect(FortranCursor *self, const char *choices) {
  self->failed |= !fortran_accept(self, choices);
}

Draft *fortran_open_draft(const FortranCursor *self, NodeKind kind) {
  return tree_builder_draft(self->builder, kind, self->at, self->at);
}

Draft *fortran_close_draft(const FortranCursor *self, Draft *draft) {
  draft->end = self->at;
  return draft;
}
