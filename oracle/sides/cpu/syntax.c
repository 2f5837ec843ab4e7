#include "oracle/sides/cpu/syntax.h"

typedef struct {
  GPtrArray *nodes;
  Syntax *parent;
} Reader;

static enum CXChildVisitResult read_node(CXCursor cursor, CXCursor above, CXClientData data) {
  /* A struct that a declarator defines is listed once by itself, and again here. */
  if ((cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_ClassDecl ||
       cursor.kind == CXCursor_UnionDecl) &&
      (above.kind == CXCursor_VarDecl || above.kind == CXCursor_FieldDecl ||
       above.kind == CXCursor_TypedefDecl))
    return CXChildVisit_Continue;
  const Reader *reader = data;
  Syntax *parent = reader->parent, *self = g_new(Syntax, 1);
  *self = (Syntax){.cursor = cursor, .kind = clang_getCursorKind(cursor), .parent = parent};
  g_ptr_array_add(reader->nodes, self);
  if (parent) parent->last = *(parent->last ? &parent->last->next : &parent->first) = self;
  /* Nothing is evaluated within sizeof, alignof and the like. */
  if (self->kind != CXCursor_UnaryExpr)
    clang_visitChildren(cursor, read_node, &(Reader){reader->nodes, self});
  return CXChildVisit_Continue;
}

GPtrArray *syntax_read(CXCursor cursor) {
  Reader reader = {g_ptr_array_new_with_free_func(g_free), NULL};
  read_node(cursor, cursor, &reader);
  return reader.nodes;
}

GHashTable *syntax_index(const GPtrArray *nodes) {
  GHashTable *index = cursor_table_new((GDestroyNotify)g_ptr_array_unref);
  for (guint i = 0; i < nodes->len; i++) {
    Syntax *node = nodes->pdata[i];
    if (node->kind != CXCursor_DeclRefExpr) continue;
    CXCursor named = clang_getCursorReferenced(node->cursor);
    GPtrArray *uses = g_hash_table_lookup(index, &named);
    if (!uses)
      g_hash_table_insert(index, g_memdup2(&named, sizeof named), uses = g_ptr_array_new());
    g_ptr_array_add(uses, node);
  }
  return index;
}

gboolean cursor_span(const Unit *unit, CXCursor cursor, SourceSpan *span) {
  return unit_range(unit, cursor, &span->file, &span->range);
}

gboolean cursor_is_function(CXCursor cursor) {
  return cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_FunctionTemplate ||
         cursor.kind == CXCursor_CXXMethod || cursor.kind == CXCursor_Constructor ||
         cursor.kind == CXCursor_Destructor || cursor.kind == CXCursor_ConversionFunction;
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

gboolean syntax_is_cast(const Syntax *self) {
  return self->last &&
         (self->kind == CXCursor_CStyleCastExpr || self->kind == CXCursor_CXXReinterpretCastExpr ||
          self->kind == CXCursor_CXXStaticCastExpr || self->kind == CXCursor_CXXConstCastExpr);
}

gboolean syntax_is_within(const Syntax *self, enum CXCursorKind kind) {
  while (self && self->kind != kind) self = self->parent;
  return self != NULL;
}

gboolean syntax_contains(const Syntax *self, const Syntax *inner) {
  while (inner && inner != self) inner = inner->parent;
  return inner != NULL;
}

static gboolean is_addressable(CXCursor member) {
  long long struct_alignment =
      clang_Type_getAlignOf(clang_getCursorType(clang_getCursorSemanticParent(member)));
  gboolean is_packed =
      struct_alignment > 0 && struct_alignment < clang_Type_getAlignOf(clang_getCursorType(member));
  return member.kind == CXCursor_FieldDecl && !clang_Cursor_isBitField(member) && !is_packed;
}

const Syntax *syntax_scalar_part(const Syntax *self) {
  for (;;) {
    if (self->kind == CXCursor_MemberRefExpr &&
        !is_addressable(clang_getCursorReferenced(self->cursor)))
      return NULL;
    const Syntax *outer = syntax_outer(self), *user = outer->parent;
    enum CXTypeKind type = syntax_type(self).kind;
    gboolean is_array = type == CXType_ConstantArray || type == CXType_DependentSizedArray;
    gboolean goes_on =
        user->kind == CXCursor_MemberRefExpr
            ? type != CXType_Pointer
            : is_array && user->kind == CXCursor_ArraySubscriptExpr && user->first == outer;
    if (!goes_on) return is_array || type == CXType_Record ? NULL : self;
    self = user;
  }
}

static gboolean is_branch_of_choice(const Syntax *self) {
  return self->parent->kind == CXCursor_ConditionalOperator && self != self->parent->first;
}

const Syntax *syntax_chosen_by(const Syntax *self) {
  while (is_branch_of_choice(self = syntax_outer(self))) self = self->parent;
  return self;
}

/* Copies the operator that is the whole text from `start` to `end`, blanks aside. */
static gboolean read_operator(const SyntaxFunction *self, guint file, guint start, guint end,
                              OperatorUse *to) {
  start = edits_skip_blanks(self->edits, file, start);
  const char *text = edits_text(self->edits, file, start);
  guint length = 0;
  while (length < 3 && start + length < end && text[length] &&
         strchr("+-*/%<>=!&|^~,", text[length]) &&
         edits_skip_blanks(self->edits, file, start + length) == start + length)
    length++;
  memcpy(to->text, text, length);
  to->text[length] = '\0';
  to->symbol = (SourceSpan){file, {start, start + length}};
  return length > 0 &&
         (start + length == end || edits_skip_blanks(self->edits, file, start + length) == end);
}

/* If an operator has overloads, libclang shows its use in a template as a call, whose callee is at
 * the operator's place among the operands. */
static gboolean find_unresolved_operands(const Syntax *node, OperatorUse *operation) {
  const Syntax *first = node->first, *second = first ? first->next : NULL;
  if (!second || !syntax_is_dependent(node)) return FALSE;
  if (second->next == node->last && syntax_type(second).kind == CXType_Overload)
    *operation = (OperatorUse){.left = first, .right = node->last};
  else if (second == node->last && syntax_type(first).kind == CXType_Overload)
    *operation = (OperatorUse){.left = second};
  else
    return FALSE;
  return TRUE;
}

/* Reads an operator and its operands. FALSE if the node is not an operator, or is inside a
 * macro. */
static gboolean function_operation(const SyntaxFunction *self, const Syntax *node,
                                   OperatorUse *operation) {
  if (!node->first) return FALSE;
  if (node->kind == CXCursor_UnaryOperator)
    *operation = (OperatorUse){.left = node->first};
  else if (node->kind == CXCursor_BinaryOperator || node->kind == CXCursor_CompoundAssignOperator)
    *operation = (OperatorUse){.left = node->first, .right = node->last};
  else if (node->kind != CXCursor_CallExpr || !find_unresolved_operands(node, operation))
    return FALSE;

  SourceSpan left, other;
  if (!cursor_span(self->unit, operation->left->cursor, &left) ||
      !cursor_span(self->unit, (operation->right ? operation->right : node)->cursor, &other) ||
      left.file != other.file)
    return FALSE;
  Range gap = operation->right                       ? (Range){left.range.end, other.range.start}
              : other.range.start < left.range.start ? (Range){other.range.start, left.range.start}
                                                     : (Range){left.range.end, other.range.end};
  return read_operator(self, left.file, gap.start, gap.end, operation);
}

gboolean function_operates(const SyntaxFunction *self, const Syntax *node, const char *choices,
                           OperatorUse *operation) {
  if (!function_operation(self, node, operation)) return FALSE;
  char padded[sizeof operation->text + 2];
  g_snprintf(padded, sizeof padded, " %s ", operation->text);
  return strstr(choices, padded) != NULL;
}

LvalueAccess function_access(const SyntaxFunction *self, const Syntax *lvalue) {
  while (lvalue->parent->kind == CXCursor_ParenExpr || is_branch_of_choice(lvalue))
    lvalue = lvalue->parent;
  const Syntax *user = lvalue->parent;
  /* The other implicit conversion of a scalar lvalue adds const, to bind a reference. */
  if (user->kind == CXCursor_UnexposedExpr && !syntax_is_dependent(lvalue))
    return clang_isConstQualifiedType(syntax_type(user)) ? 0 : ACCESS_READ;
  OperatorUse operation;
  if (!function_operation(self, user, &operation) || g_str_equal(operation.text, ",")) return 0;
  if (lvalue == operation.right) return ACCESS_READ;
  if (!operation.right && g_str_equal(operation.text, "&")) return 0;
  if (g_str_equal(operation.text, "=")) return ACCESS_WRITE;
  return function_operates(self, user, " ++ -- += -= *= /= %= &= |= ^= <<= >>= ", &operation)
             ? ACCESS_READ | ACCESS_WRITE
             : ACCESS_READ;
}

const GPtrArray *function_uses(const SyntaxFunction *self, CXCursor variable) {
  static const GPtrArray NONE;
  const GPtrArray *uses = g_hash_table_lookup(self->uses, &variable);
  return uses ? uses : &NONE;
}

gboolean function_any_use(const SyntaxFunction *self, CXCursor variable, UseTest *test) {
  const GPtrArray *uses = function_uses(self, variable);
  for (guint i = 0; i < uses->len; i++)
    if (test(self, uses->pdata[i])) return TRUE;
  return FALSE;
}

gboolean function_accesses(const SyntaxFunction *self, const Syntax *pointer) {
  OperatorUse operation;
  const Syntax *outer = syntax_outer(pointer), *user = outer->parent;
  gboolean follows = user->kind == CXCursor_ArraySubscriptExpr
                         ? user->first == outer
                         : function_operates(self, user, " * ", &operation) && !operation.right;
  return follows && !(function_operates(self, syntax_outer(user)->parent, " & ", &operation) &&
                      !operation.right);
}

/* libclang gives a cast's type without the reference, so this looks at the text. */
gboolean function_casts_to_reference(const SyntaxFunction *self, const Syntax *node) {
  SourceSpan operand;
  if (!syntax_is_cast(node) || node->last->kind == CXCursor_UnexposedExpr ||
      !cursor_span(self->unit, node->last->cursor, &operand))
    return FALSE;
  const char *text = edits_text(self->edits, operand.file, 0);
  guint at = operand.range.start;
  while (at > 1 && strchr(" ()>", text[at - 1])) at--;
  return at > 1 && text[at - 1] == '&' && text[at - 2] != '&' &&
         strcspn(text + at, ")>") < operand.range.start - at;
}

gboolean function_may_keep_address(const SyntaxFunction *self, const Syntax *use) {
  const Syntax *part = syntax_scalar_part(use);
  return !part || !function_access(self, part);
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

void function_wrap_with(const SyntaxFunction *self, const Syntax *node, const char *check,
                        const char *rest) {
  SourceSpan span;
  g_autofree char *call = g_strdup_printf(" ::__cureduce::%s(", check);
  if (cursor_span(self->unit, node->cursor, &span)) edits_wrap(self->edits, span, call, rest);
}

void function_wrap(const SyntaxFunction *self, const Syntax *node, const char *check) {
  function_wrap_with(self, node, check, ")");
}

void function_follow_declaration(const SyntaxFunction *self, const Syntax *variable,
                                 const char *call) {
  SourceSpan statement;
  if (variable->parent->kind != CXCursor_DeclStmt ||
      variable->parent->parent->kind != CXCursor_CompoundStmt ||
      !cursor_span(self->unit, variable->parent->cursor, &statement))
    return;
  g_autofree char *name = unit_take_string(clang_getCursorSpelling(variable->cursor));
  edits_insert(self->edits, statement.file, statement.range.end, "%s(%s);", call, name);
}
