#include "oracle/sides/ptx/hang_watch.h"

/* How often a loop may start over within a period and still count. If it does so more often, the
 * loop around it shows the progress. */
enum { RESTART_LIMIT = 2 };

/* One comparison, as the first thread to make it in this period has seen it. */
typedef struct {
  const Thread *thread;
  double gap, closed; /* now, and the sum of all that it shrank by */
  guint shrank, grew;
} Trend;

struct HangWatch {
  const Instruction *code;
  guint length;
  Trend trends[];
};

HangWatch *ptx_watch_new(const PtxProgram *program) {
  HangWatch *self = g_malloc0(sizeof(HangWatch) + program->code->len * sizeof(Trend));
  self->code = ptx_instruction(program, 0);
  self->length = program->code->len;
  return self;
}

void ptx_watch_free(HangWatch *self) { g_free(self); }

void ptx_watch_note(HangWatch *self, const Instruction *instruction, const Thread *thread,
                    double gap) {
  Trend *trend = &self->trends[instruction - self->code];
  if (!trend->thread) *trend = (Trend){.thread = thread, .gap = gap};
  if (trend->thread != thread) return;
  if (gap < trend->gap) {
    trend->shrank++;
    trend->closed += trend->gap - gap;
  }
  trend->grew += gap > trend->gap;
  trend->gap = gap;
}

gboolean ptx_watch_expects_end(HangWatch *self, double steps) {
  gboolean expected = FALSE;
  for (const Trend *trend = self->trends; trend < self->trends + self->length; trend++)
    expected |= trend->shrank > trend->grew && trend->grew <= RESTART_LIMIT &&
                trend->gap / trend->closed * WATCH_PERIOD <= steps;
  memset(self->trends, 0, self->length * sizeof(Trend));
  return expected;
}
