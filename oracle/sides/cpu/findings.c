#include "oracle/sides/cpu/findings.h"

#include "base/process.h"

enum { SYMBOLIZE_SECONDS = 30 };

static const Event *report_find(const RunReport *self, EventKind kind) {
  for (const Event *event = self->events; event < self->events + self->count; event++)
    if (event->kind == kind) return event;
  return NULL;
}

/* Reads `PATH:LINE` into the finding. FALSE if that is not a line of a source. */
static gboolean read_place(const KernelLibrary *library, char *text, Finding *finding) {
  char *colon = strrchr(text, ':');
  if (!colon) return FALSE;
  *colon = '\0';
  guint line = g_ascii_strtoull(colon + 1, NULL, 10);
  /* The compiler resolves symbolic links in the folder's path, so only the folder's last component
   * is compared. */
  g_autofree char *path = g_canonicalize_filename(text, library->folder);
  g_autofree char *folder = g_path_get_basename(library->folder);
  for (guint i = 0; line && i < library->sources->len; i++) {
    const Source *source = library->sources->pdata[i];
    g_autofree char *name = g_build_filename("/", folder, source->name, NULL);
    g_autofree char *ending = g_canonicalize_filename(name, "/");
    if (!g_str_has_suffix(path, ending)) continue;
    finding->file = source->name;
    finding->line = line;
    return TRUE;
  }
  return FALSE;
}

/* A finding at the event's innermost frame in the user's code. addr2line comes with the linker; if
 * it fails, the finding has no line. */
static Finding locate(const KernelLibrary *library, const Event *event, Verdict verdict) {
  Finding finding = {.verdict = verdict, .thread = event->thread};
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add_many(builder, "addr2line", "-i", "-e", library->path, "0", NULL);
  for (guint i = 0; i < event->depth; i++) {
    g_autofree char *address = g_strdup_printf("%" G_GINT64_MODIFIER "x", event->stack[i]);
    g_strv_builder_add(builder, address);
  }
  g_auto(GStrv) argv = g_strv_builder_end(builder);
  g_autoptr(Exit) exit = process_run(
      &(Command){.argv = (const char **)argv, .timeout = SYMBOLIZE_SECONDS}, NULL, NULL);
  g_auto(GStrv) lines = g_strsplit(exit ? exit->output : "", "\n", -1);
  for (char **line = lines; *line && !read_place(library, *line, &finding); line++) continue;
  return finding;
}

/* Finds the first element that differs between the runs, other than one that still holds its fill
 * pattern because nothing wrote to it. */
static gboolean find_difference(const Allocation *allocation, GBytes *first, GBytes *second,
                                gsize *element) {
  if (g_bytes_equal(first, second)) return FALSE;
  gsize size, element_size = MAX(allocation->element->size, 1);
  g_autofree guint8 *mask = type_value_mask(allocation->element);
  const guint8 *a = g_bytes_get_data(first, &size), *b = g_bytes_get_data(second, NULL);
  for (gsize i = 0; i < size; i++) {
    guint8 differing = (a[i] ^ b[i]) & mask[i % element_size];
    if (!differing || (allocation->unset && !((a[i] ^ BUFFER_FILLS[0]) & differing))) continue;
    *element = i / element_size;
    return TRUE;
  }
  return FALSE;
}

/* The place that is most likely to blame for a difference between the runs. */
static Finding locate_unset(const ServerRuns *runs, const KernelLibrary *library,
                            const Event *symptom) {
  const Event *event = report_find(&runs->reports[1], EVENT_UNSET_LOAD);
  if (!event) event = symptom;
  if (!event) event = report_find(&runs->reports[1], EVENT_UNSET_VARIABLE);
  return locate(library, event ? event : &(Event){.thread = LAUNCH_NO_THREAD},
                VERDICT_UNINITIALIZED);
}

static void compare_memory(Outcome *outcome, const ServerRuns *runs, const Launch *launch,
                           const KernelLibrary *library) {
  for (guint i = 0; i < launch->allocations->len; i++) {
    const Allocation *allocation = &g_array_index(launch->allocations, Allocation, i);
    gsize element;
    if (!find_difference(allocation, runs->memory[0]->pdata[i], runs->memory[1]->pdata[i],
                         &element))
      continue;
    outcome_add(outcome, locate_unset(runs, library, NULL),
                "reads a value that was never set, and %s[%" G_GSIZE_FORMAT "] depends on it",
                allocation->name, element);
    return;
  }
}

/* Whether an event of one run is caused by its fill pattern: the other run did not have it, though
 * it ran to its end or read an unset value. */
static gboolean depends_on_fill(const ServerRuns *runs, guint run, const Event *event) {
  if (runs->count < RUN_COUNT || event->kind == EVENT_UNSET_USE) return FALSE;
  const RunReport *other = &runs->reports[1 - run], *second = &runs->reports[1];
  const Event *twin = report_find(other, event->kind);
  if (report_find(second, EVENT_UNSET_USE) || report_find(second, EVENT_UNSET_LOAD))
    return !twin || !g_str_equal(twin->message, event->message);
  /* A hang in only one run does not count: that run may just have been a little slower. */
  return !twin && other->finished && event->kind != EVENT_HANG;
}

static void add_event(Outcome *outcome, const ServerRuns *runs, guint run, const Event *event,
                      const KernelLibrary *library) {
  Verdict verdict = event_verdict(event->kind);
  if (event->kind == EVENT_UNSUPPORTED && !outcome->unsupported)
    outcome->unsupported = g_strdup(event->message);
  if (!verdict_is_finding(verdict)) return;
  if (!depends_on_fill(runs, run, event)) {
    if (!outcome_find(outcome, verdict))
      outcome_add(outcome, locate(library, event, verdict), "%s", event->message);
  } else if (!report_find(&runs->reports[1], EVENT_UNSET_USE)) {
    outcome_add(outcome, locate_unset(runs, library, event),
                "reads a value that was never set, and for some such values %s", event->message);
  }
}

Outcome *findings_from_runs(const ServerRuns *runs, const Launch *launch,
                            const KernelLibrary *library) {
  Outcome *outcome = outcome_new();
  for (guint run = 0; run < runs->count; run++)
    for (guint i = 0; i < runs->reports[run].count; i++)
      add_event(outcome, runs, run, &runs->reports[run].events[i], library);
  if (runs->memory[0] && runs->memory[1] && !outcome_find(outcome, VERDICT_UNINITIALIZED))
    compare_memory(outcome, runs, launch, library);

  outcome->reads_unset =
      runs->count == RUN_COUNT && report_find(&runs->reports[1], EVENT_UNSET_LOAD);

  gboolean all_finished = runs->memory[0] && runs->memory[runs->count - 1];
  if (!all_finished && !outcome->findings->len && !outcome->unsupported)
    outcome->unsupported = g_strdup("its run on the host ended early");
  if (runs->memory[0] && !outcome->unsupported) outcome->memory = g_ptr_array_ref(runs->memory[0]);
  printed_append(&outcome->printed, g_bytes_get_data(runs->printed, NULL),
                 g_bytes_get_size(runs->printed));
  return outcome;
}

/* An element of an out() buffer was written if one of its bytes is the same under both fills. */
static gboolean has_equal_byte(const ServerRuns *runs, guint allocation, gsize start, gsize size) {
  const guint8 *a = g_bytes_get_data(runs->memory[0]->pdata[allocation], NULL),
               *b = g_bytes_get_data(runs->memory[1]->pdata[allocation], NULL);
  for (gsize i = start; i < start + size; i++)
    if (a[i] == b[i]) return TRUE;
  return FALSE;
}

GPtrArray *findings_written_elements(const ServerRuns *runs, const Launch *launch) {
  GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  for (guint i = 0; i < launch->allocations->len; i++) {
    const Allocation *allocation = launch_allocation(launch, i);
    gsize size = allocation->element->size;
    /* The server does not see the stores of library functions. */
    gboolean stored = (i < 64 && runs->reports[0].stored_to >> i & 1) ||
                      !g_bytes_equal(allocation->data.bytes, runs->memory[0]->pdata[i]);
    GArray *writers = g_array_new(FALSE, FALSE, sizeof(guint64));
    g_array_set_size(writers, allocation_count(allocation));
    for (guint j = 0; j < writers->len; j++) {
      gboolean written = allocation->unset ? has_equal_byte(runs, i, j * size, size) : stored;
      g_array_index(writers, guint64, j) = written ? 0 : LAUNCH_NO_THREAD;
    }
    g_ptr_array_add(all, writers);
  }
  return all;
}
