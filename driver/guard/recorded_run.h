/* One run of the user's script with the recorder injected, and perhaps with one thing changed. */
#pragma once

#include "capture/recording.h"
#include "oracle/oracle.h"

/* What is changed for a run. All zeros stand for nothing. */
typedef struct {
  const GArray *comparisons; /* of Comparison: these record their values, and find them equal */
  const char *nvcc_flag;     /* reaches the script's nvcc through NVCC_APPEND_FLAGS */
  gboolean sanitizes;        /* so do flags that build the host code with ASan and UBSan */
  gboolean takes_output;     /* what the GPU's processes print is taken away from the script */
} RunChange;

/* How a process that used the GPU ended. */
typedef struct {
  char *text; /* its standard output and error together */
  int status; /* -1 if it did not exit */
} ProcessOutput;

typedef struct {
  /* Set by the caller, and borrowed. */
  Oracle *script; /* from script_oracle_new() */
  const Scratch *scratch;
  const Case *test_case;
  RunChange change;
  gboolean examines; /* the case is the input, and the run is script_oracle_examine_input() */
  GCancellable *cancellable;

  /* The results. Unless there is an `error`, the first three are set. */
  Judgement *judgement;
  Recording *recording;
  GArray *pairs;   /* of ValuePair */
  GArray *outputs; /* of ProcessOutput, in the order in which they started; with `takes_output` */
  gboolean has_host_fault; /* a sanitizer reported one */
  GError *error;
} RecordedRun;

/* Carries the run out. Its argument is a RecordedRun, so that it can be a thread's function. */
gpointer recorded_run_perform(gpointer data);

/* Carries out `count` runs, `jobs` at a time. Fails with the first of their errors. */
gboolean recorded_runs_perform(RecordedRun *runs, guint count, guint jobs, GError **error);

/* Frees the results. */
void recorded_run_clear(RecordedRun *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RecordedRun, recorded_run_clear)

/* Whether there was a launch, the driver refused none, none was still running when its process
 * ended, and the host code had no fault. A script also rejects a program that did not build or run,
 * and that is no cure. */
gboolean recorded_run_is_complete(const RecordedRun *self);

/* Whether the run is complete, with no fault on the device, and the script saw no failure. */
gboolean recorded_run_is_cured(const RecordedRun *self);
