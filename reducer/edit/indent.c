#include "reducer/edit/indent.h"

enum { FREE_WIDTH = 100 };

typedef struct {
  const Tree *tree;
  const Tokens *tokens;
  GString *text;
  GArray *columns; /* of guint: where Python's open blocks began */
  guint comment;   /* the next that is not yet written */
} Indenter;

static guint depth_by_columns(const Indenter *self, guint index) {
  guint column = tokens_column(self->tokens, index);
  while (self->columns->len &&
         g_array_index(self->columns, guint, self->columns->len - 1) >= column)
    g_array_set_size(self->columns, self->columns->len - 1);
  return g_array_append_val(self->columns, column)->len - 1;
}

/* A line that goes on with an expression is one level deeper than its statement. */
static guint depth_by_tree(const Indenter *self, guint index) {
  guint depth = 0;
  gboolean begins =
      self->tree->language->is_fortran || tokens_is_any(self->tokens, index, "end ) ] }");
  for (const Node *node = self->tree->owners[index]; node->parent; node = node->parent) {
    begins |= node->first == index && (node_is_item(node) || node->kind == NODE_ELSE);
    depth += node_is_item(node) && node->parent->parent;
  }
  return depth + !begins;
}

static Range gap_before(const Tokens *tokens, guint index) {
  return (Range){index ? tokens_at(tokens, index - 1)->range.end : 0,
                 index < tokens->code->len ? tokens_at(tokens, index)->range.start
                                           : tokens->source->length};
}

static void append_range(GString *text, const Tokens *tokens, Range range) {
  g_string_append_len(text, tokens->source->text + range.start, range.end - range.start);
}

/* Appends the white space and comments before a token, without their blank lines. */
static void append_gap(GString *text, const Tokens *tokens, guint index) {
  g_autofree char *gap = source_slice(tokens->source, gap_before(tokens, index));
  g_auto(GStrv) lines = g_strsplit(gap, "\n", -1);
  for (char **line = lines; *line; line++) {
    if (line > lines && line[1] && !(*line)[strspn(*line, " \t\r")]) continue;
    g_string_append_printf(text, "%s%s", line > lines ? "\n" : "",
                           line[1] ? g_strchomp(*line) : *line);
  }
}

/* Whether tokens touch can matter in Julia, so only brackets and commas lose their spaces. */
static gboolean needs_space(const char *text, Range gap) {
  char left = text[gap.start - 1], right = text[gap.end];
  if (gap.start == gap.end) return FALSE;
  return (left == right && strchr("{}", left)) || (!strchr("([{", left) && !strchr(")]},", right));
}

static void append_statement(GString *text, const Tokens *tokens, guint first, guint end,
                             gboolean joined) {
  for (guint i = first; i < end; i++) {
    Range gap = gap_before(tokens, i);
    if (i > first && (!joined || tokens_at(tokens, i)->embedded))
      append_gap(text, tokens, i);
    else if (i > first && needs_space(tokens->source->text, gap))
      g_string_append_c(text, ' ');
    append_range(text, tokens, tokens_at(tokens, i)->range);
  }
}

/* Steps over the comments that start before an offset, and returns whether there were any. */
static gboolean skip_comments(Indenter *self, guint offset) {
  guint before = self->comment;
  const GArray *comments = self->tokens->comments;
  while (self->comment < comments->len &&
         g_array_index(comments, Range, self->comment).start < offset)
    self->comment++;
  return self->comment > before;
}

/* Writes a statement, joined into one line if that is short. If not, or if it has a comment, it
 * keeps its line breaks; in Fortran, whose lines have a limit, also its indentation. */
static void put_statement(Indenter *self, guint first, guint end) {
  const Tokens *tokens = self->tokens;
  const Language *language = tokens->language;
  gboolean fixed = language->layout == LAYOUT_COLUMNS;
  gboolean labelled = fixed && tokens_at(tokens, first)->kind == TOKEN_NUMBER && end > first + 1;
  guint depth = language->layout == LAYOUT_INDENTED ? depth_by_columns(self, first)
                                                    : depth_by_tree(self, first);
  guint column = tokens_column(tokens, first), start = tokens_at(tokens, first)->range.start;
  g_autoptr(GString) line = g_string_new(NULL);
  if (labelled) append_range(line, tokens, tokens_at(tokens, first)->range);
  while (line->len < (fixed ? FIXED_MARGIN : 0) + depth * language->indent)
    g_string_append_c(line, ' ');
  gsize margin = line->len;
  append_statement(line, tokens, first + labelled, end, TRUE);
  gboolean commented = skip_comments(self, tokens_at(tokens, end - 1)->range.end) ||
                       (fixed && self->comment < tokens->comments->len);
  gboolean pinned =
      tokens_at(tokens, first)->in_directive && (fixed || tokens_is(tokens, first, "#"));
  if (commented || pinned || line->len > (fixed ? FIXED_WIDTH : FREE_WIDTH)) {
    g_string_truncate(line, language->is_fortran ? 0 : margin);
    if (language->is_fortran) append_range(line, tokens, (Range){start - column, start});
    append_statement(line, tokens, first, end, FALSE);
  }
  g_string_append_len(self->text, line->str, line->len);
}

/* Writes what is between two statements, up to the start of the later one's line. */
static void put_break(Indenter *self, guint index) {
  if (skip_comments(self, gap_before(self->tokens, index).end)) {
    append_gap(self->text, self->tokens, index);
    while (self->text->len && strchr(" \t\n", self->text->str[self->text->len - 1]))
      g_string_truncate(self->text, self->text->len - 1);
  }
  if (self->text->len) g_string_append_c(self->text, '\n');
}

Source *indent_lines(const Tree *tree) {
  const Tokens *tokens = tree->tokens;
  g_autoptr(GString) text = g_string_new(NULL);
  g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(guint));
  Indenter self = {tree, tokens, text, columns, 0};
  for (guint first = 0, end; first < tokens->code->len; first = end) {
    for (end = first + 1; end < tokens->code->len && (!tokens_at(tokens, end)->starts_line ||
                                                      tokens_at(tokens, end)->embedded);)
      end++;
    put_break(&self, first);
    put_statement(&self, first, end);
  }
  put_break(&self, tokens->code->len);
  return source_new(tokens->source->name, text->str, text->len);
}
