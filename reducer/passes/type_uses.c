#include "reducer/passes/type_uses.h"

#include "reducer/passes/removal.h"

/* A use of a type with the `ns::`, the `struct` or the `typename` before it. */
static const Node *whole_type(TokenRef use) {
  const Node *node = token_ref_node(use);
  while (node_is_field(node, "name") && node->parent->kind != NODE_ALIAS) node = node->parent;
  return node->first && tokens_is(use.tree->tokens, node->first - 1, "typename") ? node->parent
                                                                                 : node;
}

Edit *propose_type_replacement(Pass *pass, const Symbol *type, const char *text) {
  Edit *edit = pass_propose(pass);
  edit->alternative = g_str_hash(text);
  for (guint i = 0; i < type->declarations->len; i++) {
    const Node *item = enclosing_statement(token_ref_node(token_ref_at(type->declarations, i)));
    if (item) edit_delete(edit, item);
  }
  for (guint i = 0; i < type->uses->len; i++) {
    TokenRef use = token_ref_at(type->uses, i);
    if (node_size(token_ref_node(use)) == 1)
      edit_node(edit, whole_type(use), text);
    else if (tokens_is(use.tree->tokens, use.token, type->name))
      edit_token_ref(edit, use, text);
  }
  return edit;
}
