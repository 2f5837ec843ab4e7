#include "oracle/sides/cpu/edits.h"

#include "grammar/splice.h"

/* What a fragment of new text does. Fragments at the same offset are applied in this order. */
typedef enum { ROLE_CLOSE, ROLE_INSERT, ROLE_OPEN, ROLE_REPLACE } Role;

typedef struct {
  SourceSpan span;
  Role role;
  guint serial;
  const char *text;
} Fragment;

struct Edits {
  const GPtrArray *sources;
  GArray *fragments;
  GStringChunk *texts;
};

Edits *edits_new(const GPtrArray *sources) {
  Edits self = {sources, g_array_new(FALSE, FALSE, sizeof(Fragment)), g_string_chunk_new(1024)};
  return g_memdup2(&self, sizeof self);
}

void edits_free(Edits *self) {
  g_array_unref(self->fragments);
  g_string_chunk_free(self->texts);
  g_free(self);
}

static void add(Edits *self, SourceSpan span, Role role, const char *text) {
  Fragment fragment = {span, role, self->fragments->len,
                       g_string_chunk_insert_const(self->texts, text)};
  g_array_append_val(self->fragments, fragment);
}

void edits_wrap(Edits *self, SourceSpan span, const char *before, const char *after) {
  if (span.range.start == span.range.end) return;
  add(self, span, ROLE_OPEN, before);
  add(self, span, ROLE_CLOSE, after);
}

void edits_replace(Edits *self, SourceSpan span, const char *text) {
  add(self, span, ROLE_REPLACE, text);
}

void edits_insert(Edits *self, guint file, guint offset, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  add(self, (SourceSpan){file, {offset, offset}}, ROLE_INSERT, text);
}

static guint fragment_offset(const Fragment *self) {
  return self->role == ROLE_CLOSE ? self->span.range.end : self->span.range.start;
}

static int order(guint a, guint b) { return (a > b) - (a < b); }

static int fragment_compare(gconstpointer left, gconstpointer right) {
  const Fragment *a = left, *b = right;
  int result = order(a->span.file, b->span.file);
  if (!result) result = order(fragment_offset(a), fragment_offset(b));
  if (!result) result = order(a->role, b->role);
  if (result) return result;
  /* The outer of two opens first and closes last. */
  int outer_first = order(a->span.range.start, b->span.range.start);
  if (!outer_first) outer_first = order(b->span.range.end, a->span.range.end);
  if (!outer_first) outer_first = order(a->serial, b->serial);
  return a->role == ROLE_CLOSE ? -outer_first : outer_first;
}

/* Appends only the line breaks and preprocessor directives of a range that is being replaced. */
static void append_line_structure(GString *out, const char *text, Range range) {
  gboolean at_line_start = FALSE, in_directive = FALSE;
  for (guint i = range.start; i < range.end; i++) {
    in_directive |= at_line_start && text[i] == '#';
    /* A pragma goes with the replaced code. A comment is dropped, since it may end on a replaced
     * line. */
    if (in_directive && (g_str_has_prefix(text + i, "#pragma") || g_str_has_prefix(text + i, "/*")))
      in_directive = FALSE;
    if (in_directive || text[i] == '\n') g_string_append_c(out, text[i]);
    if (text[i] == '\n' && (i == 0 || text[i - 1] != '\\')) in_directive = FALSE;
    at_line_start = text[i] == '\n' || (at_line_start && g_ascii_isspace(text[i]));
  }
}

GPtrArray *edits_apply(Edits *self) {
  g_array_sort(self->fragments, fragment_compare);
  GPtrArray *result = source_array_new();
  guint next = 0;
  for (guint file = 0; file < self->sources->len; file++) {
    const Source *source = self->sources->pdata[file];
    Splicer splicer = splicer_start(source);
    for (; next < self->fragments->len; next++) {
      const Fragment *fragment = &g_array_index(self->fragments, Fragment, next);
      if (fragment->span.file != file) break;
      if (fragment_offset(fragment) < splicer.offset) continue;
      Range range = fragment->span.range;
      if (fragment->role == ROLE_REPLACE)
        append_line_structure(splicer_replace(&splicer, range, fragment->text), source->text,
                              range);
      else
        splicer_insert(&splicer, fragment_offset(fragment), fragment->text);
    }
    g_ptr_array_add(result, splicer_finish(&splicer));
  }
  return result;
}

const char *edits_text(const Edits *self, guint file, guint offset) {
  return ((const Source *)self->sources->pdata[file])->text + offset;
}

char *edits_copy(const Edits *self, SourceSpan span) {
  return source_slice(self->sources->pdata[span.file], span.range);
}

guint edits_skip_blanks(const Edits *self, guint file, guint offset) {
  const char *text = edits_text(self, file, 0), *at = text + offset;
  for (const char *end;;) {
    if (g_ascii_isspace(*at) || *at == '\\')
      at++;
    else if (*at == '#' || g_str_has_prefix(at, "//"))
      at += strcspn(at, "\n");
    else if (g_str_has_prefix(at, "/*") && (end = strstr(at + 2, "*/")))
      at = end + 2;
    else
      return at - text;
  }
}

guint edits_find_stop(const Edits *self, guint file, guint offset, const char *stops) {
  const char *text = edits_text(self, file, 0);
  for (int depth = 0; text[offset = edits_skip_blanks(self, file, offset)]; offset++) {
    if (depth == 0 && strchr(stops, text[offset])) break;
    depth += (strchr("([{", text[offset]) != NULL) - (strchr(")]}", text[offset]) != NULL);
  }
  return offset;
}

static guint word_length(const char *text) {
  guint length = 0;
  while (g_ascii_isalnum(text[length]) || text[length] == '_') length++;
  return length;
}

gboolean edits_find_word(const Edits *self, SourceSpan span, const char *word, SourceSpan *found) {
  const char *text = edits_text(self, span.file, 0);
  for (guint at = span.range.start;
       (at = edits_skip_blanks(self, span.file, at)) < span.range.end;) {
    guint length = word_length(text + at);
    if (length == strlen(word) && g_str_has_prefix(text + at, word)) {
      if (found) *found = (SourceSpan){span.file, {at, at + length}};
      return TRUE;
    }
    at += MAX(length, 1);
  }
  return FALSE;
}

GPtrArray *sources_surround(const GPtrArray *sources, const char *prologue, const char *epilogue) {
  const Source *main = sources->pdata[0];
  g_autoptr(GString) text = g_string_new(prologue);
  /* A byte order mark may only stand at the start. */
  guint start = g_str_has_prefix(main->text, "\xef\xbb\xbf") ? 3 : 0;
  g_string_append_len(text, main->text + start, main->length - start);
  g_string_append(text, epilogue);
  GPtrArray *result = source_array_new();
  g_ptr_array_add(result, source_new(main->name, text->str, text->len));
  for (guint i = 1; i < sources->len; i++) g_ptr_array_add(result, source_ref(sources->pdata[i]));
  return result;
}
