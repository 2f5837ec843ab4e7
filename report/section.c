#include "report/section.h"

ReportSection report_section_new(void) {
  return (ReportSection){json_object(), source_array_new()};
}

void report_section_clear(ReportSection *self) {
  json_decref(g_steal_pointer(&self->values));
  g_clear_pointer(&self->files, g_ptr_array_unref);
}

void report_section_merge(ReportSection *self, const ReportSection *other) {
  json_object_update(self->values, other->values);
  for (guint i = 0; i < other->files->len; i++)
    g_ptr_array_add(self->files, source_ref(other->files->pdata[i]));
}
