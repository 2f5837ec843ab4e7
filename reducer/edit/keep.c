#include "reducer/edit/keep.h"

#include "base/error.h"
#include "reducer/edit/measure.h"

/* A marker is a whole comment. The letters and the star in the first column are Fortran's. */
#define WORDS "[ \\t]*cureduce:[ \\t]*(keep|end)[ \\t]*"
#define MARKER "(?|/\\*" WORDS "\\*/|(?://|[#!;%]|--|^[cC*])" WORDS "(?=\\r?$))"

typedef struct {
  Range range;
  gboolean opens;
} Marker;

static GArray *find_markers(const char *text, gsize length) {
  GArray *markers = g_array_new(FALSE, FALSE, sizeof(Marker));
  if (!strstr(text, "cureduce:")) return markers;
  g_autoptr(GRegex) regex =
      g_regex_new(MARKER, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_NEWLINE_LF, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  g_regex_match_full(regex, text, length, 0, 0, &match, NULL);
  for (int start, end, word; g_match_info_matches(match); g_match_info_next(match, NULL)) {
    g_match_info_fetch_pos(match, 0, &start, &end);
    g_match_info_fetch_pos(match, 1, &word, NULL);
    g_array_append_vals(markers, &(Marker){{start, end}, text[word] == 'k'}, 1);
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
    const char *fault = !first->opens           ? "end` follows no `cureduce: keep`"
                        : i + 1 == markers->len ? "keep` has no `cureduce: end`"
                        : first[1].opens        ? "keep` has no `cureduce: end` before the next one"
                                                : NULL;
    if (fault)
      return FAIL(error, ERROR_INPUT, "%s:%u: this `cureduce: %s", source->name,
                  source_line(source, first->range.start), fault);
  }
  return TRUE;
}

/* An edit can make a marker of a longer comment. That one is passed over. */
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

/* The regions, and the line ends around them, without which a marker may be none. An end that is
 * past the text keeps insertions out of a last line. */
static GArray *list_fences(const Source *source) {
  GArray *fences = keep_regions(source);
  for (guint i = 0; i < fences->len; i++) {
    Range *fence = &g_array_index(fences, Range, i);
    fence->start -= fence->start && starts_line(source, fence->start);
    fence->end += source->text[fence->end] == '\r';
    fence->end += source->text[fence->end] == '\n' || fence->end == source->length;
  }
  return fences;
}

static gboolean crosses(const GArray *fences, Range range) {
  guint low = 0, high = fences->len;
  while (low < high) {
    guint middle = (low + high) / 2;
    if (g_array_index(fences, Range, middle).end <= range.start)
      low = middle + 1;
    else
      high = middle;
  }
  /* What is inserted at the very start would come before the first marker, on its line. */
  return low < fences->len && g_array_index(fences, Range, low).start < MAX(range.end, 1);
}

static gboolean has_marker(const char *text) {
  g_autoptr(GArray) markers = find_markers(text, strlen(text));
  return markers->len > 0;
}

/* A cut of many pieces, such as a slice, is still worth a test without some of them. Any other edit
 * needs all its parts. */
static void filter_edit(Edit *edit, const GPtrArray *fences) {
  GArray *replacements = edit->replacements;
  for (guint i = replacements->len; i-- > 0;) {
    const Replacement *part = edit_at(edit, i);
    if (part->file >= fences->len || !(crosses(fences->pdata[part->file], part->range) ||
                                       (part->text && has_marker(part->text))))
      continue;
    if (part->text || edit->moves) {
      g_array_set_size(replacements, 0);
      return;
    }
    g_array_remove_index_fast(replacements, i);
  }
}

void keep_filter(const Case *subject, GPtrArray *edits) {
  g_autoptr(GPtrArray) fences = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  gboolean any = FALSE;
  for (guint file = 0; file < subject->sources->len; file++) {
    g_ptr_array_add(fences, list_fences(case_text(subject, file)));
    any |= ((const GArray *)fences->pdata[file])->len > 0;
  }
  for (guint i = 0; any && i < edits->len; i++) filter_edit(edits->pdata[i], fences);
}

/* NULL if the layout has lost a marker. */
static Source *restore_source(const Source *source, const Source *formatted) {
  g_autoptr(GArray) wanted = keep_regions(source), found = keep_regions(formatted);
  if (found->len != wanted->len) return NULL;
  guint copied = 0;
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; i < wanted->len; i++) {
    Range from = g_array_index(wanted, Range, i), to = g_array_index(found, Range, i);
    g_string_append_len(text, formatted->text + copied, to.start - copied);
    if (starts_line(source, from.start) && !starts_line(formatted, to.start)) {
      if (text->str[text->len - 1] == ' ') g_string_truncate(text, text->len - 1);
      g_string_append_c(text, '\n');
    }
    g_string_append_len(text, source->text + from.start, from.end - from.start);
    copied = to.end;
  }
  g_string_append_len(text, formatted->text + copied, formatted->length - copied);
  return source_new(formatted->name, text->str, text->len);
}

Case *keep_restore(Case *subject, const Case *formatted) {
  g_autoptr(GPtrArray) texts = source_array_new();
  for (guint file = 0; file < case_text_count(subject); file++) {
    Source *text = restore_source(case_text(subject, file), case_text(formatted, file));
    if (!text) return case_ref(subject);
    g_ptr_array_add(texts, text);
  }
  /* A comment within a directive is laid out after it, and so apart from the tokens that it marks.
   */
  g_autoptr(Case) restored = case_with_texts(subject, texts);
  gboolean same = measure_case(restored).tokens == measure_case(formatted).tokens;
  return case_ref(same ? restored : subject);
}
