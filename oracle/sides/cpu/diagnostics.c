#include "oracle/sides/cpu/diagnostics.h"

static const struct {
  const char *option, *text;
} WARNINGS[] = {
    {"-Wunsequenced", "modifies a variable, unsequenced with another access to it"},
    {"-Wreturn-stack-address", "returns the address of a local variable"},
};

static char *describe_error(CXDiagnostic raw) {
  g_autofree char *message = unit_take_string(clang_getDiagnosticSpelling(raw));
  /* Clang objects to `__shared__ alignas(16)`, but reads it. */
  if (g_str_equal(message, "an attribute list cannot appear here")) return NULL;
  CXString file;
  guint line;
  clang_getPresumedLocation(clang_getDiagnosticLocation(raw), &file, &line, NULL);
  g_autofree char *path = unit_take_string(file), *name = g_path_get_basename(path);
  return g_strdup_printf("%s:%u: %s", name, line, message);
}

static char *describe_warning(CXDiagnostic raw) {
  g_autofree char *option = unit_take_string(clang_getDiagnosticOption(raw, NULL));
  for (guint i = 0; i < G_N_ELEMENTS(WARNINGS); i++)
    if (g_str_equal(option, WARNINGS[i].option)) return g_strdup(WARNINGS[i].text);
  return NULL;
}

static void diagnostic_clear(gpointer data) { g_free(((Diagnostic *)data)->text); }

GArray *diagnostics_read(const Unit *unit) {
  GArray *diagnostics = g_array_new(FALSE, FALSE, sizeof(Diagnostic));
  g_array_set_clear_func(diagnostics, diagnostic_clear);
  CXDiagnosticSet all = clang_getDiagnosticSetFromTU(unit_translation(unit));
  for (guint i = 0; i < clang_getNumDiagnosticsInSet(all); i++) {
    CXDiagnostic raw = clang_getDiagnosticInSet(all, i);
    Diagnostic diagnostic = {.is_error = clang_getDiagnosticSeverity(raw) >= CXDiagnostic_Error};
    if (unit_locate(unit, clang_getDiagnosticLocation(raw), &diagnostic.place))
      diagnostic.text = diagnostic.is_error ? describe_error(raw) : describe_warning(raw);
    if (diagnostic.text) g_array_append_val(diagnostics, diagnostic);
    clang_disposeDiagnostic(raw);
  }
  clang_disposeDiagnosticSet(all);
  return diagnostics;
}

gboolean diagnostic_is_within(const Diagnostic *self, SourceSpan span) {
  return span.file == self->place.file &&
         range_contains(span.range, (Range){self->place.offset, self->place.offset + 1});
}

const char *diagnostics_find_error(const GArray *diagnostics, const SourceSpan *within) {
  for (guint i = 0; i < diagnostics->len; i++) {
    const Diagnostic *diagnostic = &g_array_index(diagnostics, Diagnostic, i);
    if (diagnostic->is_error && (!within || diagnostic_is_within(diagnostic, *within)))
      return diagnostic->text;
  }
  return NULL;
}
