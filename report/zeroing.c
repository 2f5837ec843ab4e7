/* A round gives a filler to all numbers that have none, and bisects where that fails. The first
 * rounds ask only the preview, and the oracle confirms their result with one test. The last ask the
 * oracle, about what is left. */
#include "report/zeroing.h"

#include "report/data_preview.h"
#include "report/user_data.h"

/* The time for one round with the preview, and for those with the oracle together. */
enum { PREVIEW_SECONDS = 3, ORACLE_SECONDS = 30 };

/* Up to so many numbers are not tried as ones; nor at all, in the text of a finished result, which
 * the search has tried already. */
enum { FEW_NUMBERS = 8 };

typedef enum { ASK_PREVIEW, ASK_PREVIEW_EXACTLY, ASK_ORACLE } Question;

typedef struct {
  InterestingCase *best;
  const ReportRequest *request;
  UserData *data;
  DataPreview *preview;
  gint64 deadline;
  gboolean timed_out; /* the last round did */
  GError *error;
} Zeroing;

/* Given values say what is right only for the given data, so a difference from the user's reference
 * must stay the very same. */
static gboolean keeps_difference(const Judgement *judgement, const Judgement *goal) {
  const Difference *ours = judgement->difference, *theirs = goal->difference;
  return goal->verdict != VERDICT_DIFFERS ||
         (ours->allocation == theirs->allocation && ours->index == theirs->index &&
          g_str_equal(ours->expected, theirs->expected) &&
          g_str_equal(ours->actual, theirs->actual));
}

/* Asks about the case with the present fillers. If the oracle accepts it, it becomes the best. */
static gboolean still_fails(Zeroing *self, Question question) {
  g_autoptr(Case) filled = user_data_fill(self->data);
  if (question != ASK_ORACLE)
    return data_preview_is_alike(self->preview, filled, question == ASK_PREVIEW_EXACTLY);
  Oracle *oracle = &self->request->retrying->oracle;
  g_autoptr(Judgement) judgement = NULL;
  if (self->error ||
      !oracle->test(oracle, filled, self->best->judgement, &(Answer){0}, &judgement,
                    self->request->cancellable, &self->error) ||
      !judgement || !keeps_difference(judgement, self->best->judgement))
    return FALSE;
  interesting_case_clear(self->best);
  *self->best = (InterestingCase){case_ref(filled), judgement_ref(judgement), measure_case(filled)};
  return TRUE;
}

/* The numbers that may get a filler. The preview cannot see a change in the code. */
static GPtrArray *list_unfilled(const Zeroing *self, Filler filler, Question question) {
  GPtrArray *numbers = g_ptr_array_new();
  for (guint i = 0; i < self->data->numbers->len; i++) {
    Datum *datum = user_data_at(self->data, i);
    if (!datum->filler && !(filler == FILLER_ONE && datum->is_one) &&
        (question == ASK_ORACLE || datum->place != DATUM_IN_CODE))
      g_ptr_array_add(numbers, datum);
  }
  return numbers;
}

static void fill(GPtrArray *numbers, Range part, Filler filler) {
  for (guint i = part.start; i < part.end; i++) ((Datum *)numbers->pdata[i])->filler = filler;
}

/* The large parts come first, so that little is left if the time runs out. Returns whether any
 * number got the filler. */
static gboolean bisect(Zeroing *self, GPtrArray *numbers, Filler filler, Question question) {
  g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(Range));
  if (numbers->len) g_array_append_vals(parts, &(Range){0, numbers->len}, 1);
  gboolean any = FALSE;
  for (guint next = 0; next < parts->len; next++) {
    self->timed_out = g_get_monotonic_time() > self->deadline;
    if (self->timed_out || self->error || g_cancellable_is_cancelled(self->request->cancellable))
      break;
    Range part = g_array_index(parts, Range, next);
    guint middle = (part.start + part.end) / 2;
    fill(numbers, part, filler);
    if (still_fails(self, question)) {
      any = TRUE;
      continue;
    }
    fill(numbers, part, FILLER_NONE);
    if (middle > part.start)
      g_array_append_vals(parts, (Range[]){{part.start, middle}, {middle, part.end}}, 2);
  }
  return any;
}

/* Returns FALSE if the oracle did not confirm the preview. */
static gboolean run_round(Zeroing *self, Filler filler, Question question) {
  g_autoptr(GPtrArray) numbers = list_unfilled(self, filler, question);
  if (filler == FILLER_ONE && numbers->len <= FEW_NUMBERS) return TRUE;
  if (question != ASK_ORACLE)
    self->deadline = g_get_monotonic_time() + PREVIEW_SECONDS * G_TIME_SPAN_SECOND;
  if (!bisect(self, numbers, filler, question) || question == ASK_ORACLE ||
      still_fails(self, ASK_ORACLE))
    return TRUE;
  fill(numbers, (Range){0, numbers->len}, FILLER_NONE);
  return FALSE;
}

static void run_rounds(Zeroing *self, Evaluation *evaluation) {
  g_autoptr(DataPreview) preview = self->preview = data_preview_new(evaluation);
  Question question =
      preview && data_preview_sees_difference(preview) ? ASK_PREVIEW : ASK_PREVIEW_EXACTLY;
  if (preview && !run_round(self, FILLER_ZERO, question) && question == ASK_PREVIEW)
    run_round(self, FILLER_ZERO, question = ASK_PREVIEW_EXACTLY);
  if (preview) run_round(self, FILLER_ONE, question);
  self->deadline = g_get_monotonic_time() + ORACLE_SECONDS * G_TIME_SPAN_SECOND;
  self->timed_out = FALSE;
  run_round(self, FILLER_ZERO, ASK_ORACLE);
  run_round(self, FILLER_ONE, ASK_ORACLE);
}

static guint count_left(const UserData *data, gboolean in_files) {
  guint count = 0;
  for (guint i = 0; i < data->numbers->len; i++) {
    const Datum *datum = user_data_at(data, i);
    count += !datum->filler && (datum->place == DATUM_IN_FILE) == in_files;
  }
  return count;
}

gboolean zeroing_run(InterestingCase *interesting, const ReportRequest *request, json_t *values,
                     GError **error) {
  g_auto(InterestingCase) given = interesting_case_copy(interesting);
  g_autoptr(Evaluation) evaluation =
      evaluation_new(request->toolchain, given.test_case, given.judgement, request->cancellable);
  evaluation->is_candidate = TRUE;
  if (!evaluation->launch) return evaluation_succeeded(evaluation, error);
  g_autoptr(UserData) data = user_data_new(evaluation);
  Zeroing self = {interesting, request, .data = data};
  guint few = request->record->checkpoint.stats.finished ? FEW_NUMBERS : 0;
  if (count_left(data, TRUE) || count_left(data, FALSE) > few) run_rounds(&self, evaluation);
  guint in_text = count_left(data, FALSE);
  if (self.error && !g_cancellable_is_cancelled(request->cancellable))
    return g_propagate_error(error, self.error), FALSE;
  g_clear_error(&self.error);
  if (in_text > few && g_cancellable_set_error_if_cancelled(request->cancellable, error))
    return FALSE;
  if (!data->numbers->len && !g_hash_table_size(given.test_case->data)) return TRUE;
  json_t *counts = json_object();
  json_object_set_new(values, "data", counts);
  values_set_format(counts, "in_text", "%u", in_text);
  values_set_format(counts, "in_all", "%u", in_text + count_left(data, TRUE));
  values_set_number(counts, "zeroed", interesting->test_case != given.test_case);
  values_set_number(counts, "timed_out", self.timed_out);
  return TRUE;
}
