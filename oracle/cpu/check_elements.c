/* Two accesses that clang's UBSan lets through. It takes a last member `int a[1]` for an array of
 * any length, and it copies a struct, such as a float4, without a look at its alignment. */
#include "oracle/cpu/checks.h"

static gboolean is_member_of_one(const Syntax *array) {
  return array->kind == CXCursor_MemberRefExpr && clang_getArraySize(syntax_type(array)) == 1;
}

static gboolean may_be_misaligned_struct(const Syntax *pointer, const Syntax *element) {
  if (syntax_is_dependent(element)) return syntax_is_cast(pointer);
  return syntax_type(element).kind == CXType_Record &&
         syntax_outer(element)->parent->kind == CXCursor_CallExpr;
}

void check_elements(const Function *function) {
  if (function->is_constexpr) return;
  for (guint i = 0; i < function->nodes->len; i++) {
    const Syntax *node = function->nodes->pdata[i];
    if (node->kind != CXCursor_ArraySubscriptExpr && node->kind != CXCursor_UnaryOperator) continue;
    const Syntax *pointer = node->first ? syntax_inner(node->first) : NULL;
    if (!pointer) continue;
    if (node->kind == CXCursor_ArraySubscriptExpr && is_member_of_one(pointer)) {
      if (function_accesses(function, pointer)) function_wrap(function, node->last, "only_index");
    } else if (may_be_misaligned_struct(pointer, node) && function_accesses(function, pointer)) {
      function_wrap(function, node, "aligned");
    }
  }
}
