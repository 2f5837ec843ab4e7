#include "capture/replay_summary.h"

ReplaySummary replay_summary_start(const Recording *recording) {
  ReplaySummary self = {.launches = recording->launches, .omissions = omissions_new()};
  for (guint i = 0; i < recording->omissions->len; i++)
    omissions_add(self.omissions, g_array_index(recording->omissions, Omission, i));
  return self;
}

void replay_summary_clear(ReplaySummary *self) { g_clear_pointer(&self->omissions, g_array_unref); }

void replay_summary_omit(ReplaySummary *self, const RecordedLaunch *recorded, const char *reason) {
  g_autofree char *line = g_strndup(reason, strcspn(reason, "\n"));
  omissions_add(self->omissions, (Omission){recorded->kernel, line, recorded->number, 1});
}

char *replay_summary_describe_difference(const Difference *difference, const Launch *launch,
                                         const char *expected, const char *actual) {
  const Type *type = g_array_index(launch->allocations, Allocation, difference->allocation).element;
  return g_strdup_printf(
      "  %s, read as %s: %" G_GUINT64_FORMAT " wrong, the first at [%" G_GUINT64_FORMAT "]\n"
      "  expected  %s (%s) %s\n  actual    %s (%s) %s\n",
      difference->buffer, type->name, difference->count, difference->index, difference->expected,
      difference->expected_bits, expected, difference->actual, difference->actual_bits, actual);
}
