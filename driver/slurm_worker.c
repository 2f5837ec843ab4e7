#include "driver/slurm_worker.h"

#include "base/error.h"
#include "driver/examine.h"
#include "driver/report.h"
#include "driver/worker_setup.h"
#include "oracle/slurm/remote_worker.h"
#include "oracle/slurm/request_server.h"
#include "oracle/slurm/serialize.h"
#include "reducer/search/rollback.h"
#include "reducer/store/store.h"

/* The head sends nothing else until the setup message is answered. */
typedef struct {
  OptionsParser *parse;
  WorkerSetup setup;
  RemoteWorker remote_worker;
} SlurmWorker;

static char *name_gpu(const Task *task, GError **error) {
  char *name = NULL;
  if (task->toolchain && task->toolchain->device)
    return device_identify(task->toolchain->device, NULL, &name, error) ? name : NULL;
  /* The user's commands may need no GPU, or tolerate a broken one, so this lookup cannot fail. */
  if (!task->toolchain) name = device_look_up_model(task->executable, NULL);
  return name ? name : g_strdup("none");
}

static gboolean check_matches(const char *what, const char *ours, const char *wanted,
                              GError **error) {
  return !wanted || g_str_equal(ours, wanted) ||
         FAIL(error, ERROR_INPUT,
              "its %s is %s, not %s; choose nodes that are alike, as with --constraint", what, ours,
              wanted);
}

static gboolean examine(SlurmWorker *self, GError **error) {
  Task *task = self->setup.task;
  const Judgement *goal = self->setup.goal;
  if (!goal && !(task->options->mode == MODE_CHECK ? examine_input
                                                   : examine_input_with_retries)(task, error))
    return FALSE;
  self->remote_worker =
      (RemoteWorker){task->oracle, task->test_case, (goal ? goal : task->judgement)->verdict,
                     .tries = ROLLBACK_TRIES};
  if (goal)
    task->judgement = remote_worker_find_failure(&self->remote_worker, task->cancellable, error);
  return task->judgement &&
         (!goal || !task->judgement->symptom ||
          check_matches("failure", task->judgement->symptom, goal->symptom, error));
}

static Message *answer_setup(SlurmWorker *self, const Message *request, GCancellable *cancellable,
                             GError **error) {
  const WorkerSetup *setup = &self->setup;
  if (!worker_setup_read(&self->setup, request, self->parse, request_server_slots(), cancellable,
                         error) ||
      !task_set_up_oracle(setup->task, FALSE, error))
    return NULL;
  Task *task = setup->task;
  g_auto(WorkerEnvironment) ours = {worker_environment_name_toolkit(task), name_gpu(task, error)};
  gboolean ok = ours.gpu && check_matches("toolkit", ours.toolkit, setup->wanted.toolkit, error) &&
                check_matches("GPU", ours.gpu, setup->wanted.gpu, error) && examine(self, error);
  /* The cancellable lives only as long as this request. */
  task->cancellable = task->signalled = NULL;
  if (!ok) return NULL;
  if (task->options->mode != MODE_CHECK && task->toolchain && task->toolchain->device)
    device_prepare_spare(task->toolchain->device);
  return worker_setup_answer(task, &ours);
}

static Message *answer_report(const Task *task, const Message *request, GCancellable *cancellable,
                              GError **error) {
  g_autoptr(GVariant) body = message_body(request, SERIALIZED_JUDGEMENT);
  g_autoptr(Judgement) judgement = deserialize_judgement(body);
  if (!judgement) return FAIL_NULL(error, ERROR_MACHINERY, "a request has no judgement");
  const char *folder = task->options->output;
  g_auto(RunRecord) record = {0};
  if (!store_read(folder, &record, error)) return NULL;
  g_autofree char *summary = report_for_task(&(ReportedRun){task, &record, judgement, NULL}, folder,
                                             folder, cancellable, error);
  return summary ? message_new(MESSAGE_ANSWER, g_variant_new_bytestring(summary)) : NULL;
}

static Message *answer(const Message *request, gpointer data, GCancellable *cancellable,
                       GError **error) {
  SlurmWorker *self = data;
  if (request->kind == MESSAGE_SETUP ? self->setup.task != NULL : !self->remote_worker.oracle)
    return FAIL_NULL(error, ERROR_MACHINERY, "a request came out of turn");
  switch (request->kind) {
  case MESSAGE_SETUP: return answer_setup(self, request, cancellable, error);
  case MESSAGE_REPORT: return answer_report(self->setup.task, request, cancellable, error);
  default: return remote_worker_answer(&self->remote_worker, request, cancellable, error);
  }
}

void slurm_worker_run(OptionsParser *parse, GCancellable *cancellable) {
  SlurmWorker self = {.parse = parse};
  request_server_run(answer, &self, cancellable);
  remote_worker_clear(&self.remote_worker);
  worker_setup_clear(&self.setup);
}
