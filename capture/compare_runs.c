#include "capture/compare_runs.h"

#include "capture/untyped.h"

#include <math.h>

enum { RUN_SECONDS = 60 };

typedef struct {
  Device *device;
  Tolerance tolerance;
  ReplaySummary *summary;
  GArray *suspects;
  GCancellable *cancellable;
} Contrast;

/* Compilers that run within a program number their kernels as they go. */
static gboolean same_but_for_digits(const char *one, const char *other) {
  for (;; one++, other++) {
    while (g_ascii_isdigit(*one)) one++;
    while (g_ascii_isdigit(*other)) other++;
    if (*one != *other || !*one) return *one == *other;
  }
}

static gboolean has_kernel(const Recording *recording, const char *kernel) {
  for (guint i = 0; i < recording->recorded_launches->len; i++)
    if (g_str_equal(((const RecordedLaunch *)recording->recorded_launches->pdata[i])->kernel,
                    kernel))
      return TRUE;
  return FALSE;
}

/* Removes the partner from `unpaired`. */
static const RecordedLaunch *pair(const RecordedLaunch *recorded, const Recording *good,
                                  const Recording *bad, GPtrArray *unpaired) {
  gboolean renamed = !has_kernel(bad, recorded->kernel);
  for (guint i = 0; i < unpaired->len; i++) {
    const char *kernel = ((const RecordedLaunch *)unpaired->pdata[i])->kernel;
    if (renamed ? same_but_for_digits(kernel, recorded->kernel) && !has_kernel(good, kernel)
                : g_str_equal(kernel, recorded->kernel))
      return g_ptr_array_remove_index(unpaired, i);
  }
  return NULL;
}

static gboolean have_like_inputs(const RecordedLaunch *good, const RecordedLaunch *bad) {
  if (good->arguments->len != bad->arguments->len) return FALSE;
  for (guint i = 0; i < good->arguments->len; i++)
    if (g_bytes_get_size(good->arguments->pdata[i]) != g_bytes_get_size(bad->arguments->pdata[i]))
      return FALSE;
  for (guint i = 0; i < good->allocations->len; i++)
    for (guint j = 0;
         g_array_index(good->allocations, RecordedMemory, i).symbol && j < bad->allocations->len;
         j++) {
      const RecordedMemory *ours = &g_array_index(good->allocations, RecordedMemory, i),
                           *theirs = &g_array_index(bad->allocations, RecordedMemory, j);
      if (!g_strcmp0(ours->symbol, theirs->symbol) &&
          g_bytes_get_size(ours->before) != g_bytes_get_size(theirs->before))
        return FALSE;
    }
  return TRUE;
}

/* The inputs of `good`, as `launch` has them, with the code and the shape of `runner`. */
static Outcome *repeat(const Contrast *self, const RecordedLaunch *good,
                       const RecordedLaunch *runner, Launch *launch, GError **error) {
  g_autoptr(Module) module = recorded_launch_module(runner, NULL);
  g_hash_table_insert(module->symbols, g_strdup(good->kernel), g_strdup(runner->kernel));
  recorded_launch_copy_shape(runner, launch);
  Outcome *outcome =
      device_run(self->device, module, launch, RUN_SECONDS, self->cancellable, error);
  if (!outcome || !outcome->memory) return outcome;
  untyped_level(good, outcome->memory);
  untyped_guess(launch, good, outcome->memory, NULL);
  return outcome;
}

static void weigh(const Contrast *self, const RecordedLaunch *good, const RecordedLaunch *bad,
                  const Launch *launch, const Outcome *outcome) {
  SuspectLaunch suspect = {bad, .distance = INFINITY};
  gboolean beyond = TRUE;
  if (outcome->memory)
    suspect.distance =
        untyped_distance(launch, good, outcome->memory, self->tolerance.relative, &beyond);
  if (!outcome->memory) {
    suspect.message = g_strdup_printf("  only the bad run's code %s\n",
                                      g_array_index(outcome->findings, Finding, 0).message);
  } else if (beyond) {
    g_autoptr(Differences) differences =
        differences_new(launch, good->after, outcome->memory, self->tolerance);
    g_autoptr(Difference) worst = differences_worst(differences);
    if (worst)
      suspect.message =
          difference_describe(worst, launch, "in the good run", "with the bad run's code");
  }
  if (suspect.distance) g_array_append_val(self->suspects, suspect);
  self->summary->agreeing += !suspect.distance;
  self->summary->rounding += suspect.distance && !suspect.message;
}

static gboolean contrast_pair(const Contrast *self, const RecordedLaunch *good,
                              const RecordedLaunch *bad, GError **error) {
  g_autoptr(Launch) launch = recorded_launch_to_launch(good);
  g_autoptr(Outcome) control = repeat(self, good, good, launch, error);
  if (!control) return FALSE;
  gboolean unsteady = TRUE;
  if (control->memory)
    untyped_distance(launch, good, control->memory, self->tolerance.relative, &unsteady);
  if (unsteady) {
    replay_summary_omit(
        self->summary, good,
        "even the good code does not repeat its result (a race, atomics, a texture or a "
        "grid-wide barrier?)");
    return TRUE;
  }
  g_autoptr(Outcome) outcome = repeat(self, good, bad, launch, error);
  if (outcome && outcome->unsupported)
    replay_summary_omit(self->summary, good, outcome->unsupported);
  else if (outcome)
    weigh(self, good, bad, launch, outcome);
  return outcome != NULL;
}

static void suspect_launch_clear(gpointer data) { g_free(((SuspectLaunch *)data)->message); }

GArray *compare_runs(const Recording *good, const Recording *bad, Device *device,
                     Tolerance tolerance, ReplaySummary *summary, GCancellable *cancellable,
                     GError **error) {
  g_autoptr(GArray) suspects = g_array_new(FALSE, FALSE, sizeof(SuspectLaunch));
  g_array_set_clear_func(suspects, suspect_launch_clear);
  Contrast self = {device, tolerance, summary, suspects, cancellable};
  g_autoptr(GPtrArray) unpaired = g_ptr_array_new();
  g_ptr_array_extend(unpaired, bad->recorded_launches, NULL, NULL);
  for (guint i = 0; i < good->recorded_launches->len; i++) {
    const RecordedLaunch *recorded = good->recorded_launches->pdata[i],
                         *partner = pair(recorded, good, bad, unpaired);
    if (!partner)
      replay_summary_omit(summary, recorded, "the bad run's recording has no such launch");
    else if (!recorded->after)
      replay_summary_omit(summary, recorded, "it did not finish in the good run");
    else if (!have_like_inputs(recorded, partner))
      replay_summary_omit(summary, recorded,
                          "its parameters or variables have other sizes in the bad run");
    else if (!contrast_pair(&self, recorded, partner, error))
      return NULL;
  }
  for (guint i = 0; i < unpaired->len; i++)
    replay_summary_omit(summary, unpaired->pdata[i], "the good run's recording has no such launch");
  /* What only the bad run launched and could not record must not pass for checked. */
  for (guint i = 0; !good->omissions->len && i < bad->omissions->len; i++)
    omissions_add(summary->omissions, g_array_index(bad->omissions, Omission, i));
  return g_steal_pointer(&suspects);
}
