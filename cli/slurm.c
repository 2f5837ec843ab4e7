#include "cli/slurm.h"

#include "cli/briefing.h"
#include "cli/display.h"
#include "oracle/cluster/pack.h"
#include "oracle/cluster/remote.h"

enum { START_SECONDS = 3600, SILENT_SECONDS = 60, MOST_JOBS = 4096 };

/* Each step of a test has a limit of its own, so these catch only a worker that is stuck, as on a
 * file server that has gone. */
enum { TEST_SECONDS = 3600, TEST_FACTOR = 100 };

/* -j says how many tests run at once, and -n or -N how many workers. Either implies the other. */
static void call_for_more(Task *task, guint workers, guint slots, const Equipment *equipment) {
  Options *options = task->options;
  if (!workers) workers = options->jobs_given ? (options->jobs + slots - 1) / slots : 1;
  if (!options->jobs_given) options->jobs = MIN(workers * slots, MOST_JOBS);
  g_printerr("Slurm: %d %s at once, on %u %s of %u %s\n", options->jobs,
             options->jobs == 1 ? "test" : "tests", workers, workers == 1 ? "worker" : "workers",
             slots, slots == 1 ? "CPU" : "CPUs");
  g_autoptr(Message) briefing = briefing_new(task, equipment);
  crew_grow(task->crew, workers, briefing);
}

gboolean slurm_examine(Task *task, GError **error) {
  CrewSettings settings = {
      {0}, task->program, START_SECONDS, SILENT_SECONDS, task->signalled, display_say};
  if (!srun_plan(&settings.plan, task->options->slurm, error)) return FALSE;
  task->crew = crew_new(&settings);
  task->settings.workers = 0;
  if (!task_equip(task, TRUE, error)) return FALSE;

  /* A script may well run where this machine has no toolkit. */
  g_auto(Equipment) wanted = {.toolkit = task->lab ? equipment_name_toolkit(task) : NULL};
  g_auto(Equipment) found = {0};
  g_autoptr(Message) briefing = briefing_new(task, &wanted);
  guint slots;
  g_autoptr(Message) answer = crew_start(task->crew, briefing, &slots, task->cancellable, error);
  if (!answer || !briefing_adopt(task, answer, &found, error)) return FALSE;
  double seconds = MAX(task->judgement->seconds, task->settings.timeout);
  task->oracle = remote_oracle_new(task->oracle, task->crew, TEST_SECONDS + TEST_FACTOR * seconds);
  if (task->options->mode != MODE_CHECK && task_status(task) == EXIT_SUCCESS)
    call_for_more(task, settings.plan.workers, slots, &found);
  return TRUE;
}

char *slurm_report(const Task *task, const Judgement *judgement, GCancellable *cancellable,
                   GError **error) {
  g_autoptr(Message) request = message_new(MESSAGE_REPORT, pack_judgement(judgement));
  g_autoptr(Message) answer = crew_call_last(task->crew, request, cancellable, error);
  g_autoptr(GVariant) output = answer ? message_body(answer, "ay") : NULL;
  return output ? g_variant_dup_bytestring(output, NULL) : NULL;
}
