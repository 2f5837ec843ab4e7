#include "oracle/sides/ptx/machine.h"

guint64 ptx_thread_number(const PtxRun *self, guint64 id) {
  return (id >> THREAD_INDEX_BITS) * launch_block_threads(self->launch) +
         (id & ptx_ones(THREAD_INDEX_BITS));
}

gboolean ptx_is_first_finding(const PtxRun *self, Verdict verdict) {
  return !self->stopped && !outcome_find(self->outcome, verdict);
}

Finding ptx_finding_at(const PtxRun *self, Verdict verdict, PtxSite site) {
  const PtxLine *places = &g_array_index(self->program->places, PtxLine, 0);
  return (Finding){.verdict = verdict,
                   .file = (char *)places[site.place].file,
                   .line = places[site.place].line,
                   .other_line = places[site.other_place].line,
                   .thread = ptx_thread_number(self, site.thread)};
}

void ptx_report(PtxRun *self, Verdict verdict, PtxSite site, const char *format, ...) {
  if (!ptx_is_first_finding(self, verdict)) return;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  outcome_add(self->outcome, ptx_finding_at(self, verdict, site), "%s", message);
  if (self->options.stop_at & VERDICT_BIT(verdict)) ptx_stop(self);
}

void ptx_doubt(PtxRun *self, DoubtKind kind, guint32 place, const char *format, ...) {
  if (ptx_has_doubt(self, kind)) return;
  self->doubts |= 1U << kind;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  const PtxLine *line = &g_array_index(self->program->places, PtxLine, place);
  outcome_doubt(self->outcome, line->file, line->line, "%s", message);
}

void ptx_report_unset(Thread *thread, const Instruction *instruction, const PtxValue *value,
                      const char *use) {
  if (!thread->run->options.guards) return;
  PtxSite site = ptx_site(thread, instruction);
  site.other_place = value->origin;
  ptx_report(thread->run, VERDICT_UNINITIALIZED, site, "uses a value that was never set: it %s",
             use);
}

void ptx_stop(PtxRun *self) {
  self->stopped = TRUE;
  self->pause = 0;
}

void ptx_give_up(PtxRun *self, const char *format, ...) {
  if (self->stopped) return;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *reason = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  self->outcome->unsupported = g_strconcat("the emulator ", reason, NULL);
  ptx_stop(self);
}
