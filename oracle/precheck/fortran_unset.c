#include "oracle/precheck/fortran_unset.h"

static const Symbol *symbol_at(const SymbolTable *symbol_table, const Node *node) {
  return symbol_table_symbol_at(symbol_table, (TokenRef){node->tree, node->first});
}

typedef enum { ACCESS_NONE, ACCESS_READS, ACCESS_SETS } Access;

/* Calls are followed only so far, as they may be recursive. */
enum { DEEPEST_CALL = 6 };

static Access first_access(const SymbolTable *symbol_table, const Symbol *symbol, guint depth);

/* What a call does first to one of its arguments. A procedure that is not in the sources may set
 * anything, but an intrinsic function does not. */
static Access access_by_call(const SymbolTable *symbol_table, const Node *call,
                             const Node *argument, guint depth) {
  const Symbol *callee = symbol_at(symbol_table, call);
  const Node *signature = callee && callee->kind == SYMBOL_FUNCTION
                              ? token_ref_node(token_ref_at(callee->declarations, 0))->parent
                              : NULL;
  if (!signature || depth >= DEEPEST_CALL || node_field(argument, "key"))
    return call->parent->kind == NODE_STATEMENT || signature ? ACCESS_SETS : ACCESS_READS;
  const Node *parameter = node_nth(node_child(signature, NODE_PARAMETERS), 0);
  for (const Node *other = argument->parent->child; parameter && other != argument;
       other = other->next)
    parameter = parameter->next;
  const Symbol *dummy = parameter ? symbol_at(symbol_table, parameter) : NULL;
  return dummy ? first_access(symbol_table, dummy, depth + 1) : ACCESS_SETS;
}

/* What the use at `node` does. An access to a member counts for the member, and not for its
 * object. */
static Access access_at(const SymbolTable *symbol_table, const Node *node, guint depth) {
  if (node_is_field(node, "declarator"))
    return node->parent->kind == NODE_INITIALIZED || node->parent->parent->kind == NODE_INITIALIZED
               ? ACCESS_SETS
               : ACCESS_NONE;
  if (node_is_field(node, "key") || node_is_field(node, "name"))
    return node_is_field(node, "name") && node->parent->kind == NODE_OTHER ? ACCESS_SETS
                                                                           : ACCESS_NONE;
  if (node_is_field(node, "field")) node = node->parent;
  while ((node->parent->kind == NODE_CALL || node->parent->kind == NODE_SUBSCRIPT) &&
         node->parent->child == node)
    node = node->parent;
  if (node_is_written(node)) return ACCESS_SETS;
  if (node->parent->kind == NODE_MEMBER || node->parent->kind == NODE_LIST) return ACCESS_NONE;
  if (node_field(node->parent, "key")) node = node->parent;
  const Node *user = node->parent->parent;
  if (node->parent->kind != NODE_ARGUMENTS || user->kind == NODE_SUBSCRIPT) return ACCESS_READS;
  if (user->kind == NODE_CALL)
    return tokens_is_any(user->tree->tokens, user->first,
                         "size kind shape lbound ubound len allocated")
               ? ACCESS_NONE
               : access_by_call(symbol_table, user, node, depth);
  guint keyword = user->first + (tokens_at(user->tree->tokens, user->first)->kind == TOKEN_NUMBER);
  if (tokens_is_any(user->tree->tokens, keyword, "allocate deallocate")) return ACCESS_NONE;
  return tokens_is_any(user->tree->tokens, keyword, "print write stop") ? ACCESS_READS
                                                                        : ACCESS_SETS;
}

static const Node *unit_of(TokenRef ref) {
  const Node *node = token_ref_node(ref);
  while (node && node->reach != REACH_ASSIGNED) node = node->parent;
  return node;
}

/* Whether a symbol is first read or set. Within a procedure this goes by the order of the text,
 * except that `x = x + 1` reads first. Of several procedures, one that sets it first may run
 * first. */
static Access first_access(const SymbolTable *symbol_table, const Symbol *symbol, guint depth) {
  Access first =
      access_at(symbol_table, token_ref_node(token_ref_at(symbol->declarations, 0)), depth);
  const Node *reader = NULL;
  for (guint i = 0; first != ACCESS_SETS && i < symbol->uses->len; i++) {
    TokenRef use = token_ref_at(symbol->uses, i);
    Access access = first && unit_of(use) == reader
                        ? ACCESS_NONE
                        : access_at(symbol_table, token_ref_node(use), depth);
    const Node *assignment =
        access == ACCESS_SETS ? node_enclosing(token_ref_node(use), NODE_ASSIGNMENT) : NULL;
    for (guint j = i + 1; assignment && j < symbol->uses->len &&
                          token_ref_is_in(token_ref_at(symbol->uses, j), assignment);
         j++)
      if (access_at(symbol_table, token_ref_node(token_ref_at(symbol->uses, j)), depth) ==
          ACCESS_READS)
        access = ACCESS_READS;
    if (!access) continue;
    first = access;
    reader = unit_of(use);
  }
  return first;
}

/* A type's constructor sets all its members. */
static gboolean is_constructed(const SymbolTable *symbol_table, const Symbol *field) {
  const Node *name =
      node_field(node_enclosing(token_ref_node(token_ref_at(field->declarations, 0)), NODE_RECORD),
                 "declarator");
  const Symbol *type = name ? symbol_at(symbol_table, name) : NULL;
  for (guint i = 0; type && i < type->uses->len; i++)
    if (token_ref_node(token_ref_at(type->uses, i))->parent->kind == NODE_CALL) return TRUE;
  return FALSE;
}

/* A function's result is read when it returns. */
UnsetRead fortran_find_unset(const SymbolTable *symbol_table, const Symbol *symbol) {
  const Node *name = token_ref_node(token_ref_at(symbol->declarations, 0));
  gboolean result = symbol->kind == SYMBOL_FUNCTION
                        ? tokens_is(name->tree->tokens, name->first - 1, "function") &&
                              !node_field(name->parent->parent, "result")
                        : node_is_field(name->parent->parent, "result");
  if (!result && symbol->kind != SYMBOL_VARIABLE &&
      (symbol->kind != SYMBOL_FIELD || is_constructed(symbol_table, symbol)))
    return (UnsetRead){0};
  gboolean read = result, set = access_at(symbol_table, name, 0) == ACCESS_SETS;
  for (guint i = 0; i < symbol->uses->len; i++) {
    Access access = access_at(symbol_table, token_ref_node(token_ref_at(symbol->uses, i)), 0);
    read |= access == ACCESS_READS;
    set |= access == ACCESS_SETS;
  }
  return (UnsetRead){read && !set, symbol->kind != SYMBOL_FUNCTION &&
                                       first_access(symbol_table, symbol, 0) == ACCESS_READS};
}
