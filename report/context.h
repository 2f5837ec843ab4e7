/* What the parts of a report are made from. They are made side by side, so each only reads the
 * report context, and puts what it finds into a Section of its own. Whatever a part cannot run, it
 * says so there. */
#pragma once

#include "base/process.h"
#include "report/privacy.h"
#include "report/report.h"
#include "report/template.h"

typedef struct {
  const ReportRequest *request;
  const Scratch *scratch;
  const Privacy *privacy;
  const Toolkit *toolkit; /* the suspect's; for a script the default one, or NULL */
  /* The case as it is shipped; see report/shipped_case.h. */
  const Case *subject;
  const Judgement *judgement;
  const char *const *flags; /* those of the suspect that it needs, fit to be sent */
} ReportContext;

typedef struct {
  json_t *values;   /* for the templates */
  GPtrArray *files; /* of Source, for the archive */
} ReportSection;

ReportSection section_new(void);
void section_clear(ReportSection *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReportSection, section_clear)

/* Adds what is in another section. */
void section_merge(ReportSection *self, const ReportSection *other);

/* Runs a command with `folder` as its working and temporary folder. One that cannot be started ends
 * with status 127, as in a shell. The output is scrubbed, and does not end with white space. */
Exit *report_context_run(const ReportContext *self, const char *const *argv, const char *folder,
                         double timeout);

/* The path of one of the toolkit's programs, else of one on PATH; or NULL. */
char *report_context_find_program(const ReportContext *self, const char *name);

/* Whether the verdict is one that the compiler answers for. */
gboolean report_context_blames_compiler(const ReportContext *self);

/* The time limit for one run of a compiler. */
double report_context_compile_seconds(const ReportContext *self);
