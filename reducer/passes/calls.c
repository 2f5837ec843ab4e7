#include "reducer/passes/calls.h"

const Node *whole_name(TokenRef ref) {
  const Node *node = token_ref_node(ref);
  while (node->parent && (node_is_field(node, "name") || node_is_field(node, "field")))
    node = node->parent;
  return node;
}

const Node *parameters_at(TokenRef declaration) {
  const Node *signature = whole_name(declaration)->parent;
  return node_is(signature, NODE_SIGNATURE) ? node_child(signature, NODE_PARAMETERS) : NULL;
}

CallSite call_at(TokenRef use) {
  const Node *name = whole_name(use), *call = name->parent;
  if (name->kind >= NODE_ASSIGNMENT && name->kind <= NODE_UPDATE)
    return (CallSite){name, NULL, name};
  if (call && tokens_is_any(use.tree->tokens, use.token, "( ) [ ]"))
    return (call->kind == NODE_CALL || call->kind == NODE_SUBSCRIPT) && call->child != name
               ? (CallSite){call, call->child, name}
               : (CallSite){0};
  if (!node_is(call, NODE_CALL) || call->child != name || !node_field(call, "arguments"))
    return (CallSite){0};
  return (CallSite){call, name->kind == NODE_MEMBER ? name->child : NULL,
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
  for (TokenRef ref = {node->tree, node->first}; !symbol && ref.token < node->end; ref.token++)
    symbol = symbol_table_declared_at(view->symbol_table, ref);
  return symbol;
}

const Node *kernel_parameter(const View *view, guint position) {
  return view->kernel && position < view->launch->arguments->items->len
             ? node_nth(parameters_at(main_declaration(view->kernel)), position)
             : NULL;
}
