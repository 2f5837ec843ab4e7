/* The check of signed overflow, for g++. It folds `x + 1 > x` or `(x + 1) - 1` while it parses,
 * before UBSan sees the overflow. So each signed operation moves into a function, which also
 * compiles faster than a check in place. In a template the operator may turn out to be overloaded
 * and must stay, so there its operands and its result pass through a function that the constant
 * folder cannot see into. */
#include "oracle/sides/cpu/checks.h"

/* Narrower types are promoted. */
static gboolean is_signed(CXType type) {
  return type.kind >= CXType_Int && type.kind <= CXType_Int128;
}

static gboolean has_call(const Syntax *node) {
  for (const Syntax *child = node->first; child; child = child->next)
    if (child->kind == CXCursor_CallExpr || has_call(child)) return TRUE;
  return FALSE;
}

static void move_into_function(const SyntaxFunction *function, const Syntax *node,
                               const OperatorUse *operation) {
  static const char *const TYPES[] = {"int", "long", "long_long", "int128"};
  char symbol = operation->text[0];
  const char *name = !operation->right ? "negate"
                     : symbol == '+'   ? "add"
                     : symbol == '-'   ? "subtract"
                                       : "multiply";
  g_autofree char *call = g_strconcat(name, "_", TYPES[syntax_type(node).kind - CXType_Int], NULL);
  function_wrap(function, node, call);
  edits_replace(function->edits, operation->symbol, operation->right ? "," : "");
}

static void check_operation(const SyntaxFunction *function, const Syntax *node) {
  gboolean is_dependent = syntax_is_dependent(node);
  OperatorUse operation;
  if ((!is_dependent && !is_signed(syntax_type(node))) ||
      !function_operates(function, node, " + - * ", &operation) ||
      (!operation.right &&
       (operation.text[0] != '-' || operation.left->kind == CXCursor_IntegerLiteral)))
    return;
  /* g++ evaluates arguments from the right, and the device operands from the left. */
  if (is_dependent || (operation.right && has_call(node))) {
    function_wrap(function, node, "keep");
    function_wrap(function, operation.left, "keep");
    if (operation.right) function_wrap(function, operation.right, "keep");
  } else if (is_signed(syntax_type(operation.left))) { /* not a difference of pointers */
    move_into_function(function, node, &operation);
  }
}

/* Where the target of `*=` is narrower than the operation, g++ narrows the operation. */
static void check_assignment(const SyntaxFunction *function, const Syntax *node) {
  OperatorUse operation;
  const Syntax *target = syntax_inner(node->first);
  CXType type = syntax_type(node->last);
  gboolean may_narrow =
      syntax_is_dependent(node) || (is_signed(type) && type.kind != syntax_type(node).kind);
  /* A bit-field cannot be passed by reference. */
  if (may_narrow && (target->kind != CXCursor_MemberRefExpr || syntax_scalar_part(target)) &&
      function_operates(function, node, " += -= *= ", &operation))
    function_wrap(function, operation.left, "target");
}

void check_signed_arithmetic(const SyntaxFunction *function) {
  for (guint i = 0; i < function->nodes->len; i++) {
    const Syntax *node = function->nodes->pdata[i];
    if (node->kind == CXCursor_CompoundAssignOperator)
      check_assignment(function, node);
    else if (node->kind == CXCursor_BinaryOperator || node->kind == CXCursor_UnaryOperator ||
             node->kind == CXCursor_CallExpr)
      check_operation(function, node);
  }
}
