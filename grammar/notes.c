#include "grammar/notes.h"

#include "grammar/splice.h"
#include "grammar/tokens.h"

#define MARK "cureduce:"

/* The mark as people type it, after the signs that begin a line of a comment. The colon may be
 * missing before what can only be a launch. */
#define TYPED_MARK "(?i)^[\\s/*!<#@-]*cureduce(\\s*:|\\s+(?=[\\w:<>, ]+<<<|\\w+ *=))"

/* What word processors, browsers and chat programs put in the place of plain characters. */
static const struct {
  const char *typed, *plain;
} LOOKALIKES[] = {
    {"\u2018", "'"}, {"\u2019", "'"}, {"\u201c", "\""}, {"\u201d", "\""},
    {"\u2212", "-"}, {"\u2013", "-"}, {"\u2014", "--"}, {"\uff1a", ":"},
    {"\u200b", ""},  {"\ufeff", ""},  {"\u00ad", ""},
};

/* The plain form of the character at `text`, whose bytes it counts in `length`; or NULL if it is
 * plain. A lone byte 0xa0 is the non-breaking space of Latin-1. */
static const char *plain_character(const char *text, guint *length) {
  gunichar character = g_utf8_get_char_validated(text, -1);
  gboolean is_valid = g_unichar_validate(character);
  *length = is_valid ? g_unichar_to_utf8(character, NULL) : 1;
  if (is_valid ? character > 0x7f && g_unichar_isspace(character) : *text == '\xa0') return " ";
  for (guint i = 0; i < G_N_ELEMENTS(LOOKALIKES); i++)
    if (g_str_has_prefix(text, LOOKALIKES[i].typed)) return LOOKALIKES[i].plain;
  return NULL;
}

char *notes_make_plain(const char *text) {
  g_autoptr(GString) plain = g_string_new(NULL);
  gboolean quoted = FALSE;
  for (guint length; *text; text += length) {
    const char *replacement = plain_character(text, &length);
    quoted = *text != '\n' && quoted != (*text == '"');
    if (replacement && !quoted)
      g_string_append(plain, replacement);
    else
      g_string_append_len(plain, text, length);
  }
  /* Some editors format a launch as `k << <1, 32 >> > (...)`. */
  g_autoptr(GRegex) parted = g_regex_new("< *< *<(.*?)> *> *>(?= *\\()", G_REGEX_RAW, 0, NULL);
  return g_regex_replace(parted, plain->str, -1, 0, "<<<\\1>>>", 0, NULL);
}

gboolean notes_has_mark(const char *comment) {
  g_autofree char *plain = strcasestr(comment, "cureduce") ? notes_make_plain(comment + 1) : NULL;
  return plain && g_regex_match_simple(TYPED_MARK, plain, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

typedef struct {
  GString *launch, *options;
  GString *current; /* that of the last line, if it belonged to a note; else NULL */
  gboolean joins;   /* a line with no mark goes on with a launch that is not yet complete */
  GRegex *mark;
} Reader;

/* Whether a launch has a call, and has closed all its brackets. */
static gboolean is_complete(const GString *launch) {
  const char *call = strstr(launch->str, ">>>");
  int depth = 0;
  for (const char *at = launch->str; *at; at++) depth += !!strchr("({", *at) - !!strchr(")}", *at);
  return call && strchr(call, '(') && depth <= 0;
}

/* Returns what follows the mark in a line; NULL if it has none, or if it marks a region to keep.
 * Only the exact mark makes a note of plain words, since any other may begin a sentence. */
static const char *after_mark(const Reader *self, const char *line) {
  g_autoptr(GMatchInfo) match = NULL;
  int end;
  if (!g_regex_match(self->mark, line, 0, &match)) return NULL;
  g_match_info_fetch_pos(match, 0, NULL, &end);
  const char *note = line + end + strspn(line + end, " \t");
  gboolean is_exact = g_str_has_prefix(line + strspn(line, "/ \t"), MARK);
  if (is_among_words(note, strlen(note), "keep end", TRUE) ||
      (!is_exact && g_regex_match_simple("^\\pL[^<>(){};=]* [^<>(){};=]*\\pL\\W?$", note, 0, 0)))
    return NULL;
  return note;
}

/* Returns whether the comment has a note. One that begins with the mark is a note to its end. */
static gboolean read_comment(Reader *self, const Source *source, Range comment) {
  gboolean block = source->text[comment.start + 1] == '*' && comment.end - comment.start >= 4;
  g_autofree char *body =
      source_slice(source, (Range){comment.start + 1, comment.end - (block ? 2 : 0)});
  if (!(self->joins && self->current) && !strcasestr(body, "cureduce")) return FALSE;
  g_autofree char *plain = notes_make_plain(body);
  g_auto(GStrv) lines = g_strsplit(plain, "\n", -1);
  gboolean has_note = FALSE, has_prose = FALSE;
  for (char **line = lines; *line; line++) {
    for (gsize length = strlen(g_strchomp(*line)); block && length && (*line)[--length] == '*';)
      (*line)[length] = '\0';
    const char *note = after_mark(self, g_strchomp(*line));
    const char *rest = *line + strspn(*line, line == lines ? "/*! \t" : "* \t");
    gboolean is_whole = has_note && !has_prose;
    gboolean may_join = self->joins && self->current && self->current == self->launch;
    if (note)
      self->current = *note == '-' ? self->options : self->launch;
    else if (*rest == '-' && is_whole && (!self->launch->len || is_complete(self->launch)))
      self->current = self->options;
    else if (!is_whole && (!may_join || is_complete(self->launch)))
      self->current = NULL;
    const char *text = note ? note : rest;
    has_note |= self->current != NULL;
    has_prose |= !self->current && *text;
    if (self->current && *text)
      g_string_append_printf(self->current, "%s%s", self->current->len ? "\n" : "", text);
  }
  return has_note;
}

static Notes *read_notes(Source *source, const Tokens *tokens, gboolean joins,
                         gboolean *is_incomplete) {
  g_autoptr(GString) launch = g_string_new(NULL);
  g_autoptr(GRegex) mark = g_regex_new(TYPED_MARK, G_REGEX_RAW, 0, NULL);
  Reader reader = {launch, g_string_new(NULL), NULL, joins, mark};
  Splicer rest = splicer_start(source);
  g_autofree char *place = NULL;
  for (guint i = 0, last_end = 0; i < tokens->comments->len; i++) {
    Range comment = g_array_index(tokens->comments, Range, i);
    if (last_end + strspn(source->text + last_end, " \t\r\n") < comment.start)
      reader.current = NULL;
    last_end = comment.end;
    if (!read_comment(&reader, source, comment)) continue;
    if (!place && (launch->len || reader.current == launch))
      place = g_strdup_printf("%s:%u", source->name, source_line(source, comment.start));
    splicer_replace(&rest, comment, NULL);
    for (guint at = comment.start; at < comment.end; at++)
      if (source->text[at] == '\n') g_string_append_c(rest.text, '\n');
  }

  *is_incomplete = place && !is_complete(launch);
  Notes *self = g_new(Notes, 1);
  self->launch = place ? source_new(place, launch->str, launch->len) : NULL;
  self->options = g_string_free(reader.options, FALSE);
  self->rest = splicer_finish(&rest);
  return self;
}

/* Comments with no mark are read only if that completes the launch. */
Notes *notes_read(Source *source) {
  g_autoptr(Tokens) tokens = tokens_new(source);
  gboolean is_incomplete;
  g_autoptr(Notes) marked = read_notes(source, tokens, FALSE, &is_incomplete);
  g_autoptr(Notes) joined = is_incomplete ? read_notes(source, tokens, TRUE, &is_incomplete) : NULL;
  return joined && !is_incomplete ? g_steal_pointer(&joined) : g_steal_pointer(&marked);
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
