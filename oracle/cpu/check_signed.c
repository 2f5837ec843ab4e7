/* g++ simplifies `x + 1 > x` or `(x + 1) - 1` while it parses, and the overflow is gone. Behind a
 * function call it sees neither an operation's operands nor what becomes of its result. */
#include "oracle/cpu/checks.h"

static gboolean is_checked(const Function *function, const Syntax *node, Operation *operation) {
  if (node->kind != CXCursor_BinaryOperator && node->kind != CXCursor_UnaryOperator &&
      node->kind != CXCursor_CallExpr)
    return FALSE;
  enum CXTypeKind type = syntax_type(node).kind;
  if (!(type >= CXType_Int && type <= CXType_Int128) && !syntax_is_dependent(node)) return FALSE;
  if (!function_operates(function, node, " + - * ", operation)) return FALSE;
  return operation->right ||
         (operation->text[0] == '-' && operation->left->kind != CXCursor_IntegerLiteral);
}

static void keep_operand(const Function *function, const Syntax *operand) {
  Operation operation;
  if (!is_checked(function, syntax_inner(operand), &operation))
    function_wrap(function, operand, "keep");
}

void check_signed_arithmetic(const Function *function) {
  for (guint i = 0; i < function->nodes->len; i++) {
    const Syntax *node = function->nodes->pdata[i];
    Operation operation;
    if (!is_checked(function, node, &operation)) continue;
    function_wrap(function, node, "keep");
    keep_operand(function, operation.left);
    /* Next to an opaque operand, a literal or a name has nothing to fold with. */
    if (operation.right && syntax_inner(operation.right)->first)
      keep_operand(function, operation.right);
  }
}
