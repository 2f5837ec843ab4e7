#include "oracle/builtin/culprit.h"

#include "grammar/splice.h"
#include "oracle/reference/mutants.h"
#include "oracle/reference/ranking.h"
#include "oracle/reference/shape.h"

/* Limits on the search for a cure, which keep it to a few seconds. None is a time, so the outcome
 * is the same on every machine. */
enum { MUTATED_LINES = 8, MOST_MUTANTS = 100, MUTANT_STEPS = 200000000, MUTANT_BYTES = 1 << 20 };

static Slicing slicing_of(Evaluation *evaluation, const Comparison *comparison) {
  return (Slicing){evaluation->test_case, evaluation_unoptimized(evaluation), comparison,
                   evaluation_steps(evaluation, evaluation->toolchain->emulator),
                   evaluation->cancellable};
}

static gboolean is_cure(Evaluation *evaluation, const Comparison *comparison, RankedLine line,
                        const Tokens *tokens, const char *mutant) {
  guint first, end;
  shape_line_tokens(tokens, line.line, &first, &end);
  g_autoptr(GPtrArray) sources = source_array_new();
  for (guint i = 0; i < evaluation->test_case->sources->len; i++) {
    Source *source = case_text(evaluation->test_case, i);
    g_auto(Splicer) splicer = splicer_start(source);
    if (i == line.file) splicer_replace(&splicer, tokens_range(tokens, first, end - 1), mutant);
    g_ptr_array_add(sources, splicer_finish(&splicer));
  }
  g_autoptr(Outcome) outcome = evaluation_with_sources(evaluation, sources);
  return outcome->memory && !outcome->findings->len && comparison_accepts(comparison, outcome);
}

static guint64 affordable_mutants(Evaluation *evaluation, guint64 steps) {
  guint64 bytes = 1;
  for (guint i = 0; i < evaluation->test_case->sources->len; i++)
    bytes += case_text(evaluation->test_case, i)->length;
  if (evaluation->toolchain->emulator->nvcc) return 0;
  return MIN(MIN(MUTANT_STEPS / steps, MUTANT_BYTES / bytes), MOST_MUTANTS);
}

/* Returns the first mutant that makes all values right, and moves its line to the front; or NULL.
 * Lines take turns, and a simple change of a later line comes before a far-fetched one of an
 * earlier line. */
static char *find_cure(Evaluation *evaluation, const Slicing *slicing, GArray *lines) {
  g_autoptr(GPtrArray) tokens = tokens_array_new(evaluation->test_case->sources);
  guint64 left = affordable_mutants(evaluation, slicing->steps);
  guint count = MIN(lines->len, MUTATED_LINES);
  for (guint turn = 0; turn < count + 2 * MUTATION_KINDS; turn++)
    for (MutationKind kind = 0; kind < MUTATION_KINDS; kind++) {
      guint index = turn - 2 * kind;
      if (index >= count) continue;
      RankedLine line = g_array_index(lines, RankedLine, index);
      g_autoptr(GPtrArray) mutants = mutants_of_line(tokens->pdata[line.file], line.line, kind);
      for (guint i = 0; i < mutants->len && left; i++, left--) {
        if (!is_cure(evaluation, slicing->comparison, line, tokens->pdata[line.file],
                     mutants->pdata[i]))
          continue;
        g_array_prepend_val(g_array_remove_index(lines, index), line);
        return g_strdup(mutants->pdata[i]);
      }
    }
  return NULL;
}

static gboolean has_line(const GArray *lines, guint file, guint first, guint last) {
  for (guint i = 0; i < lines->len; i++) {
    const RankedLine *line = &g_array_index(lines, RankedLine, i);
    if (line->file == file && line->line >= first && line->line <= last) return TRUE;
  }
  return FALSE;
}

void culprit_locate(Evaluation *evaluation, const Comparison *comparison, NumberPlace wrong,
                    Judgement *judgement) {
  Discrepancy *discrepancy = &judgement->discrepancy;
  Slicing slicing = slicing_of(evaluation, comparison);
  g_autoptr(GArray) lines = ranking_new(&slicing, wrong, discrepancy);
  if (!lines->len) {
    if (discrepancy->pins[0].written)
      judgement_remark(judgement, "No line is named, since a block of this launch is too large to "
                                  "slice. A smaller launch will have one.");
    return;
  }
  discrepancy->cure = find_cure(evaluation, &slicing, lines);
  discrepancy->line_count = MIN(lines->len, MOST_RANKED_LINES);
  memcpy(discrepancy->lines, lines->data, discrepancy->line_count * sizeof(RankedLine));
  RankedLine first = discrepancy->lines[0];
  Source *source = case_text(evaluation->test_case, first.file);
  judgement->file = g_strdup(source->name);
  judgement->line = first.line;
  discrepancy->culprit = shape_of_line(source, first.line);
  g_autoptr(GArray) feeding = ranking_lines_of_pins(&slicing, wrong, discrepancy);
  discrepancy->culprit_feeds_pins =
      feeding && has_line(feeding, first.file, first.line, first.line);
}

/* Returns the first place that has the culprit's shape, on one of `feeding` unless that is NULL.
 * Its line is 0 if there is none. */
static RankedLine find_culprit(const Case *test_case, const char *shape, const GArray *feeding) {
  for (guint file = 0; file < test_case->sources->len; file++) {
    Source *source = case_text(test_case, file);
    g_autoptr(GArray) found = shape_find(source, shape);
    for (guint i = 0; i < found->len; i++) {
      Range range = g_array_index(found, Range, i);
      guint line = source_line(source, range.start);
      if (!feeding || has_line(feeding, file, line, source_line(source, range.end)))
        return (RankedLine){.file = file, .line = line};
    }
  }
  return (RankedLine){0};
}

gboolean culprit_follow(Evaluation *evaluation, const Comparison *comparison, NumberPlace wrong,
                        Judgement *judgement) {
  const Discrepancy *discrepancy = &judgement->discrepancy;
  if (!discrepancy->culprit) return TRUE;
  Slicing slicing = slicing_of(evaluation, comparison);
  g_autoptr(GArray) feeding =
      discrepancy->culprit_feeds_pins ? ranking_lines_of_pins(&slicing, wrong, discrepancy) : NULL;
  RankedLine found = find_culprit(evaluation->test_case, discrepancy->culprit, feeding);
  if (!found.line) return FALSE;
  judgement->file = g_strdup(case_text(evaluation->test_case, found.file)->name);
  judgement->line = found.line;
  return TRUE;
}

gboolean culprit_is_in(const Case *test_case, const Discrepancy *discrepancy) {
  return !discrepancy->culprit || find_culprit(test_case, discrepancy->culprit, NULL).line;
}
