#include "reducer/passes/nodes.h"

const Node *enclosing_statement(const Node *node) {
  while (node && !node_is_item(node) && (node->kind < NODE_IF || node->kind > NODE_STATEMENT))
    node = node->parent;
  return node;
}

TokenRef main_declaration(const Symbol *symbol) {
  for (guint i = 0; i < symbol->declarations->len; i++) {
    TokenRef ref = token_ref_at(symbol->declarations, i);
    const Node *item = enclosing_statement(token_ref_node(ref));
    const Tokens *tokens = ref.tree->tokens;
    if (item && (tokens_is(tokens, item->end - 1, "}") || tokens_is(tokens, item->end - 2, "}")))
      return ref;
  }
  return token_ref_at(symbol->declarations, 0);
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

const Node *with_parentheses(const Node *node) {
  while (node_is(node->parent, NODE_PARENTHESES)) node = node->parent;
  return node;
}
