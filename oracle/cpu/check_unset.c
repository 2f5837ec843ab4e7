/* Two runs with different fill patterns show an unset value only if it changes the output, which
 * `x & 0` or `x > 5` does not; the device's compiler may still do anything with those. So the reads
 * of variables that may be unset are reported to the server, which knows whether they are.
 *
 * Correct code does copy unset values about, and computes with floats that it then discards, as in
 * the tail of a tile. Those reads are not strict: they only give a line to a difference in output.
 */
#include "oracle/cpu/checks.h"

static guint cursor_hash(gconstpointer cursor) {
  return clang_hashCursor(*(const CXCursor *)cursor);
}

static gboolean cursor_equal(gconstpointer a, gconstpointer b) {
  return clang_equalCursors(*(const CXCursor *)a, *(const CXCursor *)b);
}

/* The variables that may be unset, as a set of cursors. */
typedef GHashTable Suspects;

static gboolean suspects_add(Suspects *self, CXCursor variable) {
  return g_hash_table_add(self, g_memdup2(&variable, sizeof variable));
}

static gboolean names_suspect(Suspects *suspects, const Syntax *node) {
  if (node->kind != CXCursor_DeclRefExpr) return FALSE;
  CXCursor variable = clang_getCursorReferenced(node->cursor);
  return g_hash_table_contains(suspects, &variable);
}

static gboolean is_local(CXCursor variable) {
  enum CXCursorKind kind = clang_getCursorKind(variable);
  enum CXTypeKind type = clang_getCanonicalType(clang_getCursorType(variable)).kind;
  return (kind == CXCursor_VarDecl || kind == CXCursor_ParmDecl) &&
         type != CXType_LValueReference && type != CXType_RValueReference &&
         clang_Cursor_hasVarDeclGlobalStorage(variable) != 1;
}

/* A default constructor counts as an initializer that is just the variable's name. */
static gboolean lacks_initializer(CXCursor variable) {
  CXCursor initializer = clang_Cursor_getVarDeclInitializer(variable);
  return clang_Cursor_isNull(initializer) ||
         clang_equalRanges(clang_getCursorExtent(initializer),
                           clang_Cursor_getSpellingNameRange(variable, 0, 0));
}

/* A variable is also unset within its own initializer. */
static void find_suspects(const Function *function, Suspects *suspects) {
  for (guint i = 0; i < function->nodes->len; i++) {
    const Syntax *node = function->nodes->pdata[i];
    if (node->kind != CXCursor_VarDecl || node->parent->kind != CXCursor_DeclStmt ||
        !is_local(node->cursor))
      continue;
    if (lacks_initializer(node->cursor)) {
      suspects_add(suspects, node->cursor);
      /* A function's frame starts out filled. This does it again for each pass through a loop. */
      function_follow_declaration(function, node, "::__cureduce::fill");
    }
    const Syntax *last = node;
    while (last->last) last = last->last;
    for (guint k = i; function->nodes->pdata[k++] != last;) {
      const Syntax *inner = function->nodes->pdata[k];
      if (syntax_names(inner, node->cursor)) suspects_add(suspects, node->cursor);
    }
  }
}

/* Whether the value is only assigned. If so, to which local variable, or else a null cursor. */
static gboolean is_copied(const Function *function, const Syntax *node, CXCursor *variable) {
  const Syntax *user = syntax_chosen_by(node)->parent;
  Operation operation;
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

static gboolean is_strict(const Function *function, const Syntax *part) {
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

/* The scalar that a node reads, if the node names a suspect; else NULL. */
static const Syntax *suspect_read(const Function *function, Suspects *suspects,
                                  const Syntax *node) {
  const Syntax *part = names_suspect(suspects, node) ? syntax_scalar_part(node) : NULL;
  if (!part || !(function_access(function, part) & ACCESS_READ)) return NULL;
  /* A lambda's captures are reads with no text of their own. */
  return syntax_outer(part)->parent->kind == CXCursor_LambdaExpr ? NULL : part;
}

static gboolean spread_by_copies(const Function *function, Suspects *suspects) {
  gboolean spread = FALSE;
  for (guint i = 0; i < function->nodes->len; i++) {
    const Syntax *part = suspect_read(function, suspects, function->nodes->pdata[i]);
    CXCursor variable;
    if (part && is_copied(function, part, &variable) && !clang_Cursor_isNull(variable))
      spread |= suspects_add(suspects, variable);
  }
  return spread;
}

void check_unset_variables(const Function *function) {
  if (function->is_constexpr) return;
  g_autoptr(GHashTable) suspects = g_hash_table_new_full(cursor_hash, cursor_equal, g_free, NULL);
  find_suspects(function, suspects);
  if (g_hash_table_size(suspects) == 0) return;
  while (spread_by_copies(function, suspects)) continue;
  for (guint i = 0; i < function->nodes->len; i++) {
    const Syntax *part = suspect_read(function, suspects, function->nodes->pdata[i]);
    if (part) function_wrap(function, part, is_strict(function, part) ? "read<1>" : "read<0>");
  }
}
