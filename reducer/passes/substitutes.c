#include "reducer/passes/substitutes.h"

#include "reducer/passes/calls.h"

GHashTable *substitutes_new(void) { return g_hash_table_new_full(NULL, NULL, NULL, g_free); }

void substitutes_put(GHashTable *substitutes, TokenRef ref, char *text) {
  g_hash_table_insert(substitutes, GUINT_TO_POINTER(ref.token + 1), text);
}

gboolean substitutes_have(GHashTable *substitutes, TokenRef ref) {
  return g_hash_table_contains(substitutes, GUINT_TO_POINTER(ref.token + 1));
}

const char *substitutes_at(GHashTable *substitutes, guint token) {
  return substitutes ? g_hash_table_lookup(substitutes, GUINT_TO_POINTER(token + 1)) : NULL;
}

void substitute_uses(const Symbol *parameter, NodeKind kind, const char *text,
                     GHashTable *substitutes) {
  for (guint i = 0; parameter && i < parameter->uses->len; i++) {
    TokenRef use = token_ref_at(parameter->uses, i);
    substitutes_put(
        substitutes, use,
        g_strdup_printf(needs_parentheses(kind, token_ref_node(use)) ? "(%s)" : "%s", text));
    if (tokens_is(use.tree->tokens, use.token + 1, "..."))
      substitutes_put(substitutes, (TokenRef){use.tree, use.token + 1}, g_strdup(""));
  }
}

void substitute_arguments(const View *view, const Node *parameters, const Node *argument,
                          GHashTable *inner, GHashTable *substitutes) {
  for (const Node *parameter = node_nth(parameters, 0); parameter; parameter = parameter->next) {
    const Node *first = argument ? argument : node_field(parameter, "default_value"), *last = first;
    if (!first) return;
    gboolean pack = tokens_is(parameter->tree->tokens, parameter->end - 2, "...");
    while (pack && last->next) last = last->next;
    g_autoptr(GString) text = g_string_new(NULL);
    append_tokens(text, first->tree->tokens, first->first, last->end, argument ? inner : NULL);
    substitute_uses(first_declared(view, parameter), first->kind, text->str, substitutes);
    argument = argument ? last->next : NULL;
  }
}

void append_tokens(GString *text, const Tokens *tokens, guint first, guint end,
                   GHashTable *substitutes) {
  for (guint i = first; i < end; i++) {
    const Token *token = tokens_at(tokens, i);
    const char *other = substitutes_at(substitutes, i);
    g_autofree char *own = tokens_text(tokens, i);
    const char *next = other ? other : own;
    gboolean as_written = i > first && !other &&
                          !(substitutes && g_hash_table_contains(substitutes, GUINT_TO_POINTER(i)));
    if (token->starts_line && (i > first || token->in_directive))
      g_string_append_c(text, '\n');
    else if (text->len && ((i > first && token[-1].range.end < token->range.start) ||
                           (!as_written && tokens_would_join(text->str[text->len - 1], *next))))
      g_string_append_c(text, ' ');
    g_string_append(text, next);
  }
}

void append_node(GString *text, const Node *node, GHashTable *substitutes) {
  append_tokens(text, node->tree->tokens, node->first, node->end, substitutes);
}

void append_expression(GString *text, const Node *expression, const Node *place,
                       GHashTable *substitutes) {
  gboolean wrap = needs_parentheses(expression->kind, place);
  if (wrap) g_string_append_c(text, '(');
  append_node(text, expression, substitutes);
  if (wrap) g_string_append_c(text, ')');
}
