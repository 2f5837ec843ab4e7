#include "oracle/reference/shape.h"

enum { LONGEST_SHAPE = 48 };

gboolean shape_line_tokens(const Tokens *tokens, guint line, guint *first, guint *end) {
  Range range = source_line_range(tokens->source, line);
  *first = tokens_find(tokens, range.start);
  *end = tokens_find(tokens, range.end);
  return *first < *end;
}

/* The shape of one token, in the run of tokens that begins at `first`. */
static char *shape_of_token(const Tokens *tokens, guint first, guint index) {
  g_autofree char *text = tokens_text(tokens, index);
  if (tokens_at(tokens, index)->kind == TOKEN_STRING) return g_strdup("\"");
  if (tokens_at(tokens, index)->kind != TOKEN_WORD) return g_steal_pointer(&text);
  guint earliest = first;
  while (!tokens_is(tokens, earliest, text)) earliest++;
  return g_strdup_printf("$%u", earliest - first);
}

char *shape_of_line(Source *source, guint line) {
  g_autoptr(Tokens) tokens = tokens_new(source);
  guint first, end;
  shape_line_tokens(tokens, line, &first, &end);
  while (first < end && tokens_is_any(tokens, first, "{ } else")) first++;
  while (first < end && tokens_is_any(tokens, end - 1, "{ } else")) end--;
  if (first == end || end - first > LONGEST_SHAPE) return NULL;
  GString *shape = g_string_new(NULL);
  for (guint i = first; i < end; i++) {
    g_autofree char *part = shape_of_token(tokens, first, i);
    g_string_append_printf(shape, "%s%s", i > first ? " " : "", part);
  }
  return g_string_free(shape, FALSE);
}

static gboolean has_shape(const Tokens *tokens, guint first, char **parts) {
  for (guint i = 0; parts[i]; i++) {
    g_autofree char *own = shape_of_token(tokens, first, first + i);
    if (!g_str_equal(own, parts[i])) return FALSE;
  }
  return TRUE;
}

GArray *shape_find(Source *source, const char *shape) {
  g_autoptr(Tokens) tokens = tokens_new(source);
  g_auto(GStrv) parts = g_strsplit(shape, " ", -1);
  guint count = g_strv_length(parts);
  GArray *found = g_array_new(FALSE, FALSE, sizeof(Range));
  for (guint first = 0; count && first + count <= tokens->code->len; first++) {
    if (!has_shape(tokens, first, parts)) continue;
    Range range = tokens_range(tokens, first, first + count - 1);
    g_array_append_val(found, range);
  }
  return found;
}
