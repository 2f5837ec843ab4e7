#include "report/discrepancy_values.h"

#include "oracle/builtin/judge.h"
#include "oracle/reference/pattern.h"

/* The side of a cell in the picture, in pixels. Few cells are drawn larger. */
enum { CELL_PIXELS = 10, LARGE_CELL_PIXELS = 24, FEW_CELLS = 24 };

static const char *cell_class(char cell) {
  return cell == CELL_WRONG ? "wrong" : cell == CELL_MIXED ? "mixed" : "right";
}

/* Each run of equal cells in a row is one rectangle. */
static void describe_picture(const Discrepancy *discrepancy, json_t *values) {
  const char *cells = discrepancy->picture;
  guint columns = discrepancy->columns, count = strlen(cells), rows = count / columns;
  for (guint first = 0, end = 0; first < count; first = end) {
    do end++;
    while (end % columns && cells[end] == cells[first]);
    if (cells[first] == CELL_SKIPPED) continue;
    json_t *run = values_add_item(values, "runs");
    values_set_format(run, "x", "%u", first % columns);
    values_set_format(run, "y", "%u", first / columns);
    values_set_number(run, "length", end - first);
    values_set_text(run, "class", cell_class(cells[first]));
  }
  guint pixels = MAX(columns, rows) <= FEW_CELLS ? LARGE_CELL_PIXELS : CELL_PIXELS;
  values_set_number(values, "columns", columns);
  values_set_number(values, "row_count", rows);
  values_set_number(values, "pixels", (gint64)columns * pixels);
  values_set_number(values, "has_mixed", strchr(cells, CELL_MIXED) != NULL);
  guint64 per_cell = discrepancy->cell_width * discrepancy->cell_height;
  if (discrepancy->width)
    values_take_text(values, "width", pattern_format_count(discrepancy->width));
  else
    values_take_text(values, "wrapped", pattern_format_count(columns * per_cell));
  if (per_cell > 1) values_take_text(values, "per_cell", pattern_format_count(per_cell));
}

/* `shipped` is the only code that may be shown, or NULL for all. */
static void describe_lines(const Case *input, const Discrepancy *discrepancy, const Source *shipped,
                           json_t *values) {
  for (const RankedLine *line = discrepancy->lines;
       line < discrepancy->lines + discrepancy->line_count; line++) {
    const Source *source = case_text(input, line->file);
    g_autofree char *text = g_strstrip(source_slice(source, source_line_range(source, line->line)));
    if (shipped && !strstr(shipped->text, text)) continue;
    json_t *item = values_add_item(values, "ranked");
    values_set_number(values, "has_ranked", TRUE);
    values_set_text(item, "text", text);
    values_take_text(item, "wrong", pattern_format_count(line->wrong));
    values_take_text(item, "right", pattern_format_count(line->right));
    if (line == discrepancy->lines) values_set_text(values, "cure", discrepancy->cure);
    if (shipped) continue;
    values_set_format(item, "place", "%s:%u", source->name, line->line);
    values_set_format(item, "target", "%u-%u", line->file, line->line);
  }
}

static json_t *add_object(json_t *values, const Judgement *judgement) {
  json_t *object = json_object();
  json_object_set_new(values, "discrepancy", object);
  values_set_text(object, "pattern", judgement->discrepancy.pattern);
  return object;
}

void discrepancy_values_add(const ReportContext *context, json_t *sent, json_t *private) {
  const ReportRequest *request = context->request;
  if (context->judgement->verdict != VERDICT_DIFFERS) return;
  const Case *input = request->record->config.input;
  g_autoptr(Evaluation) evaluation =
      evaluation_new(request->toolchain, input, NULL, request->cancellable);
  g_autoptr(Judgement) judgement = judge_fully(evaluation);
  if (!evaluation_succeeded(evaluation, NULL) || judgement->verdict != VERDICT_DIFFERS) return;
  const Discrepancy *discrepancy = &judgement->discrepancy;
  json_t *own = add_object(private, judgement);
  values_set_text(own, "buffer", judgement->difference->buffer);
  describe_picture(discrepancy, own);
  describe_lines(input, discrepancy, NULL, own);
  /* The pattern may name a member, and the cure a variable, by the user's own name. */
  if (request->anonymize && *judgement->difference->member) return;
  if (request->anonymize) g_clear_pointer(&judgement->discrepancy.cure, g_free);
  describe_lines(input, discrepancy, case_text(context->test_case, 0), add_object(sent, judgement));
}
