#include "oracle/sides/cpu/remarks.h"

static const struct {
  const char *option, *text;
} WARNINGS[] = {
    {"-Wunsequenced", "modifies a variable, unsequenced with another access to it"},
    {"-Wreturn-stack-address", "returns the address of a local variable"},
};

static char *describe_error(CXDiagnostic diagnostic) {
  g_autofree char *message = unit_take_string(clang_getDiagnosticSpelling(diagnostic));
  /* Clang objects to `__shared__ alignas(16)`, but reads it. */
  if (g_str_equal(message, "an attribute list cannot appear here")) return NULL;
  CXString file;
  guint line;
  clang_getPresumedLocation(clang_getDiagnosticLocation(diagnostic), &file, &line, NULL);
  g_autofree char *path = unit_take_string(file), *name = g_path_get_basename(path);
  return g_strdup_printf("%s:%u: %s", name, line, message);
}

static char *describe_warning(CXDiagnostic diagnostic) {
  g_autofree char *option = unit_take_string(clang_getDiagnosticOption(diagnostic, NULL));
  for (guint i = 0; i < G_N_ELEMENTS(WARNINGS); i++)
    if (g_str_equal(option, WARNINGS[i].option)) return g_strdup(WARNINGS[i].text);
  return NULL;
}

static void remark_clear(gpointer data) { g_free(((Remark *)data)->text); }

GArray *remarks_read(const Unit *unit) {
  GArray *remarks = g_array_new(FALSE, FALSE, sizeof(Remark));
  g_array_set_clear_func(remarks, remark_clear);
  CXDiagnosticSet all = clang_getDiagnosticSetFromTU(unit_translation(unit));
  for (guint i = 0; i < clang_getNumDiagnosticsInSet(all); i++) {
    CXDiagnostic diagnostic = clang_getDiagnosticInSet(all, i);
    Remark remark = {.is_error = clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error};
    if (unit_locate(unit, clang_getDiagnosticLocation(diagnostic), &remark.place))
      remark.text = remark.is_error ? describe_error(diagnostic) : describe_warning(diagnostic);
    if (remark.text) g_array_append_val(remarks, remark);
    clang_disposeDiagnostic(diagnostic);
  }
  clang_disposeDiagnosticSet(all);
  return remarks;
}

gboolean remark_is_within(const Remark *self, Span span) {
  return span.file == self->place.file &&
         range_contains(span.range, (Range){self->place.offset, self->place.offset + 1});
}

const char *remarks_find_error(const GArray *remarks, const Span *within) {
  for (guint i = 0; i < remarks->len; i++) {
    const Remark *remark = &g_array_index(remarks, Remark, i);
    if (remark->is_error && (!within || remark_is_within(remark, *within))) return remark->text;
  }
  return NULL;
}
