#include "report/line_map.h"

#include "grammar/provenance.h"
#include "reducer/edit/origins.h"

#include <math.h>

/* Lines that are shown around a surviving one, and the fewest that are worth folding away. */
enum { CONTEXT = 2, SHORTEST_FOLD = 5 };

/* The most lines of one file that the summary lists, and the most characters of each. */
enum { LISTED_LINES = 12, LISTED_WIDTH = 100 };

/* The plot's area within its picture. */
enum { PLOT_LEFT = 60, PLOT_RIGHT = 620, PLOT_TOP = 10, PLOT_BOTTOM = 190 };

static GStrv split_lines(const Source *source) {
  g_autofree char *text = g_strchomp(g_strdup(source->text));
  GStrv lines = g_strsplit(text, "\n", -1);
  for (char **line = lines; *line; line++) g_strchomp(*line);
  return lines;
}

static json_t *add_line(json_t *object, guint number, const char *text) {
  json_t *line = add_item(object, "lines");
  set_number(line, "number", number);
  set_text(line, "text", text);
  return line;
}

static void list_places(json_t *values, const Source *source, char **lines, const guint8 *kept) {
  json_t *place = NULL;
  guint count = 0;
  for (guint i = 0; lines[i]; i++) {
    if (!kept[i] || ++count > LISTED_LINES) continue;
    if (!place) set_text(place = add_item(values, "places"), "name", source->name);
    g_autofree char *valid = g_utf8_make_valid(lines[i] + strspn(lines[i], " \t"), -1);
    g_autofree char *excerpt =
        g_utf8_substring(valid, 0, MIN(g_utf8_strlen(valid, -1), LISTED_WIDTH));
    add_line(place, i + 1, excerpt);
  }
  if (count > LISTED_LINES) set_number(place, "more", count - LISTED_LINES);
}

/* Lists the lines of one of the user's files that a source which we put together has kept. */
static void list_written(json_t *values, const char *folder, const char *name,
                         const GArray *provenances, const guint8 *kept, guint count) {
  g_autofree char *path = g_canonicalize_filename(name, folder), *text = NULL;
  if (!g_file_get_contents(path, &text, NULL, NULL)) return;
  g_autofree char *base = g_path_get_basename(name);
  g_autoptr(Source) source = source_new(base, text, -1);
  g_auto(GStrv) lines = split_lines(source);
  guint length = g_strv_length(lines);
  g_autofree guint8 *marks = g_malloc0(length + 1);
  for (guint i = 0; i < count; i++) {
    Provenance from = g_array_index(provenances, Provenance, i);
    if (kept[i] && from.file == name && from.line && from.line <= length)
      marks[from.line - 1] = TRUE;
  }
  list_places(values, source, lines, marks);
}

static void list_kept(json_t *values, const char *folder, const Source *source, char **lines,
                      const guint8 *kept) {
  g_autoptr(GStringChunk) names = g_string_chunk_new(4096);
  g_autoptr(GArray) provenances = provenance_read(source, names);
  g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
  if (!provenances) list_places(values, source, lines, kept);
  for (guint i = 0; provenances && lines[i]; i++) {
    const char *name = g_array_index(provenances, Provenance, i).file;
    if (kept[i] && g_hash_table_add(listed, (char *)name))
      list_written(values, folder, name, provenances, kept, g_strv_length(lines));
  }
}

static void describe_original(json_t *values, const RunConfig *config, guint file,
                              const GArray *descents) {
  const Source *source = case_text(config->input, file);
  g_auto(GStrv) lines = split_lines(source);
  guint count = g_strv_length(lines);
  g_autofree guint8 *kept = g_malloc0(count + 1), *near = g_malloc0(count + 1);
  for (guint i = 0; i < descents->len; i++) {
    Origin origin = g_array_index(descents, LineOrigin, i).origin;
    if (origin.file != file || origin.line > count) continue;
    kept[origin.line - 1] = TRUE;
    for (guint j = MAX(origin.line - 1, CONTEXT) - CONTEXT; j < MIN(origin.line + CONTEXT, count);
         j++)
      near[j] = TRUE;
  }
  json_t *original = add_item(values, "originals");
  set_text(original, "name", source->name);
  set_format(original, "file", "%u", file);
  for (guint first = 0, end = 0; first < count; first = end) {
    json_t *stretch = add_item(original, "stretches");
    for (; end < count && near[end] == near[first]; end++)
      set_number(add_line(stretch, end + 1, lines[end]), "kept", kept[end]);
    set_number(stretch, "folded", !near[first] && end - first >= SHORTEST_FOLD ? end - first : 0);
  }
  list_kept(values, config->folder, source, lines, kept);
}

static void describe_result(json_t *values, const RunRecord *record, guint file,
                            const GArray *descents, guint *next) {
  const Source *source = case_text(record->checkpoint.best, file);
  g_auto(GStrv) lines = split_lines(source);
  if (!lines[0]) return;
  json_t *result = add_item(values, "results");
  set_text(result, "name", source->name);
  for (guint i = 0; lines[i]; i++) {
    json_t *line = add_line(result, i + 1, lines[i]);
    for (; *next < descents->len; ++*next) {
      const LineOrigin *descent = &g_array_index(descents, LineOrigin, *next);
      if (descent->file != file || descent->line > i + 1) break;
      json_t *link = add_item(line, "from");
      set_format(link, "target", "%u-%u", descent->origin.file, descent->origin.line);
      set_number(link, "line", descent->origin.line);
      if (descent->origin.file != file)
        set_text(link, "other", case_text(record->config.input, descent->origin.file)->name);
    }
  }
}

static int plot_x(double seconds, double longest) {
  return PLOT_LEFT + (int)lround((PLOT_RIGHT - PLOT_LEFT) * seconds / longest);
}

static int plot_y(double tokens, int decades) {
  return PLOT_BOTTOM - (int)lround((PLOT_BOTTOM - PLOT_TOP) * log10(MAX(tokens, 1)) / decades);
}

/* Sizes fall by orders of magnitude, so their axis is logarithmic. */
static json_t *describe_plot(const Checkpoint *checkpoint) {
  json_t *plot = json_object();
  double longest = MAX(checkpoint->stats.seconds, 0.001);
  int decades = (int)floor(log10((double)MAX(checkpoint->stats.tokens_before, 1))) + 1;
  GString *path = g_string_new(NULL);
  for (guint i = 0; i < checkpoint->history->len; i++) {
    SizeSample milestone = g_array_index(checkpoint->history, SizeSample, i);
    int x = plot_x(milestone.seconds, longest), y = plot_y((double)milestone.tokens, decades);
    g_string_append_printf(path, i ? "H%dV%d" : "M%d %d", x, y);
  }
  set_taken(plot, "path", g_string_free(path, FALSE));
  for (int decade = 0; decade <= decades; decade++) {
    json_t *tick = add_item(plot, "sizes");
    set_number(tick, "y", plot_y(pow(10, decade), decades));
    set_format(tick, "label", "%.0f", pow(10, decade));
  }
  double step = pow(10, floor(log10(longest / 2)));
  step *= longest / step > 10 ? 5 : longest / step > 6 ? 2 : 1;
  for (int i = 0; i * step <= longest; i++) {
    json_t *tick = add_item(plot, "times");
    set_number(tick, "x", plot_x(i * step, longest));
    set_format(tick, "label", "%g s", i * step);
  }
  return plot;
}

void line_map_describe(const RunRecord *record, json_t *values) {
  const Case *input = record->config.input;
  g_autoptr(GArray) descents = origins_by_line(record->checkpoint.origins, record->checkpoint.best);
  for (guint file = 0, next = 0; file < input->sources->len; file++) {
    describe_original(values, &record->config, file, descents);
    describe_result(values, record, file, descents, &next);
  }
  set_text(values, "launch",
           record->checkpoint.best->launch ? record->checkpoint.best->launch->text : NULL);
  json_object_set_new(values, "plot", describe_plot(&record->checkpoint));
}
