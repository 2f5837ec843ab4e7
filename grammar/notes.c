#include "grammar/notes.h"

#include "grammar/splice.h"
#include "grammar/tokens.h"

#define MARK "cureduce:"

/* The text of a comment after the mark, or NULL if it has none. */
static char *read_note(const Source *source, Range comment) {
  gboolean block = source->text[comment.start + 1] == '*' && comment.end - comment.start >= 4;
  g_autofree char *text =
      g_strstrip(source_slice(source, (Range){comment.start + 2, comment.end - (block ? 2 : 0)}));
  if (!g_str_has_prefix(text, MARK)) return NULL;
  g_autofree char *note = g_strstrip(g_strdup(text + strlen(MARK)));
  return g_str_equal(note, "keep") || g_str_equal(note, "end") ? NULL : g_steal_pointer(&note);
}

Notes *notes_read(Source *source) {
  g_autoptr(Tokens) tokens = tokens_new(source);
  g_autoptr(GString) launch = g_string_new(NULL);
  Splicer rest = splicer_start(source);
  GString *options = g_string_new(NULL);
  g_autofree char *place = NULL;
  for (guint i = 0; i < tokens->comments->len; i++) {
    Range comment = g_array_index(tokens->comments, Range, i);
    g_autofree char *note = read_note(source, comment);
    if (!note) continue;
    GString *into = *note == '-' ? options : launch;
    g_string_append_printf(into, "%s%s", into->len ? "\n" : "", note);
    if (into == launch && !place)
      place = g_strdup_printf("%s:%u", source->name, source_line(source, comment.start));
    splicer_replace(&rest, comment, NULL);
    for (guint at = comment.start; at < comment.end; at++)
      if (source->text[at] == '\n') g_string_append_c(rest.text, '\n');
  }

  Notes *self = g_new(Notes, 1);
  self->launch = place ? source_new(place, launch->str, launch->len) : NULL;
  self->options = g_string_free(options, FALSE);
  self->rest = splicer_finish(&rest);
  return self;
}

void notes_free(Notes *self) {
  g_clear_pointer(&self->launch, source_unref);
  g_free(self->options);
  source_unref(self->rest);
  g_free(self);
}

Source *notes_write(const Source *source, const Source *launch, const char *options) {
  g_autoptr(GString) text = g_string_new(NULL);
  g_autofree char *all = g_strjoin("\n", launch ? launch->text : "", options, NULL);
  g_auto(GStrv) lines = g_strsplit(all, "\n", -1);
  gboolean continued = FALSE;
  for (char **line = lines; *line; line++) {
    if (!*g_strstrip(*line)) continue;
    /* A line of the launch that begins with a minus sign would be read back as options. */
    if (continued && **line == '-')
      g_string_truncate(text, text->len - 1);
    else
      g_string_append(text, "// " MARK);
    g_string_append_printf(text, " %s\n", *line);
    continued = !strchr(");}", text->str[text->len - 2]);
  }
  gsize skipped = strspn(source->text, "\r\n");
  g_string_append_len(text, source->text + skipped, source->length - skipped);
  return source_new(source->name, text->str, text->len);
}
