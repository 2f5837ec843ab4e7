/* The check of array elements that UBSan misses. UBSan allows the element one past a member array
 * unless it is read or written at once, though only a pointer may refer to it, and not a reference.
 * Clang also takes a last member `int a[2]` for an array of any length, and copies a struct, such
 * as a float4, without checking its alignment. */
#include "oracle/sides/cpu/checks.h"

static void check_index(const SyntaxFunction *function, const Syntax *element,
                        const Syntax *array) {
  long long count = clang_getArraySize(syntax_type(array));
  gboolean is_used_at_once =
      function_access(function, element) || syntax_type(element).kind == CXType_ConstantArray;
  if (count < 1 || (is_used_at_once && !function->is_clang) || !function_accesses(function, array))
    return;
  g_autofree char *call = g_strdup_printf("below<%lld>", count);
  function_wrap(function, element->last, call);
}

static gboolean may_be_misaligned_struct(const Syntax *pointer, const Syntax *element) {
  if (syntax_is_dependent(element)) return syntax_is_cast(pointer);
  return syntax_type(element).kind == CXType_Record &&
         syntax_outer(element)->parent->kind == CXCursor_CallExpr;
}

void check_member_indices(const SyntaxFunction *function) {
  for (guint i = 0; !function->is_constexpr && i < function->nodes->len; i++) {
    const Syntax *node = function->nodes->pdata[i];
    if (node->kind == CXCursor_ArraySubscriptExpr && node->first &&
        syntax_inner(node->first)->kind == CXCursor_MemberRefExpr)
      check_index(function, node, syntax_inner(node->first));
  }
}

void check_alignment(const SyntaxFunction *function) {
  for (guint i = 0; !function->is_constexpr && i < function->nodes->len; i++) {
    const Syntax *node = function->nodes->pdata[i];
    if ((node->kind != CXCursor_ArraySubscriptExpr && node->kind != CXCursor_UnaryOperator) ||
        !node->first)
      continue;
    const Syntax *pointer = syntax_inner(node->first);
    if (may_be_misaligned_struct(pointer, node) && function_accesses(function, pointer))
      function_wrap(function, node, "aligned");
  }
}
