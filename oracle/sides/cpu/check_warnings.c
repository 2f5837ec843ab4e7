#include "oracle/sides/cpu/checks.h"

/* Finds the smallest expression around a remark. */
static gboolean find_expression(const Function *function, const Syntax *node, const Remark *remark,
                                Span *found) {
  Span span;
  if (!cursor_span(function->unit, node->cursor, &span) || !remark_is_within(remark, span))
    return FALSE;
  for (const Syntax *child = node->first; child; child = child->next)
    if (find_expression(function, child, remark, found)) return TRUE;
  *found = span;
  return clang_isExpression(node->kind);
}

void check_warnings(const Function *function, const GArray *remarks) {
  for (guint i = 0; i < remarks->len; i++) {
    const Remark *remark = &g_array_index(remarks, Remark, i);
    Span span;
    if (remark->is_error || !find_expression(function, function->nodes->pdata[0], remark, &span))
      continue;
    g_autofree char *call = g_strdup_printf("(__cureduce_undefined(\"%s\"), ", remark->text);
    edits_wrap(function->edits, span, call, ")");
  }
}
