#include "driver/outside_headers.h"

#include "report/flatten.h"

gboolean outside_headers_take_in(Task *task, GError **error) {
  if (task->options->script || task->worker_pool) return TRUE;
  g_autoptr(Case) other =
      flatten_outside(task->test_case, task->settings.flags, task->input->folder);
  if (!other) return TRUE;
  g_autoptr(Judgement) first = judgement_ref(task->judgement);
  g_autoptr(Judgement) goal = judgement_expect_at(first, 0, 0);
  g_autoptr(Case) written = task->test_case;
  task->test_case = case_ref(other);
  /* The toolchain has those headers precompiled, and would see all twice. */
  g_clear_pointer(&task->oracle, oracle_free);
  g_clear_pointer(&task->toolchain, toolchain_free);
  task->settings.input = other->sources;
  gboolean equipped = task_set_up_oracle(task, FALSE, error);
  task->settings.input = task->input->test_case->sources;
  if (!equipped || !task_examine_subject(task, error)) return FALSE;
  if (judgement_keeps(task->judgement, goal)) return TRUE;
  g_printerr("The headers behind -I stay where they are: the failure does not show with their text "
             "in the file.\n");
  case_unref(task->test_case);
  task->test_case = g_steal_pointer(&written);
  /* The oracle learns from what it examined last. */
  if (!task_examine_subject(task, error)) return FALSE;
  judgement_unref(task->judgement);
  task->judgement = g_steal_pointer(&first);
  return TRUE;
}
