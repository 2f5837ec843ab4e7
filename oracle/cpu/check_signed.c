/* g++ simplifies `x + 1 > x` or `(x + 1) - 1` while it parses, and the overflow is gone. Behind a
 * function call it sees neither an operation's operands nor what becomes of its result. */
#include "oracle/cpu/checks.h"

/* Narrower types are promoted. */
static gboolean is_signed(CXType type) {
  return type.kind >= CXType_Int && type.kind <= CXType_Int128;
}

static gboolean is_checked(const Function *function, const Syntax *node, Operation *operation) {
  if (node->kind != CXCursor_BinaryOperator && node->kind != CXCursor_UnaryOperator &&
      node->kind != CXCursor_CallExpr)
    return FALSE;
  if (!is_signed(syntax_type(node)) && !syntax_is_dependent(node)) return FALSE;
  if (!function_operates(function, node, " + - * ", operation)) return FALSE;
  return operation->right ||
         (operation->text[0] == '-' && operation->left->kind != CXCursor_IntegerLiteral);
}

static void keep_operand(const Function *function, const Syntax *operand) {
  Operation operation;
  if (!is_checked(function, syntax_inner(operand), &operation))
    function_wrap(function, operand, "keep");
}

/* Where the target of `*=` is narrower than the operation, g++ narrows the operation. */
static void check_assignment(const Function *function, const Syntax *node) {
  Operation operation;
  const Syntax *target = syntax_inner(node->first);
  CXType type = syntax_type(node->last);
  gboolean may_narrow =
      syntax_is_dependent(node) || (is_signed(type) && type.kind != syntax_type(node).kind);
  /* A bit-field cannot be handed on. */
  if (may_narrow && (target->kind != CXCursor_MemberRefExpr || syntax_scalar_part(target)) &&
      function_operates(function, node, " += -= *= ", &operation))
    function_wrap(function, operation.left, "target");
}

void check_signed_arithmetic(const Function *function) {
  for (guint i = 0; i < function->nodes->len; i++) {
    const Syntax *node = function->nodes->pdata[i];
    Operation operation;
    if (node->kind == CXCursor_CompoundAssignOperator) check_assignment(function, node);
    if (!is_checked(function, node, &operation)) continue;
    function_wrap(function, node, "keep");
    keep_operand(function, operation.left);
    /* Next to an opaque operand, a literal or a name has nothing to fold with. */
    if (operation.right && syntax_inner(operation.right)->first)
      keep_operand(function, operation.right);
  }
}
