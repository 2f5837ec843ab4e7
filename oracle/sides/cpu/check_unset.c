/* The check of uninitialized variables. Two runs with different fill patterns show an unset value
 * only if it changes the output, which in `x & 0` or `x > 5` it does not; the device's compiler may
 * still do anything with those. So the reads of variables that may be unset are reported to the
 * server, which knows whether they are.
 *
 * Correct code does copy unset values about, and computes with floats that it then discards, as in
 * the tail of a tile. Such reads are not *strict*: they are no finding by themselves, and only
 * supply the line if the outputs differ. */
#include "oracle/sides/cpu/checks.h"

static gboolean is_local(CXCursor variable) {
  enum CXCursorKind kind = clang_getCursorKind(variable);
  enum CXTypeKind type = clang_getCanonicalType(clang_getCursorType(variable)).kind;
  return (kind == CXCursor_VarDecl || kind == CXCursor_ParmDecl) &&
         type != CXType_LValueReference && type != CXType_RValueReference &&
         clang_Cursor_hasVarDeclGlobalStorage(variable) != 1;
}

/* libclang shows a default constructor as an initializer that covers just the variable's name. */
static gboolean lacks_initializer(CXCursor variable) {
  CXCursor initializer = clang_Cursor_getVarDeclInitializer(variable);
  return clang_Cursor_isNull(initializer) ||
         clang_equalRanges(clang_getCursorExtent(initializer),
                           clang_Cursor_getSpellingNameRange(variable, 0, 0));
}

/* Whether the value is only assigned to something. `variable` receives the local variable that it
 * is assigned to, or a null cursor. */
static gboolean is_copied(const SyntaxFunction *function, const Syntax *node, CXCursor *variable) {
  const Syntax *user = syntax_chosen_by(node)->parent;
  OperatorUse operation;
  *variable = clang_getNullCursor();
  if (function_operates(function, user, " = ", &operation))
    user = syntax_inner(operation.left);
  else if (user->kind != CXCursor_VarDecl)
    return FALSE;
  if (user->kind != CXCursor_VarDecl && user->kind != CXCursor_DeclRefExpr) return TRUE;
  CXCursor target = clang_getCursorReferenced(user->cursor);
  if (is_local(target)) *variable = target;
  return TRUE;
}

static gboolean is_strict(const SyntaxFunction *function, const Syntax *part) {
  CXCursor variable;
  gboolean copied = is_copied(function, part, &variable);
  if (syntax_is_argument_of(part, "shfl")) return FALSE;
  if (part->kind == CXCursor_DeclRefExpr) return clang_Cursor_isNull(variable);
  const Syntax *user = syntax_chosen_by(part)->parent;
  if (copied || user->kind == CXCursor_CallExpr || user->kind == CXCursor_InitListExpr)
    return FALSE;
  enum CXTypeKind result = syntax_type(user).kind;
  return result != CXType_Float && result != CXType_Double && !syntax_is_dependent(user);
}

/* Checks the reads of a variable that may be unset, and of those that it is copied to. */
static void check_reads(const SyntaxFunction *function, GHashTable *checked, CXCursor variable) {
  if (!g_hash_table_add(checked, g_memdup2(&variable, sizeof variable))) return;
  const GPtrArray *uses = function_uses(function, variable);
  for (guint i = 0; i < uses->len; i++) {
    const Syntax *part = syntax_scalar_part(uses->pdata[i]);
    /* A lambda's captures are reads with no text of their own. */
    if (!part || !(function_access(function, part) & ACCESS_READ) ||
        syntax_outer(part)->parent->kind == CXCursor_LambdaExpr)
      continue;
    function_wrap(function, part, is_strict(function, part) ? "read<1>" : "read<0>");
    CXCursor copy;
    if (is_copied(function, part, &copy) && !clang_Cursor_isNull(copy))
      check_reads(function, checked, copy);
  }
}

void check_unset_variables(const SyntaxFunction *function) {
  if (function->is_constexpr) return;
  g_autoptr(GHashTable) checked = cursor_table_new(NULL);
  for (guint i = 0; i < function->nodes->len; i++) {
    const Syntax *node = function->nodes->pdata[i];
    if (node->kind != CXCursor_VarDecl || node->parent->kind != CXCursor_DeclStmt ||
        !is_local(node->cursor))
      continue;
    /* A function's frame starts out filled. This does it again for each pass through a loop. */
    gboolean is_unset = lacks_initializer(node->cursor);
    if (is_unset) function_follow_declaration(function, node, "::__cureduce::fill");
    /* A variable is also unset within its own initializer. */
    const GPtrArray *uses = function_uses(function, node->cursor);
    if (is_unset || (uses->len && syntax_contains(node, uses->pdata[0])))
      check_reads(function, checked, node->cursor);
  }
}
