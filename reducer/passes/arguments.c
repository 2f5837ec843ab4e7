#include "reducer/passes/arguments.h"

const Node *argument_for(const View *view, const Node *arguments, const Symbol *symbol,
                         guint position) {
  for (const Node *argument = node_nth(arguments, 0); argument; argument = argument->next)
    if (node_field(argument, "key") && view_symbol(view, argument) == symbol) return argument;
  const Node *argument = node_nth(arguments, position);
  return node_field(argument, "key") ? NULL : argument;
}

const Node *value_for(const View *view, const Node *arguments, const Symbol *symbol,
                      guint position) {
  const Node *argument = argument_for(view, arguments, symbol, position);
  if (argument) return node_field(argument, "key") ? argument->child->next : argument;
  /* A type may stand between the name and its default, beside the name or with it. */
  const Node *name = token_ref_node(token_ref_at(symbol->declarations, 0));
  for (const Node *part = name->parent->kind == NODE_PRIMARY ? name->parent : name; part;
       part = part->next)
    if (tokens_is(part->tree->tokens, part->first - 1, "=")) return part;
  return NULL;
}
