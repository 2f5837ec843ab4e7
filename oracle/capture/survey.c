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

char *difference_describe(const Difference *difference, const Launch *launch, const char *expected,
                          const char *actual) {
  const Type *type = g_array_index(launch->allocations, Allocation, difference->allocation).element;
  return g_strdup_printf(
      "  %s, read as %s: %" G_GUINT64_FORMAT " wrong, the first at [%" G_GUINT64_FORMAT "]\n"
      "  expected  %s (%s) %s\n  actual    %s (%s) %s\n",
      difference->buffer, type->name, difference->count, difference->index, difference->expected,
      difference->expected_bits, expected, difference->actual, difference->actual_bits, actual);
}
