/* Turns libclang's warnings of certain undefined behavior into findings. The expression that a
 * warning points to is made to report it when it is evaluated. */
#include "oracle/sides/cpu/checks.h"

/* Finds the smallest expression around a diagnostic. */
static gboolean find_expression(const SyntaxFunction *function, const Syntax *node,
                                const Diagnostic *diagnostic, SourceSpan *found) {
  SourceSpan span;
  if (!cursor_span(function->unit, node->cursor, &span) || !diagnostic_is_within(diagnostic, span))
    return FALSE;
  for (const Syntax *child = node->first; child; child = child->next)
    if (find_expression(function, child, diagnostic, found)) return TRUE;
  *found = span;
  return clang_isExpression(node->kind);
}

void check_warnings(const SyntaxFunction *function, const GArray *diagnostics) {
  for (guint i = 0; i < diagnostics->len; i++) {
    const Diagnostic *diagnostic = &g_array_index(diagnostics, Diagnostic, i);
    SourceSpan span;
    if (diagnostic->is_error ||
        !find_expression(function, function->nodes->pdata[0], diagnostic, &span))
      continue;
    g_autofree char *call = g_strdup_printf("(__cureduce_undefined(\"%s\"), ", diagnostic->text);
    edits_wrap(function->edits, span, call, ")");
  }
}
