#include "driver/guard/recorded_run.h"

#include "capture/recording_format.h"
#include "driver/guard/comparisons.h"
#include "driver/guard/value_pairs.h"
#include "oracle/script/script.h"

/* Each worker may hold a recording. A solver's last launch should still be in it. */
static const RecordingLimits LIMITS = {.bytes = 256 << 20, .per_kernel = 256};

static void process_output_clear(gpointer data) { g_free(((ProcessOutput *)data)->text); }

/* See capture/recording_format.h for the files. */
static GArray *read_outputs(const char *folder) {
  GArray *outputs = g_array_new(FALSE, FALSE, sizeof(ProcessOutput));
  g_array_set_clear_func(outputs, process_output_clear);
  for (guint number = 0;; number++) {
    g_autofree char *path = g_strdup_printf(OUTPUT_TEXT_FORMAT, folder, number), *status = NULL;
    g_autofree char *status_path = g_strdup_printf(OUTPUT_STATUS_FORMAT, folder, number);
    ProcessOutput output = {NULL, -1};
    if (!g_file_get_contents(path, &output.text, NULL, NULL)) return outputs;
    if (g_file_get_contents(status_path, &status, NULL, NULL))
      output.status = (int)g_ascii_strtoll(status, NULL, 10);
    g_array_append_val(outputs, output);
  }
}

static GStrv add_changes(GStrv environment, const RunChange *change, const char *folder,
                         const char *log) {
  if (change->nvcc_flag) {
    const char *given = g_getenv("NVCC_APPEND_FLAGS");
    g_autofree char *flags = g_strjoin(" ", given ? given : "", change->nvcc_flag, NULL);
    environment = g_environ_setenv(environment, "NVCC_APPEND_FLAGS", g_strchug(flags), TRUE);
  }
  if (change->comparisons)
    environment = g_environ_setenv(environment, COMPARISON_LOG_VARIABLE, log, TRUE);
  return change->takes_output ? g_environ_setenv(environment, OUTPUT_VARIABLE, folder, TRUE)
                              : environment;
}

gpointer recorded_run_perform(gpointer data) {
  RecordedRun *self = data;
  g_autoptr(Folder) folder = scratch_folder(self->scratch, &self->error);
  if (!folder) return NULL;
  g_autofree char *path = g_build_filename(folder, "recording", NULL),
                  *log = g_build_filename(folder, "pairs", NULL),
                  *header = scratch_path(self->scratch, COMPARISON_PROBE);
  g_auto(GStrv) environment = recording_prepare(path, LIMITS, self->scratch, &self->error);
  if (!environment) return NULL;
  environment = add_changes(environment, &self->change, folder, log);
  g_autoptr(Case) probed =
      self->change.comparisons
          ? comparisons_instrument(self->change.comparisons, self->test_case, header)
          : NULL;
  self->judgement = (self->examines ? script_oracle_examine_input : script_oracle_run)(
      self->script, probed ? probed : self->test_case, (const char **)environment,
      self->cancellable, &self->error);
  if (!self->judgement || !(self->recording = recording_open(path, &self->error))) return NULL;
  self->pairs = value_pairs_read(log);
  if (self->change.takes_output) self->outputs = read_outputs(folder);
  return NULL;
}

static void perform(gpointer run, G_GNUC_UNUSED gpointer data) { recorded_run_perform(run); }

gboolean recorded_runs_perform(RecordedRun *runs, guint count, guint jobs, GError **error) {
  GThreadPool *pool = g_thread_pool_new(perform, NULL, (int)MAX(jobs, 1), FALSE, NULL);
  for (guint i = 0; i < count; i++) g_thread_pool_push(pool, &runs[i], NULL);
  g_thread_pool_free(pool, FALSE, TRUE);
  for (guint i = 0; i < count; i++)
    if (runs[i].error) return g_propagate_error(error, g_steal_pointer(&runs[i].error)), FALSE;
  return TRUE;
}

void recorded_run_clear(RecordedRun *self) {
  g_clear_pointer(&self->judgement, judgement_unref);
  g_clear_pointer(&self->recording, recording_unref);
  g_clear_pointer(&self->pairs, g_array_unref);
  g_clear_pointer(&self->outputs, g_array_unref);
  g_clear_error(&self->error);
}

gboolean recorded_run_is_complete(const RecordedRun *self) {
  const GPtrArray *launches = self->recording->recorded_launches;
  for (guint i = 0; i < launches->len; i++) {
    const RecordedLaunch *launch = launches->pdata[i];
    if (!launch->after && !launch->fault) return FALSE;
  }
  return self->recording->launches > 0;
}

gboolean recorded_run_is_cured(const RecordedRun *self) {
  const GPtrArray *launches = self->recording->recorded_launches;
  for (guint i = 0; i < launches->len; i++)
    if (((const RecordedLaunch *)launches->pdata[i])->fault) return FALSE;
  return self->judgement->verdict == VERDICT_AGREE && recorded_run_is_complete(self);
}
