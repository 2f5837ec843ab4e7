/* The fallback parser, for text that has no grammar. An item is a line, or ends at a semicolon. It
 * includes its brackets, whatever they span; a block in braces on the next line; the lines that are
 * indented below it; and a line that closes those, such as `end`. */
#include "grammar/languages/readers.h"

typedef struct {
  TreeBuilder *builder;
  const Tokens *tokens;
  guint *closers; /* of each token that opens a bracket; else the token itself */
} Reader;

static void add_items(const Reader *self, Draft *holder, guint first, guint end, guint depth);

static guint *match_brackets(const Tokens *tokens) {
  guint *closers = g_new0(guint, tokens->code->len + 1);
  g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint i = 0; i < tokens->code->len; i++) {
    closers[i] = i;
    if (tokens_is_any(tokens, i, "( [ {")) g_array_append_val(open, i);
    guint last = open->len ? g_array_index(open, guint, open->len - 1) : i;
    if (tokens_is(tokens, i,
                  tokens_is(tokens, last, "(")   ? ")"
                  : tokens_is(tokens, last, "[") ? "]"
                                                 : "}") &&
        open->len) {
      closers[last] = i;
      g_array_set_size(open, open->len - 1);
    }
  }
  return closers;
}

static void add_suite(const Reader *self, Draft *item, guint first, guint end, guint depth) {
  Draft *suite = tree_builder_draft(self->builder, NODE_SUITE, first, end);
  add_items(self, draft_add(item, suite, "branch"), first, end, depth + 1);
}

static gboolean holds_statements(const Reader *self, guint open) {
  gboolean lines = FALSE, commas = FALSE;
  for (guint i = open + 1; i < self->closers[open]; i = self->closers[i] + 1) {
    if (tokens_is(self->tokens, i, ";")) return TRUE;
    lines |= tokens_at(self->tokens, i)->starts_line;
    commas |= tokens_is(self->tokens, i, ",");
  }
  return lines && !commas;
}

static void add_brackets(const Reader *self, Draft *parent, guint first, guint end, guint depth);

static void add_list(const Reader *self, Draft *parent, guint open, guint depth) {
  guint close = self->closers[open];
  Draft *list =
      draft_add(parent, tree_builder_draft(self->builder, NODE_LIST, open, close + 1), "");
  for (guint start = open + 1, i = start; i <= close;
       i = i < close ? self->closers[i] + 1 : i + 1) {
    if (i < close && !tokens_is(self->tokens, i, ",")) continue;
    add_brackets(self, draft_add(list, tree_builder_draft(self->builder, NODE_OTHER, start, i), ""),
                 start, i, depth + 1);
    start = i + 1;
  }
}

static void add_brackets(const Reader *self, Draft *parent, guint first, guint end, guint depth) {
  for (guint i = first; i < end && depth < DEEPEST_DRAFT; i = self->closers[i] + 1) {
    if (self->closers[i] <= i + 1) continue;
    if (holds_statements(self, i))
      add_suite(self, parent, i + 1, self->closers[i], depth);
    else
      add_list(self, parent, i, depth);
  }
}

/* The end of the line or statement that starts at `first`. */
static guint head_end(const Reader *self, guint first, guint end) {
  guint next = self->closers[first] + 1;
  while (next < end && !tokens_is(self->tokens, next - 1, ";") &&
         (!tokens_at(self->tokens, next)->starts_line || tokens_is(self->tokens, next, "{")))
    next = self->closers[next] + 1;
  return next;
}

static guint add_item(const Reader *self, Draft *holder, guint first, guint end, guint depth) {
  const Tokens *tokens = self->tokens;
  guint body = head_end(self, first, end), next = body;
  Draft *item = draft_add(holder, tree_builder_draft(self->builder, NODE_OTHER, first, body), "");
  add_brackets(self, item, first, body, depth);
  if (!tokens_at(tokens, first)->starts_line || tokens_is_any(tokens, body - 1, "; }")) return body;
  guint column = tokens_column(tokens, first);
  while (next < end && (tokens_at(tokens, next)->starts_line ? tokens_column(tokens, next) > column
                                                             : next > body))
    next = head_end(self, next, end);
  if (next == body) return body;
  add_suite(self, item, body, next, depth);
  if (next < end && tokens_column(tokens, next) == column &&
      (g_ascii_strncasecmp(tokens->source->text + tokens_at(tokens, next)->range.start, "end", 3) ==
           0 ||
       tokens_is_any(tokens, next, "fi done esac")))
    item->end = head_end(self, next, end);
  return item->end;
}

static void add_items(const Reader *self, Draft *holder, guint first, guint end, guint depth) {
  while (first < end && depth < DEEPEST_DRAFT) first = add_item(self, holder, first, end, depth);
}

void fallback_parse(TreeBuilder *builder) {
  g_autofree guint *closers = match_brackets(builder->tokens);
  add_items(&(Reader){builder, builder->tokens, closers}, builder->root, 0, builder->root->end, 0);
}
