/* A report section: the template values and the files that one part of the report produces. */
#pragma once

#include "grammar/source.h"
#include "report/values.h"

typedef struct {
  json_t *values;   /* for the templates */
  GPtrArray *files; /* of Source, for the archive */
} ReportSection;

/* An empty section. */
ReportSection report_section_new(void);
void report_section_clear(ReportSection *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReportSection, report_section_clear)

/* Adds the values and the files of `other`, which are then shared. */
void report_section_merge(ReportSection *self, const ReportSection *other);
