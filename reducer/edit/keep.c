#include "reducer/edit/keep.h"

#include "base/error.h"
#include "grammar/splice.h"
#include "reducer/edit/measure.h"

/* A marker is a whole comment. The letters and the star in the first column are Fortran's. */
#define WORDS "[ \\t]*(?i)cureduce[ \\t]*:[ \\t]*(keep|end)[ \\t]*"
#define MARKER "(?|/\\*" WORDS "\\*/|(?://|[#!;%]|--|^[cC*])" WORDS "(?=\\r?$))"

typedef struct {
  Range range;
  gboolean opens;
} Marker;

static GArray *find_markers(const char *text, gsize length) {
  GArray *markers = g_array_new(FALSE, FALSE, sizeof(Marker));
  if (!strcasestr(text, "cureduce")) return markers;
  g_autoptr(GRegex) regex =
      g_regex_new(MARKER, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_NEWLINE_LF, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  g_regex_match_full(regex, text, length, 0, 0, &match, NULL);
  for (int start, end, word; g_match_info_matches(match); g_match_info_next(match, NULL)) {
    g_match_info_fetch_pos(match, 0, &start, &end);
    g_match_info_fetch_pos(match, 1, &word, NULL);
    g_array_append_vals(markers, &(Marker){{start, end}, g_ascii_tolower(text[word]) == 'k'}, 1);
  }
  return markers;
}

static gboolean starts_line(const Source *source, guint offset) {
  return !offset || source->text[offset - 1] == '\n';
}

static guint with_indentation(const Source *source, guint offset) {
  guint start = offset;
  while (start && strchr(" \t", source->text[start - 1])) start--;
  return starts_line(source, start) ? start : offset;
}

gboolean keep_check(const Source *source, GError **error) {
  g_autoptr(GArray) markers = find_markers(source->text, source->length);
  for (guint i = 0; i < markers->len; i += 2) {
    const Marker *first = &g_array_index(markers, Marker, i);
    const char *problem = !first->opens           ? "end` follows no `cureduce: keep`"
                          : i + 1 == markers->len ? "keep` has no `cureduce: end`"
                          : first[1].opens ? "keep` has no `cureduce: end` before the next one"
                                           : NULL;
    if (problem)
      return FAIL(error, ERROR_INPUT, "%s:%u: this `cureduce: %s", source->name,
                  source_line(source, first->range.start), problem);
  }
  return TRUE;
}

/* An edit can turn a longer comment into a marker. Such a marker has no partner, and is ignored. */
GArray *keep_regions(const Source *source) {
  g_autoptr(GArray) markers = find_markers(source->text, source->length);
  GArray *regions = g_array_new(FALSE, FALSE, sizeof(Range));
  for (guint i = 1; i < markers->len; i++) {
    const Marker *last = &g_array_index(markers, Marker, i);
    Range region = {with_indentation(source, last[-1].range.start), last->range.end};
    if (last[-1].opens && !last->opens) g_array_append_val(regions, region);
  }
  return regions;
}

/* The ranges that no edit may touch: each region with the line ends around it, without which a
 * marker may stop being one. A range that ends past the text keeps insertions out of a last
 * line. */
static GArray *list_protected(const Source *source) {
  GArray *protected = keep_regions(source);
  for (guint i = 0; i < protected->len; i++) {
    Range *range = &g_array_index(protected, Range, i);
    range->start -= range->start && starts_line(source, range->start);
    range->end += source->text[range->end] == '\r';
    range->end += source->text[range->end] == '\n' || range->end == source->length;
  }
  return protected;
}

/* Whether `range` touches one of the protected ranges. */
static gboolean crosses(const GArray *protected, Range range) {
  guint low = 0, high = protected->len;
  while (low < high) {
    guint middle = (low + high) / 2;
    if (g_array_index(protected, Range, middle).end <= range.start)
      low = middle + 1;
    else
      high = middle;
  }
  /* Text that is inserted at offset 0 would come before the first marker, on its line. */
  return low < protected->len && g_array_index(protected, Range, low).start < MAX(range.end, 1);
}

static gboolean has_marker(const char *text) {
  g_autoptr(GArray) markers = find_markers(text, strlen(text));
  return markers->len > 0;
}

/* Drops an edit's replacements that touch a region or copy a marker. A deletion of many pieces,
 * such as a slice, is still worth a test without some of them. Any other edit needs all its parts,
 * and is emptied. */
static void filter_edit(Edit *edit, const GPtrArray *protected) {
  GArray *replacements = edit->replacements;
  for (guint i = replacements->len; i-- > 0;) {
    const Replacement *part = edit_at(edit, i);
    if (part->file >= protected->len || !(crosses(protected->pdata[part->file], part->range) ||
                                          (part->text && has_marker(part->text))))
      continue;
    if (part->text || edit->moves) {
      g_array_set_size(replacements, 0);
      return;
    }
    g_array_remove_index_fast(replacements, i);
  }
}

void keep_filter(const Case *test_case, GPtrArray *edits) {
  g_autoptr(GPtrArray) protected = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  gboolean any = FALSE;
  for (guint file = 0; file < test_case->sources->len; file++) {
    g_ptr_array_add(protected, list_protected(case_text(test_case, file)));
    any |= ((const GArray *)protected->pdata[file])->len > 0;
  }
  for (guint i = 0; any && i < edits->len; i++) filter_edit(edits->pdata[i], protected);
}

/* `formatted` with the regions of `source`, or NULL if formatting has lost a marker. */
static Source *restore_source(const Source *source, const Source *formatted) {
  g_autoptr(GArray) wanted = keep_regions(source), found = keep_regions(formatted);
  if (found->len != wanted->len) return NULL;
  Splicer splicer = splicer_start(formatted);
  for (guint i = 0; i < wanted->len; i++) {
    Range from = g_array_index(wanted, Range, i), to = g_array_index(found, Range, i);
    GString *text = splicer_replace(&splicer, to, NULL);
    if (starts_line(source, from.start) && !starts_line(formatted, to.start)) {
      if (text->str[text->len - 1] == ' ') g_string_truncate(text, text->len - 1);
      g_string_append_c(text, '\n');
    }
    g_string_append_len(text, source->text + from.start, from.end - from.start);
  }
  return splicer_finish(&splicer);
}

Case *keep_restore(Case *test_case, const Case *formatted) {
  g_autoptr(GPtrArray) texts = source_array_new();
  for (guint file = 0; file < case_text_count(test_case); file++) {
    Source *text = restore_source(case_text(test_case, file), case_text(formatted, file));
    if (!text) return case_ref(test_case);
    g_ptr_array_add(texts, text);
  }
  /* The formatter moves a comment out of its directive, so a region there no longer holds its
   * tokens. Restoring it then changes their number. */
  g_autoptr(Case) restored = case_with_texts(test_case, texts);
  gboolean same = measure_case(restored).tokens == measure_case(formatted).tokens;
  return case_ref(same ? restored : test_case);
}
