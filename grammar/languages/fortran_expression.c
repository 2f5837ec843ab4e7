/* Fortran's expressions, by precedence climbing. */
#include "grammar/languages/fortran.h"

Draft *fortran_name(FortranCursor *cursor, NodeKind kind) {
  Draft *name = fortran_open_draft(cursor, kind);
  if (fortran_sees_kind(cursor, 0, TOKEN_WORD))
    cursor->at++;
  else
    cursor->failed = TRUE;
  return fortran_close_draft(cursor, name);
}

static Draft *read_element(FortranCursor *cursor, const char *key) {
  Draft *element = fortran_open_draft(cursor, NODE_OTHER);
  if (fortran_sees_kind(cursor, 0, TOKEN_WORD) && fortran_sees(cursor, 1, "= =>")) {
    const char *field = fortran_sees(cursor, 1, "=>") ? "declarator" : key;
    draft_add(element, fortran_name(cursor, g_str_equal(field, "key") ? NODE_OTHER : NODE_NAME),
              field);
    cursor->at++;
  }
  if (fortran_sees(cursor, 0, ".") && fortran_sees(cursor, 1, ".")) cursor->at++;
  if (fortran_accept(cursor, "* .")) return fortran_close_draft(cursor, element);
  do
    if (!fortran_sees(cursor, 0, ": :: , ) ]") && !fortran_accept(cursor, "*"))
      draft_add(element, fortran_expression(cursor), "");
  while (!cursor->failed && fortran_accept(cursor, ": ::"));
  cursor->failed |= cursor->at == element->first;
  Draft *only = draft_child(element, 0);
  return only && only->first == element->first && only->end == cursor->at
             ? only
             : fortran_close_draft(cursor, element);
}

Draft *fortran_list(FortranCursor *cursor, const char *key) {
  Draft *list = fortran_open_draft(cursor, NODE_ARGUMENTS);
  const char *closer = fortran_sees(cursor, 0, "[")     ? "]"
                       : fortran_sees(cursor, 0, "<<<") ? ">>>"
                                                        : ")";
  fortran_expect(cursor, "( [ <<<");
  gboolean slashes = fortran_accept(cursor, "/");
  while (!cursor->failed && !fortran_sees(cursor, 0, slashes ? "/" : closer)) {
    if (list->children->len) fortran_expect(cursor, ",");
    draft_add(list, read_element(cursor, key), "");
  }
  if (slashes) fortran_expect(cursor, "/");
  fortran_expect(cursor, closer);
  return fortran_close_draft(cursor, list);
}

/* An element of an array looks like a call, and counts as one unless it plainly is not. */
static Draft *read_designator(FortranCursor *cursor) {
  Draft *inner = fortran_name(cursor, NODE_NAME);
  while (!cursor->failed && fortran_sees(cursor, 0, "( % [ <<<")) {
    gboolean member = fortran_accept(cursor, "%");
    Draft *outer = fortran_open_draft(cursor, member ? NODE_MEMBER : NODE_CALL);
    if (inner->kind == NODE_CALL) inner->kind = NODE_SUBSCRIPT;
    draft_add(outer, inner, "");
    if (!member && fortran_sees(cursor, 0, "<<<"))
      draft_add(outer, fortran_list(cursor, "key"), "")->kind = NODE_SPECIFIER;
    if (member)
      draft_add(outer, fortran_name(cursor, NODE_OTHER), "field");
    else if (fortran_sees(cursor, 0, "( ["))
      draft_add(outer, fortran_list(cursor, "key"), "arguments");
    inner = outer;
  }
  return inner;
}

static Draft *read_primary(FortranCursor *cursor) {
  const Tokens *tokens = cursor->tokens;
  if (fortran_sees(cursor, 0, "( [")) {
    gboolean plain = fortran_sees(cursor, 0, "(") && !fortran_sees(cursor, 1, "/");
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
      fortran_sees_kind(cursor, 0, TOKEN_WORD) && fortran_sees_kind(cursor, 1, TOKEN_STRING);
  if (!fortran_sees_kind(cursor, prefix, TOKEN_STRING) &&
      !fortran_sees_kind(cursor, 0, TOKEN_NUMBER))
    return read_designator(cursor);
  Draft *literal = fortran_open_draft(cursor, NODE_LITERAL);
  cursor->at += prefix + 1;
  if (tokens->source->text[tokens_at(tokens, cursor->at - 1)->range.end - 1] == '_')
    draft_add(literal, fortran_name(cursor, NODE_NAME), "name");
  return fortran_close_draft(cursor, literal);
}

enum { LEVEL_NOT = 5, LEVEL_SUM = 8, LEVEL_POWER = 10 };

/* How tightly the binary operator at the cursor binds; 0 if there is none. */
static guint level_at(const FortranCursor *cursor) {
  static const char *const LEVELS[] = {[2] = ".eqv. .neqv. .xor.",
                                       ".or.",
                                       ".and.",
                                       [6] = "== /= < <= > >= .eq. .ne. .lt. .le. .gt. .ge.",
                                       "//",
                                       "+ -",
                                       "* /",
                                       "**"};
  if (!fortran_sees_kind(cursor, 0, TOKEN_SYMBOL) ||
      (fortran_sees(cursor, 0, "/") && fortran_sees(cursor, 1, ")")))
    return 0;
  for (guint level = 0; level < G_N_ELEMENTS(LEVELS); level++)
    if (LEVELS[level] && fortran_sees(cursor, 0, LEVELS[level])) return level;
  return cursor->tokens->source->text[tokens_at(cursor->tokens, cursor->at)->range.start] == '.';
}

static Draft *read_operation(FortranCursor *cursor, guint least) {
  Draft *left = fortran_open_draft(cursor, NODE_UNARY);
  if ((cursor->failed |= cursor->depth > DEEPEST_DRAFT)) return left;
  cursor->depth++;
  guint sign = fortran_sees(cursor, 0, ".not.") ? LEVEL_NOT : level_at(cursor);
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
    Draft *operation = fortran_open_draft(cursor, NODE_BINARY);
    cursor->at++;
    draft_add(operation, left, "");
    draft_add(operation, read_operation(cursor, level + (level != LEVEL_POWER)), "");
    left = operation;
  }
  cursor->depth--;
  return left;
}

Draft *fortran_expression(FortranCursor *cursor) { return read_operation(cursor, 1); }
