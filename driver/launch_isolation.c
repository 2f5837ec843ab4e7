#include "driver/launch_isolation.h"

#include "capture/cross_check.h"
#include "capture/demangle.h"
#include "capture/extract/extract.h"
#include "capture/launch_printer.h"
#include "grammar/provenance.h"
#include "oracle/sides/cpu/includes.h"
#include "reducer/edit/keep.h"
#include "reducer/store/store.h"

Isolator isolator_start(Task *task) {
  return (Isolator){task, g_strdupv((char **)task->settings.flags), FALSE, FALSE};
}

static void set_language(const Isolator *self, gboolean for_extracted) {
  Task *task = self->task;
  g_strfreev((char **)task->settings.flags);
  task->settings.flags = (const char **)g_strdupv(for_extracted ? (char *[]){NULL} : self->flags);
  task->settings.input = for_extracted ? NULL : task->input->test_case->sources;
}

void isolator_clear(Isolator *self) {
  if (self->is_extracted && !self->stands) set_language(self, FALSE);
  g_strfreev(self->flags);
}

/* The toolchain has precompiled the input's headers, and the result would name their folders. */
static gboolean set_up_oracle(Isolator *self, gboolean for_extracted, GError **error) {
  if (self->is_extracted == for_extracted) return TRUE;
  self->is_extracted = for_extracted;
  Task *task = self->task;
  g_clear_pointer(&task->oracle, oracle_free);
  g_clear_pointer(&task->toolchain, toolchain_free);
  set_language(self, for_extracted);
  return task_set_up_oracle(task, FALSE, error);
}

static gboolean refuse(Task *task, const char *reason) {
  Judgement *judgement = judgement_new(VERDICT_INVALID);
  judgement->message = g_strdup(reason);
  g_clear_pointer(&task->judgement, judgement_unref);
  task->judgement = judgement;
  return TRUE;
}

static gboolean judge_recorded(Task *task, const RecordedLaunch *recorded, GPtrArray *sources,
                               GError **error) {
  g_autoptr(GError) failure = NULL;
  Case *subject = launch_printer_make_case(recorded, task->toolchain->parser, sources, &failure);
  if (!subject) return refuse(task, failure->message);
  case_unref(task->test_case);
  task->test_case = subject;
  return task_examine_subject(task, error);
}

/* The guards are slow on a large grid, and most miscompiles show in its first block. Any other
 * verdict on that block says nothing, since the kernel may need its whole grid. */
static gboolean judge_launch(Task *task, const RecordedLaunch *recorded, GPtrArray *sources,
                             GError **error) {
  RecordedLaunch corner = *recorded;
  corner.grid[0] = corner.grid[1] = corner.grid[2] = 1;
  if (memcmp(corner.grid, recorded->grid, sizeof recorded->grid) != 0) {
    if (!judge_recorded(task, &corner, sources, error)) return FALSE;
    if (task->judgement->verdict == VERDICT_WRONG_RESULT ||
        (task->judgement->verdict == VERDICT_MISMATCH && task->judgement->stage)) {
      judgement_remark(task->judgement, "This is the launch's first block, run alone.");
      return TRUE;
    }
  }
  return judge_recorded(task, recorded, sources, error);
}

/* Neither a cut nor the text of a launch is always exact, and the user must not get the blame. */
static void cross_check(Task *task, const SuspectLaunch *suspect) {
  Verdict verdict = task->judgement->verdict;
  if (!verdict_is_finding(verdict) ||
      cross_check_finding(suspect->recorded, suspect->file, verdict, task->cancellable))
    return;
  g_autoptr(Evaluation) evaluation =
      evaluation_new(task->toolchain, task->test_case, NULL, task->cancellable);
  if (!cross_check_stores(suspect->recorded, suspect->file, evaluation))
    refuse(task, "on its own it computes something else");
}

/* The input's name for a file, or else its path. */
static const char *shown_name(const Task *task, const char *path) {
  gsize length = strlen(task->input->folder);
  return g_str_has_prefix(path, task->input->folder) && path[length] == '/' ? path + length + 1
                                                                            : path;
}

static void region_clear(gpointer data) { g_free(((RecordedMemory *)data)->symbol); }

/* The take's regions, with the cut's names for its variables. */
static GArray *rename_regions(const RecordedLaunch *recorded, const Rebuilt *file,
                              const ExtractedKernel *extracted) {
  GArray *regions = g_array_new(FALSE, FALSE, sizeof(RecordedMemory));
  g_array_set_clear_func(regions, region_clear);
  for (guint i = 0; i < recorded->allocations->len; i++) {
    RecordedMemory region = g_array_index(recorded->allocations, RecordedMemory, i);
    g_autofree char *symbol = rebuilt_symbol(file, region.symbol ? region.symbol : "");
    region.symbol = g_strdup(g_hash_table_lookup(extracted->variables, symbol));
    g_array_append_val(regions, region);
  }
  return regions;
}

/* A launch, and the cut of its kernel. */
typedef struct {
  Task *task;
  const SuspectLaunch *suspect;
  const ExtractedKernel *extracted;
  GArray *lines;          /* of Provenance */
  RecordedLaunch renamed; /* with the cut's names */
} Extract;

static Provenance provenance_of(const Extract *self, guint line) {
  if (!line || line > self->lines->len) return (Provenance){"", 0};
  return g_array_index(self->lines, Provenance, line - 1);
}

static void note_written(const Extract *self) {
  Task *task = self->task;
  Provenance place = provenance_of(self, task->judgement->line);
  Provenance other = provenance_of(self, task->judgement->other_line);
  g_autofree char *text = NULL;
  g_file_get_contents(place.file, &text, NULL, NULL);
  task->written.source = source_new(shown_name(task, place.file), text ? text : "", -1);
  task->written.line = place.line;
  task->written.other_line = g_str_equal(place.file, other.file) ? other.line : 0;
  if (other.line && !task->written.other_line)
    judgement_remark(task->judgement, "The other place is %s:%u.", shown_name(task, other.file),
                     other.line);
}

static gboolean judge_source(const Extract *self, Source *source, GError **error) {
  g_autoptr(GPtrArray) sources = source_array_new();
  g_ptr_array_add(sources, source_ref(source));
  return judge_launch(self->task, &self->renamed, sources, error);
}

/* With the whole launch, whatever part of it was judged. */
static gboolean stores_as_program(const Extract *self, Source *source) {
  const Task *task = self->task;
  g_autoptr(GPtrArray) sources = source_array_new();
  g_ptr_array_add(sources, source_ref(source));
  g_autoptr(Case) subject =
      launch_printer_make_case(&self->renamed, task->toolchain->parser, sources, NULL);
  g_autoptr(Evaluation) evaluation =
      subject ? evaluation_new(task->toolchain, subject, NULL, task->cancellable) : NULL;
  return evaluation && cross_check_stores(self->suspect->recorded, self->suspect->file, evaluation);
}

static gboolean is_in_library(const Extract *self, guint line) {
  const Case *input = self->task->input->test_case;
  const char *name = shown_name(self->task, provenance_of(self, line).file);
  return line && !g_str_equal(case_text(input, case_find(input, name))->name, name);
}

/* The source without one of the finding's statements, if that is a library's and makes no
 * difference to the results; or NULL. Each statement of a cut has a line of its own. */
static Source *without_idle_fault(const Extract *self, const Source *source, guint *line) {
  const Judgement *judgement = self->task->judgement;
  guint lines[] = {judgement->line, judgement->other_line};
  for (guint i = 0; i < G_N_ELEMENTS(lines); i++) {
    if (!is_in_library(self, *line = lines[i])) continue;
    Range range = source_line_range(source, *line);
    g_autofree char *text =
        g_strdup_printf("%.*s;%s", (int)range.start, source->text, source->text + range.end);
    g_autoptr(Source) mended = source_new(source->name, text, -1);
    if (stores_as_program(self, mended)) return g_steal_pointer(&mended);
  }
  return NULL;
}

enum { MOST_IDLE_FAULTS = 4 };

/* Libraries have faults that do no harm, such as a race for a value that nobody uses. One must not
 * take the blame for a wrong result, nor may the search be told to ignore its kind, or it would
 * make faults of its own. So its statement goes. The task keeps its finding unless the rest is
 * clean; and also if the device, which gave a wrong result, no longer does. */
static gboolean drop_idle_faults(const Extract *self, GError **error) {
  Task *task = self->task;
  g_autoptr(Judgement) first = judgement_ref(task->judgement);
  g_autoptr(Case) subject = case_ref(task->test_case);
  g_autoptr(Source) source = source_ref(self->extracted->source);
  g_autoptr(GString) places = g_string_new(NULL);
  for (guint i = 0, line; i < MOST_IDLE_FAULTS && verdict_is_finding(task->judgement->verdict);
       i++) {
    Source *mended = without_idle_fault(self, source, &line);
    if (!mended) break;
    source_unref(source);
    Provenance place = provenance_of(self, line);
    g_string_append_printf(places, "%s%s at %s:%u", i ? ", " : "",
                           verdict_name(task->judgement->verdict), place.file, place.line);
    if (!judge_source(self, source = mended, error)) return FALSE;
  }
  Verdict verdict = task->judgement->verdict;
  if (verdict > VERDICT_ROUNDING ||
      (verdict >= VERDICT_AGREE && (self->suspect->was_counted || !task->toolchain->device))) {
    g_printerr("Passing over a fault of a library that changes no result: %s\n", places->str);
    return TRUE;
  }
  judgement_unref(task->judgement);
  case_unref(task->test_case);
  task->judgement = g_steal_pointer(&first);
  task->test_case = g_steal_pointer(&subject);
  return TRUE;
}

static gboolean judge_extracted(Isolator *isolator, const SuspectLaunch *suspect, GError **error) {
  Task *task = isolator->task;
  const RecordedLaunch *recorded = suspect->recorded;
  const Rebuilt *file = suspect->file;
  g_autoptr(GError) failure = NULL;
  g_autofree char *symbol = rebuilt_symbol(file, recorded->kernel);
  g_autoptr(ExtractedKernel) extracted =
      extracted_kernel_new(file->listing, symbol, shown_name(task, file->path), &failure);
  if (!extracted) return refuse(task, failure->message);
  g_autoptr(GArray) regions = rename_regions(recorded, file, extracted);
  g_autoptr(GStringChunk) names = g_string_chunk_new(4096);
  g_autoptr(GArray) lines = provenance_read(extracted->source, names);
  Extract self = {task, suspect, extracted, lines, *recorded};
  self.renamed.kernel = extracted->kernel;
  self.renamed.allocations = regions;
  if (!set_up_oracle(isolator, TRUE, error) || !judge_source(&self, extracted->source, error) ||
      (verdict_is_finding(task->judgement->verdict) && !drop_idle_faults(&self, error)))
    return FALSE;
  cross_check(task, suspect);
  if (verdict_is_finding(task->judgement->verdict)) note_written(&self);
  if (task->judgement->verdict != VERDICT_INVALID)
    judgement_remark(task->judgement, "The kernel was cut out of %s, with all that it uses.",
                     extracted->source->name);
  return TRUE;
}

static gboolean judge_written(Isolator *self, const SuspectLaunch *suspect, GError **error) {
  Task *task = self->task;
  if (!set_up_oracle(self, FALSE, error) ||
      !judge_launch(task, suspect->recorded, task->input->test_case->sources, error))
    return FALSE;
  cross_check(task, suspect);
  return TRUE;
}

/* The name of a lambda's type cannot be written. */
static gboolean can_be_written(const Task *task, const char *name, const Rebuilt *file) {
  return g_str_equal(shown_name(task, file->path), case_text(task->input->test_case, 0)->name) &&
         !g_str_has_prefix(name, "_Z") && !strchr(name, '{');
}

/* The same command carries on with what it began. Only a cut opens with a provenance. */
static gboolean resumes_written(const Task *task) {
  g_autofree char *folder = options_result_folder(task->options);
  g_auto(RunRecord) record = {0};
  return task->options->mode != MODE_CHECK && store_read(folder, &record, NULL) &&
         !g_str_has_prefix(case_text(record.config.input, 0)->text, PROVENANCE_OPENING);
}

static gboolean must_stay_written(const Task *task) {
  const GPtrArray *sources = task->input->test_case->sources;
  for (guint i = 0; i < sources->len; i++) {
    g_autoptr(GArray) kept = keep_regions(sources->pdata[i]);
    if (kept->len) return TRUE;
  }
  return resumes_written(task);
}

static gboolean may_have_library(const Isolator *self) {
  for (char **flag = self->flags; *flag; flag++)
    if (g_str_has_prefix(*flag, "-I")) return TRUE;
  return includes_device_library(self->task->input->test_case->sources) != NULL;
}

/* Without a GPU, a cut that agrees most likely has a fault of ptxas, which no other text shows. And
 * a fault of the user's is best shown in the user's own words. */
static gboolean is_settled(const Isolator *self) {
  Verdict verdict = self->task->judgement->verdict;
  if (verdict == VERDICT_AGREE) return self->is_extracted && !self->task->toolchain->device;
  if (verdict_is_finding(verdict)) return !self->is_extracted || may_have_library(self);
  return verdict != VERDICT_INVALID;
}

static gboolean judge_as(Isolator *self, gboolean extracted, const SuspectLaunch *suspect,
                         GError **error) {
  g_clear_pointer(&self->task->written.source, source_unref);
  return (extracted ? judge_extracted : judge_written)(self, suspect, error);
}

gboolean isolator_judge(Isolator *self, const SuspectLaunch *suspect, GError **error) {
  Task *task = self->task;
  g_autofree char *name = demangle_name(suspect->recorded->kernel);
  if (!can_be_written(task, name, suspect->file)) return judge_as(self, TRUE, suspect, error);
  /* Templates tend to keep host code and standard headers alive, and with them the slow nvcc. */
  gboolean extracted = (strchr(name, '<') || may_have_library(self)) && !must_stay_written(task);
  if (!judge_as(self, extracted, suspect, error)) return FALSE;
  if (is_settled(self)) return TRUE;
  g_autoptr(Judgement) first = judgement_ref(task->judgement);
  if (!judge_as(self, !extracted, suspect, error)) return FALSE;
  if (judgement_is_failure(first) && !verdict_is_finding(task->judgement->verdict))
    return judge_as(self, extracted, suspect, error);
  if (task->judgement->verdict != VERDICT_INVALID) return TRUE;
  judgement_unref(task->judgement);
  task->judgement = g_steal_pointer(&first);
  return TRUE;
}
