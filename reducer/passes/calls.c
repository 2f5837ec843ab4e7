#include "reducer/passes/calls.h"

#include "reducer/passes/removal.h"

const Node *whole_name(Spot spot) {
  const Node *node = spot_node(spot);
  while (node->parent && (g_str_equal(node->field, "name") || g_str_equal(node->field, "field")))
    node = node->parent;
  return node;
}

const Node *parameters_at(Spot declaration) {
  const Node *signature = whole_name(declaration)->parent;
  return node_is(signature, NODE_SIGNATURE) ? node_child(signature, NODE_PARAMETERS) : NULL;
}

Call call_at(Spot use) {
  const Node *name = whole_name(use), *call = name->parent;
  if (name->kind >= NODE_ASSIGNMENT && name->kind <= NODE_UPDATE) return (Call){name, NULL, name};
  if (call && tokens_is_any(use.tree->tokens, use.token, "( ) [ ]"))
    return (call->kind == NODE_CALL || call->kind == NODE_SUBSCRIPT) && call->child != name
               ? (Call){call, call->child, name}
               : (Call){0};
  if (!node_is(call, NODE_CALL) || call->child != name || !node_field(call, "arguments"))
    return (Call){0};
  return (Call){call, name->kind == NODE_MEMBER ? name->child : NULL,
                node_field(call, "arguments")};
}

const Node *definition_of(const Symbol *function) {
  if (function->kind != SYMBOL_FUNCTION || !function->declarations->len) return NULL;
  const Node *node = parameters_at(main_declaration(function));
  while (node && node->kind != NODE_FUNCTION && !node_is_item(node)) node = node->parent;
  return node_is(node, NODE_FUNCTION) && node_child(node, NODE_BLOCK) ? node : NULL;
}

const Symbol *first_declared(const View *view, const Node *node) {
  const Symbol *symbol = NULL;
  for (Spot spot = {node->tree, node->first}; !symbol && spot.token < node->end; spot.token++)
    symbol = facts_declared_at(view->facts, spot);
  return symbol;
}

const Node *kernel_parameter(const View *view, guint position) {
  return view->kernel && position < view->launch->arguments->items->len
             ? node_nth(parameters_at(main_declaration(view->kernel)), position)
             : NULL;
}

GHashTable *substitutes_new(void) { return g_hash_table_new_full(NULL, NULL, NULL, g_free); }

void substitutes_put(GHashTable *substitutes, Spot spot, char *text) {
  g_hash_table_insert(substitutes, GUINT_TO_POINTER(spot.token + 1), text);
}

gboolean substitutes_have(GHashTable *substitutes, Spot spot) {
  return g_hash_table_contains(substitutes, GUINT_TO_POINTER(spot.token + 1));
}

void substitute_uses(const Symbol *parameter, NodeKind kind, const char *text,
                     GHashTable *substitutes) {
  for (guint i = 0; parameter && i < parameter->uses->len; i++) {
    Spot use = spot_at(parameter->uses, i);
    substitutes_put(substitutes, use,
                    g_strdup_printf(needs_parentheses(kind, spot_node(use)) ? "(%s)" : "%s", text));
    if (tokens_is(use.tree->tokens, use.token + 1, "..."))
      substitutes_put(substitutes, (Spot){use.tree, use.token + 1}, g_strdup(""));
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
    const char *other =
        substitutes ? g_hash_table_lookup(substitutes, GUINT_TO_POINTER(i + 1)) : NULL;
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
