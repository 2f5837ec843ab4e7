#include "oracle/sides/ptx/watch.h"

/* How often a loop may start over within a period. Any more, and the loop around it is seen. */
enum { RESTART_LIMIT = 2 };

/* One comparison, as the first thread to make it in this period has seen it. */
typedef struct {
  const Thread *thread;
  double gap, closed; /* now, and the sum of all that it shrank by */
  guint shrank, grew;
} Trend;

struct Watch {
  const Instruction *code;
  guint length;
  Trend trends[];
};

Watch *ptx_watch_new(const PtxProgram *program) {
  Watch *self = g_malloc0(sizeof(Watch) + program->code->len * sizeof(Trend));
  self->code = ptx_instruction(program, 0);
  self->length = program->code->len;
  return self;
}

void ptx_watch_free(Watch *self) { g_free(self); }

void ptx_watch_note(Watch *self, const Instruction *instruction, const Thread *thread, double gap) {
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

gboolean ptx_watch_expects_end(Watch *self, double steps) {
  gboolean expected = FALSE;
  for (const Trend *trend = self->trends; trend < self->trends + self->length; trend++)
    expected |= trend->shrank > trend->grew && trend->grew <= RESTART_LIMIT &&
                trend->gap / trend->closed * WATCH_PERIOD <= steps;
  memset(self->trends, 0, self->length * sizeof(Trend));
  return expected;
}
