#include "reducer/passes/copy_lines.h"

#include "reducer/passes/substitutes.h"

char *indentation_of(const Tokens *tokens, guint index) {
  guint start = tokens_at(tokens, index)->range.start;
  return source_slice(tokens->source, (Range){start - tokens_column(tokens, index), start});
}

void append_line_start(GString *text, const Node *sibling) {
  const Tokens *tokens = sibling->tree->tokens;
  guint first = sibling->first;
  while (!tokens_at(tokens, first)->starts_line) first--;
  g_autofree char *indentation = tokens->language->layout == LAYOUT_COLUMNS
                                     ? g_strnfill(FIXED_MARGIN, ' ')
                                     : indentation_of(tokens, first);
  g_string_append_printf(text, "\n%s", indentation);
}

void append_lines(GString *text, const Node *item, guint end, GHashTable *substitutes,
                  const Node *sibling) {
  const Tokens *tokens = item->tree->tokens;
  guint base = tokens_column(tokens, item->first);
  for (guint i = item->first; i < end; i++) {
    const Token *token = tokens_at(tokens, i);
    gboolean starts = token->starts_line && !token->embedded;
    g_autofree char *own = tokens_text(tokens, i),
                    *before = starts ? indentation_of(tokens, i) : NULL;
    if (starts && (token->in_directive || tokens->language->layout == LAYOUT_COLUMNS)) {
      g_string_append_printf(text, "\n%s", before);
    } else if (starts || i == item->first) {
      append_line_start(text, sibling);
      if (starts) g_string_append(text, before + MIN(base, strlen(before)));
    } else {
      g_string_append_len(text, tokens->source->text + token[-1].range.end,
                          token->range.start - token[-1].range.end);
    }
    const char *substitute = substitutes_at(substitutes, i);
    g_string_append(text, substitute ? substitute : own);
  }
}

void edit_insert_lines(Edit *self, const Tree *tree, guint index, GString *lines) {
  if (lines->len) edit_tokens(self, tree, index, index, g_string_append_c(lines, '\n')->str);
}
