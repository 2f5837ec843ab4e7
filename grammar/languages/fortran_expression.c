#include "grammar/languages/fortran.h"

gboolean cursor_sees(const Cursor *self, guint ahead, const char *choices) {
  return self->at + ahead < self->end && tokens_is_any(self->tokens, self->at + ahead, choices);
}

gboolean cursor_sees_kind(const Cursor *self, guint ahead, TokenKind kind) {
  return self->at + ahead < self->end && tokens_at(self->tokens, self->at + ahead)->kind == kind;
}

gboolean cursor_takes(Cursor *self, const char *choices) {
  if (cursor_sees_kind(self, 0, TOKEN_WORD) && cursor_sees_kind(self, 1, TOKEN_WORD)) {
    g_autofree char *one = tokens_text(self->tokens, self->at),
                    *two = tokens_text(self->tokens, self->at + 1),
                    *both = g_strconcat(one, two, NULL);
    if (is_among_words(both, strlen(both), choices, TRUE)) return self->at += 2, TRUE;
  }
  return cursor_sees(self, 0, choices) && ++self->at;
}

void cursor_expect(Cursor *self, const char *choices) {
  self->failed |= !cursor_takes(self, choices);
}

Draft *cursor_open(const Cursor *self, NodeKind kind) {
  return tree_builder_draft(self->builder, kind, self->at, self->at);
}

Draft *cursor_close(const Cursor *self, Draft *draft) {
  draft->end = self->at;
  return draft;
}

Draft *fortran_name(Cursor *cursor, NodeKind kind) {
  Draft *name = cursor_open(cursor, kind);
  if (cursor_sees_kind(cursor, 0, TOKEN_WORD))
    cursor->at++;
  else
    cursor->failed = TRUE;
  return cursor_close(cursor, name);
}

static Draft *read_element(Cursor *cursor, const char *key) {
  Draft *element = cursor_open(cursor, NODE_OTHER);
  if (cursor_sees_kind(cursor, 0, TOKEN_WORD) && cursor_sees(cursor, 1, "= =>")) {
    const char *field = cursor_sees(cursor, 1, "=>") ? "declarator" : key;
    draft_add(element, fortran_name(cursor, g_str_equal(field, "key") ? NODE_OTHER : NODE_NAME),
              field);
    cursor->at++;
  }
  if (cursor_sees(cursor, 0, ".") && cursor_sees(cursor, 1, ".")) cursor->at++;
  if (cursor_takes(cursor, "* .")) return cursor_close(cursor, element);
  do
    if (!cursor_sees(cursor, 0, ": :: , ) ]") && !cursor_takes(cursor, "*"))
      draft_add(element, fortran_expression(cursor), "");
  while (!cursor->failed && cursor_takes(cursor, ": ::"));
  cursor->failed |= cursor->at == element->first;
  Draft *only = draft_child(element, 0);
  return only && only->first == element->first && only->end == cursor->at
             ? only
             : cursor_close(cursor, element);
}

Draft *fortran_list(Cursor *cursor, const char *key) {
  Draft *list = cursor_open(cursor, NODE_ARGUMENTS);
  const char *closer = cursor_sees(cursor, 0, "[")     ? "]"
                       : cursor_sees(cursor, 0, "<<<") ? ">>>"
                                                       : ")";
  cursor_expect(cursor, "( [ <<<");
  gboolean slashes = cursor_takes(cursor, "/");
  while (!cursor->failed && !cursor_sees(cursor, 0, slashes ? "/" : closer)) {
    if (list->children->len) cursor_expect(cursor, ",");
    draft_add(list, read_element(cursor, key), "");
  }
  if (slashes) cursor_expect(cursor, "/");
  cursor_expect(cursor, closer);
  return cursor_close(cursor, list);
}

/* An element of an array looks like a call, and counts as one unless it is plainly none. */
static Draft *read_designator(Cursor *cursor) {
  Draft *inner = fortran_name(cursor, NODE_NAME);
  while (!cursor->failed && cursor_sees(cursor, 0, "( % [ <<<")) {
    gboolean member = cursor_takes(cursor, "%");
    Draft *outer = cursor_open(cursor, member ? NODE_MEMBER : NODE_CALL);
    if (inner->kind == NODE_CALL) inner->kind = NODE_SUBSCRIPT;
    draft_add(outer, inner, "");
    if (!member && cursor_sees(cursor, 0, "<<<"))
      draft_add(outer, fortran_list(cursor, "key"), "")->kind = NODE_SPECIFIER;
    if (member)
      draft_add(outer, fortran_name(cursor, NODE_OTHER), "field");
    else if (cursor_sees(cursor, 0, "( ["))
      draft_add(outer, fortran_list(cursor, "key"), "arguments");
    inner = outer;
  }
  return inner;
}

static Draft *read_primary(Cursor *cursor) {
  const Tokens *tokens = cursor->tokens;
  if (cursor_sees(cursor, 0, "( [")) {
    gboolean plain = cursor_sees(cursor, 0, "(") && !cursor_sees(cursor, 1, "/");
    Draft *list = fortran_list(cursor, "target");
    list->kind = plain && list->children->len == 1 ? NODE_PARENTHESES : NODE_INITIALIZERS;
    cursor->failed |= plain && !list->children->len;
    if (plain || tokens_is(tokens, list->first, "[")) return list;
    /* Of `(/` and `/)`, the slashes are the list's brackets. */
    Draft *whole = tree_builder_draft(cursor->builder, NODE_PRIMARY, list->first++, list->end--);
    draft_add(whole, list, "");
    return whole;
  }
  /* A string may have a prefix, as in z'ff'. */
  guint prefix =
      cursor_sees_kind(cursor, 0, TOKEN_WORD) && cursor_sees_kind(cursor, 1, TOKEN_STRING);
  if (!cursor_sees_kind(cursor, prefix, TOKEN_STRING) && !cursor_sees_kind(cursor, 0, TOKEN_NUMBER))
    return read_designator(cursor);
  Draft *literal = cursor_open(cursor, NODE_LITERAL);
  cursor->at += prefix + 1;
  if (tokens->source->text[tokens_at(tokens, cursor->at - 1)->range.end - 1] == '_')
    draft_add(literal, fortran_name(cursor, NODE_NAME), "name");
  return cursor_close(cursor, literal);
}

enum { LEVEL_NOT = 5, LEVEL_SUM = 8, LEVEL_POWER = 10 };

/* How tightly the binary operator at the cursor binds; 0 if there is none. */
static guint level_at(const Cursor *cursor) {
  static const char *const LEVELS[] = {[2] = ".eqv. .neqv. .xor.",
                                       ".or.",
                                       ".and.",
                                       [6] = "== /= < <= > >= .eq. .ne. .lt. .le. .gt. .ge.",
                                       "//",
                                       "+ -",
                                       "* /",
                                       "**"};
  if (!cursor_sees_kind(cursor, 0, TOKEN_SYMBOL) ||
      (cursor_sees(cursor, 0, "/") && cursor_sees(cursor, 1, ")")))
    return 0;
  for (guint level = 0; level < G_N_ELEMENTS(LEVELS); level++)
    if (LEVELS[level] && cursor_sees(cursor, 0, LEVELS[level])) return level;
  return cursor->tokens->source->text[tokens_at(cursor->tokens, cursor->at)->range.start] == '.';
}

static Draft *read_operation(Cursor *cursor, guint least) {
  Draft *left = cursor_open(cursor, NODE_UNARY);
  if ((cursor->failed |= cursor->depth > DEEPEST_DRAFT)) return left;
  cursor->depth++;
  guint sign = cursor_sees(cursor, 0, ".not.") ? LEVEL_NOT : level_at(cursor);
  if (sign == LEVEL_NOT || sign == LEVEL_SUM || sign == 1) {
    cursor->at++;
    draft_add(left,
              read_operation(cursor,
                             sign == 1 ? LEVEL_POWER + 1 : MAX(sign + (sign == LEVEL_SUM), least)),
              "");
  } else {
    left = read_primary(cursor);
  }
  for (guint level; !cursor->failed && (level = level_at(cursor)) >= least;) {
    Draft *operation = cursor_open(cursor, NODE_BINARY);
    cursor->at++;
    draft_add(operation, left, "");
    draft_add(operation, read_operation(cursor, level + (level != LEVEL_POWER)), "");
    left = operation;
  }
  cursor->depth--;
  return left;
}

Draft *fortran_expression(Cursor *cursor) { return read_operation(cursor, 1); }
