#include "cli/node.h"

#include "cli/briefing.h"
#include "cli/report.h"
#include "grammar/error.h"
#include "oracle/cluster/pack.h"
#include "oracle/cluster/service.h"
#include "oracle/cluster/station.h"
#include "reducer/retreat.h"
#include "reducer/store.h"

/* The head sends nothing else until the briefing is answered. */
typedef struct {
  Briefing briefing;
  Station station;
} Node;

static char *name_gpu(const Task *task, GError **error) {
  char *name = NULL;
  if (task->lab && task->lab->device)
    return device_identify(task->lab->device, NULL, &name, error) ? name : NULL;
  /* Whether the user's commands need a GPU is not known, nor whether they mind a broken one. */
  if (!task->lab) name = device_look_up_model(task->program, NULL);
  return name ? name : g_strdup("none");
}

static gboolean is_as_wanted(const char *what, const char *ours, const char *wanted,
                             GError **error) {
  return !wanted || g_str_equal(ours, wanted) ||
         FAIL(error, ERROR_INPUT,
              "its %s is %s, not %s; choose nodes that are alike, as with --constraint", what, ours,
              wanted);
}

static gboolean examine(Node *self, GError **error) {
  Task *task = self->briefing.task;
  const Judgement *goal = self->briefing.goal;
  if (!goal &&
      !(task->options->mode == MODE_CHECK ? task_examine : task_examine_patiently)(task, error))
    return FALSE;
  self->station = (Station){task->oracle, task->subject, (goal ? goal : task->judgement)->verdict,
                            .tries = RETREAT_TRIES};
  if (goal) task->judgement = station_find_failure(&self->station, task->cancellable, error);
  return task->judgement &&
         (!goal || !task->judgement->symptom ||
          is_as_wanted("failure", task->judgement->symptom, goal->symptom, error));
}

static Message *take_briefing(Node *self, const Message *request, GCancellable *cancellable,
                              GError **error) {
  const Briefing *briefing = &self->briefing;
  if (!briefing_read(&self->briefing, request, service_slots(), cancellable, error) ||
      !task_equip(briefing->task, FALSE, error))
    return NULL;
  Task *task = briefing->task;
  g_auto(Equipment) ours = {equipment_name_toolkit(task), name_gpu(task, error)};
  gboolean ok = ours.gpu &&
                is_as_wanted("toolkit", ours.toolkit, briefing->wanted.toolkit, error) &&
                is_as_wanted("GPU", ours.gpu, briefing->wanted.gpu, error) && examine(self, error);
  /* It ends with this request. */
  task->cancellable = task->signalled = NULL;
  if (!ok) return NULL;
  if (task->options->mode != MODE_CHECK && task->lab && task->lab->device)
    device_prepare_spare(task->lab->device);
  return briefing_answer(task, &ours);
}

static Message *write_report(const Task *task, const Message *request, GCancellable *cancellable,
                             GError **error) {
  g_autoptr(GVariant) body = message_body(request, PACKED_JUDGEMENT);
  g_autoptr(Judgement) judgement = unpack_judgement(body);
  if (!judgement) return FAIL_NULL(error, ERROR_MACHINERY, "a request has no judgement");
  const char *folder = task->options->output;
  g_auto(Record) record = {0};
  if (!store_read(folder, &record, error)) return NULL;
  Referee referee = task_referee(task);
  referee.steadiness = record.standing.stats.steadiness;
  g_autofree char *summary =
      report_make(task, &referee, &record, judgement, folder, folder, cancellable, error);
  return summary ? message_new(MESSAGE_ANSWER, g_variant_new_bytestring(summary)) : NULL;
}

static Message *answer(const Message *request, gpointer data, GCancellable *cancellable,
                       GError **error) {
  Node *self = data;
  if (request->kind == MESSAGE_BRIEF ? self->briefing.task != NULL : !self->station.oracle)
    return FAIL_NULL(error, ERROR_MACHINERY, "a request came out of turn");
  switch (request->kind) {
  case MESSAGE_BRIEF: return take_briefing(self, request, cancellable, error);
  case MESSAGE_REPORT: return write_report(self->briefing.task, request, cancellable, error);
  default: return station_answer(&self->station, request, cancellable, error);
  }
}

int node_run(GCancellable *cancellable) {
  Node self = {0};
  service_run(answer, &self, cancellable);
  station_clear(&self.station);
  briefing_clear(&self.briefing);
  return EXIT_SUCCESS;
}
