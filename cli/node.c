#include "cli/node.h"

#include "cli/briefing.h"
#include "grammar/error.h"
#include "oracle/cluster/remote.h"
#include "oracle/cluster/service.h"
#include "oracle/process.h"

/* How often a worker looks for the input's failure, which may be flaky, before it is refused. */
enum { EXAMINATIONS = 10 };

typedef struct {
  GRWLock lock; /* tests share it; all else has the task to itself */
  Briefing briefing;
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

static gboolean find_failure(Task *task, const Judgement *goal, GError **error) {
  for (guint i = 0; i < EXAMINATIONS; i++) {
    if (!task_examine_subject(task, error)) return FALSE;
    if (task->judgement->verdict == goal->verdict) return TRUE;
  }
  return FAIL(error, ERROR_INPUT, "there the input is %s, not %s",
              verdict_name(task->judgement->verdict), verdict_name(goal->verdict));
}

static Message *take_briefing(Briefing *self, const Message *request, GCancellable *cancellable,
                              GError **error) {
  if (!briefing_read(self, request, service_slots(), cancellable, error) ||
      !task_equip(self->task, FALSE, error))
    return NULL;
  Task *task = self->task;
  g_auto(Equipment) ours = {equipment_name_toolkit(task), name_gpu(task, error)};
  gboolean ok = ours.gpu && is_as_wanted("toolkit", ours.toolkit, self->wanted.toolkit, error) &&
                is_as_wanted("GPU", ours.gpu, self->wanted.gpu, error) &&
                (self->goal ? find_failure(task, self->goal, error) : task_examine(task, error));
  /* It ends with this request. */
  task->cancellable = NULL;
  if (!ok) return NULL;
  if (!self->options->checking && task->lab && task->lab->device)
    device_prepare_spare(task->lab->device);
  return briefing_answer(task, &ours);
}

/* The task goes first, since it may hold a GPU that has room for one process. */
static Message *write_report(Briefing *self, const Message *request, GCancellable *cancellable,
                             GError **error) {
  g_autofree char *program = g_strdup(self->task->program);
  briefing_clear(self);
  g_autoptr(GVariant) folder = message_body(request, "ay");
  g_autofree char *jobs = g_strdup_printf("-j%u", service_slots());
  const char *argv[] = {program, "report", g_variant_get_bytestring(folder), jobs, NULL};
  g_autoptr(Exit) exit = process_run(&(Command){.argv = argv}, cancellable, error);
  if (exit && exit->status)
    return FAIL_NULL(error, ERROR_MACHINERY, "%s", g_strchomp(exit->output));
  return exit ? message_new(MESSAGE_ANSWER, g_variant_new_bytestring(exit->output)) : NULL;
}

static Message *dispatch(Briefing *self, const Message *request, GCancellable *cancellable,
                         GError **error) {
  if (!self->task != (request->kind == MESSAGE_BRIEF))
    return FAIL_NULL(error, ERROR_MACHINERY, "a request came out of turn");
  switch (request->kind) {
  case MESSAGE_BRIEF: return take_briefing(self, request, cancellable, error);
  case MESSAGE_REPORT: return write_report(self, request, cancellable, error);
  default: return remote_answer(self->task->oracle, request, cancellable, error);
  }
}

static Message *answer(const Message *request, gpointer data, GCancellable *cancellable,
                       GError **error) {
  Node *self = data;
  gboolean shares = request->kind > MESSAGE_EXAMINE;
  (shares ? g_rw_lock_reader_lock : g_rw_lock_writer_lock)(&self->lock);
  Message *reply = dispatch(&self->briefing, request, cancellable, error);
  (shares ? g_rw_lock_reader_unlock : g_rw_lock_writer_unlock)(&self->lock);
  return reply;
}

int node_run(GCancellable *cancellable) {
  Node self = {0};
  g_rw_lock_init(&self.lock);
  service_run(answer, &self, cancellable);
  briefing_clear(&self.briefing);
  g_rw_lock_clear(&self.lock);
  return EXIT_SUCCESS;
}
