#include "reducer/passes/arrays.h"

const Node *array_expression(TokenRef use) {
  const Node *name = token_ref_node(use);
  return with_parentheses(node_is_field(name, "field") ? name->parent : name);
}

/* Subscripts are found by their tokens, so that those in macros and in unparsed code go too. */
Edit *propose_first_element(Pass *pass, const Symbol *array) {
  const Node *name = token_ref_node(token_ref_at(array->declarations, 0));
  if (!node_is(name->parent, NODE_ARRAY)) return NULL;
  Edit *edit = pass_propose(pass);
  edit_tokens(edit, name->tree, name->end, name->parent->end, NULL);
  for (guint i = 0; i < array->uses->len; i++) {
    TokenRef use = token_ref_at(array->uses, i);
    const Tokens *tokens = use.tree->tokens;
    guint open = node_size(token_ref_node(use)) == 1 ? array_expression(use)->end : use.token + 1;
    if (tokens_is(tokens, open, "["))
      edit_tokens(edit, use.tree, open, MIN(tokens_closer(tokens, open) + 1, tokens->code->len),
                  NULL);
  }
  return edit;
}
