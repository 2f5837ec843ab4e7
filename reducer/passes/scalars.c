/* The `scalars` pass: puts a scalar in the place of an array or a struct. */
#include "reducer/passes/arrays.h"
#include "reducer/passes/calls.h"
#include "reducer/passes/members.h"
#include "reducer/passes/pass.h"
#include "reducer/passes/removal.h"
#include "reducer/passes/substitutes.h"
#include "reducer/passes/type_uses.h"

/* `a[i]` becomes `a`, everywhere, and its initializer the first element. */
static void propose_indexed_array(Pass *pass, const Symbol *array) {
  Edit *edit = propose_first_element(pass, array);
  if (!edit) return;
  const Node *declarator = token_ref_node(token_ref_at(array->declarations, 0))->parent;
  const Node *list = node_child(declarator->parent, NODE_INITIALIZERS);
  if (list && list->child) edit_hoist(edit, list, list->child);
}

/* A struct becomes the type of one of its members, and `s.member` becomes `s`. */
static void propose_member_only(Pass *pass, const Symbol *field) {
  const Node *name = token_ref_node(token_ref_at(field->declarations, 0)),
             *member = enclosing_statement(name);
  const Node *record = node_enclosing(member, NODE_RECORD),
             *record_name = node_field(record, "name");
  const Symbol *type = record_name ? view_symbol(pass->view, record_name) : NULL;
  if (!type || type->kind != SYMBOL_TYPE || node_nth(member->parent, 2)) return;
  g_autoptr(GString) text = g_string_new(NULL);
  append_tokens(text, member->tree->tokens, member->first, name->first, NULL);
  Edit *edit = propose_type_replacement(pass, type, text->str);
  edit_unwrap_arguments(edit, pass->view, field);
  /* The `[N]` of an array goes after the name of each thing that had the struct's type. */
  g_string_truncate(text, 0);
  append_tokens(text, member->tree->tokens, name->end, member->end - 1, NULL);
  for (guint i = 0; text->len && i < type->uses->len; i++) {
    TokenRef use = token_ref_at(type->uses, i);
    if (use.token + 2 < use.tree->tokens->code->len)
      edit_tokens(edit, use.tree, use.token + 2, use.token + 2, text->str);
  }
  for (guint i = 0; i < field->uses->len; i++) {
    TokenRef use = token_ref_at(field->uses, i);
    edit_tokens(edit, use.tree, use.token - 1, use.token + 1,
                tokens_is(use.tree->tokens, use.token - 1, "->") ? "[0]" : NULL);
  }
}

/* A kernel's parameter that is a struct becomes a parameter for each member. */
static void propose_spread(Pass *pass, const Node *parameter, const Value *argument) {
  const Symbol *symbol = first_declared(pass->view, parameter);
  const GPtrArray *fields =
      symbol && symbol->type == TYPE_STRUCT && symbol->record ? symbol->record->fields : NULL;
  if (!fields || argument->kind != VALUE_LIST || argument->items->len != fields->len) return;
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; i < fields->len; i++) {
    const Node *member = enclosing_statement(token_ref_node(main_declaration(fields->pdata[i])));
    if (!member) return;
    append_tokens(g_string_append(text, i ? ", " : ""), member->tree->tokens, member->first,
                  member->end - 1, NULL);
  }
  Edit *edit = pass_propose(pass);
  edit_node(edit, parameter, text->str);
  for (guint i = 0; i < symbol->uses->len; i++) {
    TokenRef use = token_ref_at(symbol->uses, i);
    if (tokens_is(use.tree->tokens, use.token + 1, "."))
      edit_tokens(edit, use.tree, use.token, use.token + 2, NULL);
  }
  if (symbol->record->uses->len == 1)
    edit_delete(edit, enclosing_statement(token_ref_node(main_declaration(symbol->record))));
  edit_add(edit, pass->view->launch_file, (Range){argument->range.start, argument->range.start + 1},
           NULL);
  edit_add(edit, pass->view->launch_file,
           (Range){value_item(argument, fields->len - 1)->range.end, argument->range.end}, NULL);
}

/* `p[i]` becomes `*p`. */
static void propose_dereference(Pass *pass, const Node *subscript) {
  const Node *pointer = subscript->child;
  if (node_size(subscript) != node_size(pointer) + 3 || needs_parentheses(NODE_UNARY, subscript) ||
      symbol_table_typing(pass->view->symbol_table, pointer).kind != TYPE_POINTER)
    return;
  Edit *edit = pass_propose(pass);
  edit_tokens(edit, pointer->tree, pointer->end, subscript->end, NULL);
  guint start = node_range(pointer).start;
  edit_add(edit, pointer->tree->file, (Range){start, start}, "*");
  if (tokens_is(pointer->tree->tokens, pointer->end + 1, "0")) edit_mark_harmless(edit);
}

/* `T{a, b}.y` becomes `b`. Each element is proposed, and the test tells which is the member's. */
static void propose_selected(Pass *pass, const Node *member) {
  const Node *object = member->child;
  while (node_is(object, NODE_PARENTHESES)) object = object->child;
  const Node *list = node_is(object, NODE_CALL) ? node_child(object, NODE_INITIALIZERS) : NULL;
  for (const Node *element = node_nth(list, 0); element; element = element->next)
    if (element->kind != NODE_LITERAL) edit_hoist(pass_propose(pass), member, element);
}

void propose_scalars(Pass *pass) {
  const View *view = pass->view;
  const Node *parameter;
  for (guint i = 0; (parameter = kernel_parameter(view, i)); i++)
    propose_spread(pass, parameter, value_item(view->launch->arguments, i));
  const GPtrArray *symbols = symbol_table_symbols(pass->view->symbol_table);
  for (guint i = 0; i < symbols->len; i++) {
    const Symbol *symbol = symbols->pdata[i];
    if (symbol->declarations->len != 1) continue;
    if (symbol->kind == SYMBOL_VARIABLE || symbol->kind == SYMBOL_FIELD)
      propose_indexed_array(pass, symbol);
    if (symbol->kind == SYMBOL_FIELD) propose_member_only(pass, symbol);
  }
  FOR_EACH_NODE(node, pass->view) {
    if (node->kind == NODE_MEMBER) propose_selected(pass, node);
    if (node->kind == NODE_SUBSCRIPT && node->child) propose_dereference(pass, node);
  }
}
