#include "oracle/cpu/checks.h"

static const struct {
  const char *option, *message;
} WARNINGS[] = {
    {"-Wunsequenced", "modifies a variable, unsequenced with another access to it"},
    {"-Wreturn-stack-address", "returns the address of a local variable"},
};

/* The smallest expression around a place, or NULL. */
static const Syntax *expression_at(const Function *function, Place place, Span *found) {
  const Syntax *best = NULL;
  for (guint i = 0; i < function->nodes->len; i++) {
    const Syntax *node = function->nodes->pdata[i];
    Span span;
    if (clang_isExpression(node->kind) && cursor_span(function->unit, node->cursor, &span) &&
        span_holds(span, place)) {
      best = node;
      *found = span;
    }
  }
  return best;
}

static void check_warning(const Function *function, CXDiagnostic warning) {
  g_autofree char *option = unit_take_string(clang_getDiagnosticOption(warning, NULL));
  for (guint i = 0; i < G_N_ELEMENTS(WARNINGS); i++) {
    Place place;
    Span span;
    if (!g_str_equal(option, WARNINGS[i].option) ||
        !unit_locate(function->unit, clang_getDiagnosticLocation(warning), &place) ||
        !expression_at(function, place, &span))
      continue;
    g_autofree char *call = g_strdup_printf("(__cureduce_undefined(\"%s\"), ", WARNINGS[i].message);
    edits_wrap(function->edits, span, call, ")");
  }
}

void check_warnings(const Function *function) {
  CXTranslationUnit translation = unit_translation(function->unit);
  for (guint i = 0, count = clang_getNumDiagnostics(translation); i < count; i++) {
    CXDiagnostic warning = clang_getDiagnostic(translation, i);
    check_warning(function, warning);
    clang_disposeDiagnostic(warning);
  }
}
