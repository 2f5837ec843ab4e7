#include "reducer/passes/nodes.h"

const Node *enclosing_statement(const Node *node) {
  while (node && !node_is_item(node) && (node->kind < NODE_IF || node->kind > NODE_STATEMENT))
    node = node->parent;
  return node;
}

Spot main_declaration(const Symbol *symbol) {
  for (guint i = 0; i < symbol->declarations->len; i++) {
    Spot spot = spot_at(symbol->declarations, i);
    const Node *item = enclosing_statement(spot_node(spot));
    const Tokens *tokens = spot.tree->tokens;
    if (item && (tokens_is(tokens, item->end - 1, "}") || tokens_is(tokens, item->end - 2, "}")))
      return spot;
  }
  return spot_at(symbol->declarations, 0);
}

const Node *last_child(const Node *node) {
  const Node *last = node->child;
  while (last && last->next) last = last->next;
  return last;
}

gboolean is_head_of_postfix(const Node *node) {
  const Node *parent = node->parent;
  return parent->child == node && parent->kind >= NODE_CALL && parent->kind <= NODE_MEMBER;
}
