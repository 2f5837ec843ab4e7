#include "oracle/capture/contrast.h"

#include "oracle/capture/untyped.h"

#include <math.h>

enum { RUN_SECONDS = 60 };

typedef struct {
  Device *device;
  Tolerance tolerance;
  Survey *survey;
  GArray *suspicions;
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
  for (guint i = 0; i < recording->takes->len; i++)
    if (g_str_equal(((const Take *)recording->takes->pdata[i])->kernel, kernel)) return TRUE;
  return FALSE;
}

/* Removes the partner from `unpaired`. */
static const Take *pair(const Take *take, const Recording *good, const Recording *bad,
                        GPtrArray *unpaired) {
  gboolean renamed = !has_kernel(bad, take->kernel);
  for (guint i = 0; i < unpaired->len; i++) {
    const char *kernel = ((const Take *)unpaired->pdata[i])->kernel;
    if (renamed ? same_but_for_digits(kernel, take->kernel) && !has_kernel(good, kernel)
                : g_str_equal(kernel, take->kernel))
      return g_ptr_array_remove_index(unpaired, i);
  }
  return NULL;
}

static gboolean have_like_inputs(const Take *good, const Take *bad) {
  if (good->arguments->len != bad->arguments->len) return FALSE;
  for (guint i = 0; i < good->arguments->len; i++)
    if (g_bytes_get_size(good->arguments->pdata[i]) != g_bytes_get_size(bad->arguments->pdata[i]))
      return FALSE;
  for (guint i = 0; i < good->regions->len; i++)
    for (guint j = 0; g_array_index(good->regions, Region, i).symbol && j < bad->regions->len;
         j++) {
      const Region *ours = &g_array_index(good->regions, Region, i),
                   *theirs = &g_array_index(bad->regions, Region, j);
      if (!g_strcmp0(ours->symbol, theirs->symbol) &&
          g_bytes_get_size(ours->before) != g_bytes_get_size(theirs->before))
        return FALSE;
    }
  return TRUE;
}

/* The inputs of `good`, as `launch` has them, with the code and the shape of `runner`. */
static Outcome *repeat(const Contrast *self, const Take *good, const Take *runner, Launch *launch,
                       GError **error) {
  g_autoptr(Module) module = take_module(runner, NULL);
  g_hash_table_insert(module->symbols, g_strdup(good->kernel), g_strdup(runner->kernel));
  take_shape_launch(runner, launch);
  Outcome *outcome =
      device_run(self->device, module, launch, RUN_SECONDS, self->cancellable, error);
  if (!outcome || !outcome->memory) return outcome;
  untyped_level(good, outcome->memory);
  untyped_guess(launch, good, outcome->memory, NULL);
  return outcome;
}

static void weigh(const Contrast *self, const Take *good, const Take *bad, const Launch *launch,
                  const Outcome *outcome) {
  Suspicion suspicion = {bad, .distance = INFINITY};
  gboolean beyond = TRUE;
  if (outcome->memory)
    suspicion.distance =
        untyped_distance(launch, good, outcome->memory, self->tolerance.relative, &beyond);
  if (!outcome->memory) {
    suspicion.message = g_strdup_printf("  only the bad run's code %s\n",
                                        g_array_index(outcome->findings, Finding, 0).message);
  } else if (beyond) {
    g_autoptr(Differences) differences =
        differences_new(launch, good->after, outcome->memory, self->tolerance);
    g_autoptr(Difference) worst = differences_worst(differences);
    if (worst)
      suspicion.message =
          difference_describe(worst, launch, "in the good run", "with the bad run's code");
  }
  if (suspicion.distance) g_array_append_val(self->suspicions, suspicion);
  self->survey->agreeing += !suspicion.distance;
  self->survey->rounding += suspicion.distance && !suspicion.message;
}

static gboolean contrast_pair(const Contrast *self, const Take *good, const Take *bad,
                              GError **error) {
  g_autoptr(Launch) launch = take_launch(good);
  g_autoptr(Outcome) control = repeat(self, good, good, launch, error);
  if (!control) return FALSE;
  gboolean unsteady = TRUE;
  if (control->memory)
    untyped_distance(launch, good, control->memory, self->tolerance.relative, &unsteady);
  if (unsteady) {
    survey_omit(self->survey, good,
                "even the good code does not repeat its result (a race, atomics, a texture or a "
                "grid-wide barrier?)");
    return TRUE;
  }
  g_autoptr(Outcome) outcome = repeat(self, good, bad, launch, error);
  if (outcome && outcome->unsupported)
    survey_omit(self->survey, good, outcome->unsupported);
  else if (outcome)
    weigh(self, good, bad, launch, outcome);
  return outcome != NULL;
}

static void suspicion_clear(gpointer data) { g_free(((Suspicion *)data)->message); }

GArray *contrast_recordings(const Recording *good, const Recording *bad, Device *device,
                            Tolerance tolerance, Survey *survey, GCancellable *cancellable,
                            GError **error) {
  g_autoptr(GArray) suspicions = g_array_new(FALSE, FALSE, sizeof(Suspicion));
  g_array_set_clear_func(suspicions, suspicion_clear);
  Contrast self = {device, tolerance, survey, suspicions, cancellable};
  g_autoptr(GPtrArray) unpaired = g_ptr_array_new();
  g_ptr_array_extend(unpaired, bad->takes, NULL, NULL);
  for (guint i = 0; i < good->takes->len; i++) {
    const Take *take = good->takes->pdata[i], *partner = pair(take, good, bad, unpaired);
    if (!partner)
      survey_omit(survey, take, "the bad run's recording has no such launch");
    else if (!take->after)
      survey_omit(survey, take, "it did not finish in the good run");
    else if (!have_like_inputs(take, partner))
      survey_omit(survey, take, "its parameters or variables have other sizes in the bad run");
    else if (!contrast_pair(&self, take, partner, error))
      return NULL;
  }
  for (guint i = 0; i < unpaired->len; i++)
    survey_omit(survey, unpaired->pdata[i], "the good run's recording has no such launch");
  /* What only the bad run launched and could not record must not pass for checked. */
  for (guint i = 0; !good->omissions->len && i < bad->omissions->len; i++)
    omissions_add(survey->omissions, g_array_index(bad->omissions, Omission, i));
  return g_steal_pointer(&suspicions);
}
