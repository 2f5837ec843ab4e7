#include "oracle/capture/survey.h"

Survey survey_start(const Recording *recording) {
  Survey self = {.launches = recording->launches, .omissions = omissions_new()};
  for (guint i = 0; i < recording->omissions->len; i++)
    omissions_add(self.omissions, g_array_index(recording->omissions, Omission, i));
  return self;
}

void survey_clear(Survey *self) { g_clear_pointer(&self->omissions, g_array_unref); }

void survey_omit(Survey *self, const Take *take, const char *reason) {
  g_autofree char *line = g_strndup(reason, strcspn(reason, "\n"));
  omissions_add(self->omissions, (Omission){take->kernel, line, take->number, 1});
}

static void append_extent(GString *text, const guint extent[3]) {
  if (extent[2] > 1)
    g_string_append_printf(text, "dim3(%u, %u, %u)", extent[0], extent[1], extent[2]);
  else if (extent[1] > 1)
    g_string_append_printf(text, "dim3(%u, %u)", extent[0], extent[1]);
  else
    g_string_append_printf(text, "%u", extent[0]);
}

void take_append_shape(const Take *take, GString *text) {
  append_extent(g_string_append(text, "<<<"), take->grid);
  append_extent(g_string_append(text, ", "), take->block);
  if (take->shared_bytes) g_string_append_printf(text, ", %u", take->shared_bytes);
  g_string_append(text, ">>>");
}

/* Those of template libraries run to thousands of bytes. */
enum { LONGEST_NAME = 300 };

char *take_describe(const Take *take) {
  g_autofree char *name = symbol_demangle(take->kernel);
  GString *text = g_string_new(NULL);
  g_string_printf(text, "launch %" G_GUINT64_FORMAT ", %.*s%s", take->number, LONGEST_NAME, name,
                  strlen(name) > LONGEST_NAME ? "..." : "");
  take_append_shape(take, text);
  return g_string_free(text, FALSE);
}

char *difference_describe(const Difference *difference, const Launch *launch, const char *expected,
                          const char *actual) {
  const Type *type = g_array_index(launch->allocations, Allocation, difference->allocation).element;
  return g_strdup_printf(
      "  %s, read as %s: %" G_GUINT64_FORMAT " wrong, the first at [%" G_GUINT64_FORMAT "]\n"
      "  expected  %s (%s) %s\n  actual    %s (%s) %s\n",
      difference->buffer, type->name, difference->count, difference->index, difference->expected,
      difference->expected_bits, expected, difference->actual, difference->actual_bits, actual);
}
