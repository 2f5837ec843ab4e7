#include "oracle/cpu/syntax.h"

typedef struct {
  GPtrArray *nodes;
  Syntax *parent;
} Reader;

static enum CXChildVisitResult read_node(CXCursor cursor, G_GNUC_UNUSED CXCursor above,
                                         CXClientData data) {
  const Reader *reader = data;
  Syntax *parent = reader->parent, *self = g_new(Syntax, 1);
  *self = (Syntax){.cursor = cursor, .kind = clang_getCursorKind(cursor), .parent = parent};
  g_ptr_array_add(reader->nodes, self);
  if (parent) parent->last = *(parent->last ? &parent->last->next : &parent->first) = self;
  /* Nothing is evaluated within sizeof and its kin. */
  if (self->kind != CXCursor_UnaryExpr)
    clang_visitChildren(cursor, read_node, &(Reader){reader->nodes, self});
  return CXChildVisit_Continue;
}

GPtrArray *syntax_read(CXCursor cursor) {
  Reader reader = {g_ptr_array_new_with_free_func(g_free), NULL};
  read_node(cursor, cursor, &reader);
  return reader.nodes;
}

typedef struct {
  enum CXCursorKind kind;
  CXCursor found;
} Search;

static enum CXChildVisitResult match_child(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                           CXClientData data) {
  Search *search = data;
  if (clang_getCursorKind(cursor) != search->kind) return CXChildVisit_Continue;
  search->found = cursor;
  return CXChildVisit_Break;
}

CXCursor cursor_child(CXCursor cursor, enum CXCursorKind kind) {
  Search search = {kind, clang_getNullCursor()};
  clang_visitChildren(cursor, match_child, &search);
  return search.found;
}

gboolean cursor_has_child(CXCursor cursor, enum CXCursorKind kind) {
  return !clang_Cursor_isNull(cursor_child(cursor, kind));
}

gboolean cursor_span(const Unit *unit, CXCursor cursor, Span *span) {
  return unit_range(unit, cursor, &span->file, &span->range);
}

CXType syntax_type(const Syntax *self) {
  return clang_getCanonicalType(clang_getCursorType(self->cursor));
}

gboolean syntax_is_dependent(const Syntax *self) {
  enum CXTypeKind kind = syntax_type(self).kind;
  return kind == CXType_Dependent || kind == CXType_Unexposed || kind == CXType_Auto;
}

static gboolean is_transparent(const Syntax *self) {
  return (self->kind == CXCursor_ParenExpr || self->kind == CXCursor_UnexposedExpr) &&
         self->first && self->first == self->last && clang_isExpression(self->first->kind);
}

const Syntax *syntax_inner(const Syntax *self) {
  while (is_transparent(self)) self = self->first;
  return self;
}

const Syntax *syntax_outer(const Syntax *self) {
  while (is_transparent(self->parent)) self = self->parent;
  return self;
}

/* Copies the operator that is the whole text from `start` to `end`, blanks aside. */
static gboolean read_operator(const Function *self, guint file, guint start, guint end, char *to) {
  start = edits_skip_blanks(self->edits, file, start);
  const char *text = edits_text(self->edits, file, start);
  guint length = 0;
  while (length < 3 && start + length < end && text[length] &&
         strchr("+-*/%<>=!&|^~,", text[length]) &&
         edits_skip_blanks(self->edits, file, start + length) == start + length)
    length++;
  g_strlcpy(to, text, length + 1);
  return length > 0 &&
         (start + length == end || edits_skip_blanks(self->edits, file, start + length) == end);
}

/* Where operators are overloaded, one in a template is a call whose callee stands where the
 * operator does. */
static gboolean find_open_operands(const Syntax *node, Operation *operation) {
  const Syntax *first = node->first, *second = first ? first->next : NULL;
  if (!second || !syntax_is_dependent(node)) return FALSE;
  if (second->next == node->last && syntax_type(second).kind == CXType_Overload)
    *operation = (Operation){.left = first, .right = node->last};
  else if (second == node->last && syntax_type(first).kind == CXType_Overload)
    *operation = (Operation){.left = second};
  else
    return FALSE;
  return TRUE;
}

gboolean function_operation(const Function *self, const Syntax *node, Operation *operation) {
  if (!node->first) return FALSE;
  if (node->kind == CXCursor_UnaryOperator)
    *operation = (Operation){.left = node->first};
  else if (node->kind == CXCursor_BinaryOperator || node->kind == CXCursor_CompoundAssignOperator)
    *operation = (Operation){.left = node->first, .right = node->last};
  else if (node->kind != CXCursor_CallExpr || !find_open_operands(node, operation))
    return FALSE;

  Span left, other;
  if (!cursor_span(self->unit, operation->left->cursor, &left) ||
      !cursor_span(self->unit, (operation->right ? operation->right : node)->cursor, &other) ||
      left.file != other.file)
    return FALSE;
  Range gap = operation->right                       ? (Range){left.range.end, other.range.start}
              : other.range.start < left.range.start ? (Range){other.range.start, left.range.start}
                                                     : (Range){left.range.end, other.range.end};
  return read_operator(self, left.file, gap.start, gap.end, operation->text);
}

gboolean function_operates(const Function *self, const Syntax *node, const char *choices,
                           Operation *operation) {
  if (!function_operation(self, node, operation)) return FALSE;
  char padded[sizeof operation->text + 2];
  g_snprintf(padded, sizeof padded, " %s ", operation->text);
  return strstr(choices, padded) != NULL;
}

gboolean function_accesses(const Function *self, const Syntax *pointer) {
  Operation operation;
  const Syntax *outer = syntax_outer(pointer), *user = outer->parent;
  gboolean follows = user->kind == CXCursor_ArraySubscriptExpr
                         ? user->first == outer
                         : function_operates(self, user, " * ", &operation) && !operation.right;
  return follows && !(function_operates(self, syntax_outer(user)->parent, " & ", &operation) &&
                      !operation.right);
}

gboolean syntax_is_argument_of(const Syntax *self, const char *part) {
  const Syntax *call = syntax_outer(self)->parent;
  if (call->kind != CXCursor_CallExpr) return FALSE;
  /* In a template the callee is a set of overloads, whose name is that of its first child. */
  const Syntax *callee = syntax_inner(call->first);
  if (callee->first && callee->first->kind == CXCursor_OverloadedDeclRef) callee = callee->first;
  g_autofree char *name = unit_take_string(clang_getCursorSpelling(callee->cursor));
  return strstr(name, part) != NULL;
}

void function_wrap(const Function *self, const Syntax *node, const char *check) {
  Span span;
  g_autofree char *call = g_strdup_printf(" ::__cureduce::%s(", check);
  if (cursor_span(self->unit, node->cursor, &span)) edits_wrap(self->edits, span, call, ")");
}
