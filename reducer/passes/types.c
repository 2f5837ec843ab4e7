/* Plainer types: no qualifier, no typedef, `int` for anything, and scalars for aggregates. */
#include "reducer/passes/calls.h"
#include "reducer/passes/members.h"
#include "reducer/passes/pass.h"
#include "reducer/passes/removal.h"
#include "reducer/passes/substitutes.h"

/* A use of a type with the `ns::`, the `struct` or the `typename` before it. */
static const Node *whole_type(TokenRef use) {
  const Node *node = token_ref_node(use);
  while (node_is_field(node, "name") && node->parent->kind != NODE_ALIAS) node = node->parent;
  return node->first && tokens_is(use.tree->tokens, node->first - 1, "typename") ? node->parent
                                                                                 : node;
}

/* Deletes the item that declares a type, and writes `text` wherever the type is named. */
static Edit *propose_substitute(Pass *pass, const Symbol *type, const char *text) {
  Edit *edit = pass_propose(pass);
  edit->variant = g_str_hash(text);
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

static void propose_resolved(Pass *pass, const Symbol *type) {
  TokenRef name = main_declaration(type);
  const Node *item = enclosing_statement(token_ref_node(name));
  if (!item || !type->uses->len) return;
  g_autoptr(GString) meaning = g_string_new(NULL);
  if (item->kind == NODE_TYPEDEF && name.token + 2 == item->end)
    append_tokens(meaning, item->tree->tokens, item->first + 1, name.token, NULL);
  else if (item->kind == NODE_ALIAS)
    append_tokens(meaning, item->tree->tokens, name.token + 2, item->end - 1, NULL);
  g_string_replace(meaning, "long long", "long", 1);
  if (meaning->len && !strchr(meaning->str, '{'))
    edit_mark_harmless(propose_substitute(pass, type, meaning->str));
  /* What is written there may not mean the same elsewhere. */
  const char *resolved = only_text(type->types);
  if (resolved && item->parent->kind == NODE_MEMBERS && !g_str_equal(resolved, meaning->str))
    edit_mark_harmless(propose_substitute(pass, type, resolved));
  if (!meaning->len) propose_substitute(pass, type, "int")->risk += 0.5;
}

static void propose_void(Pass *pass, const Node *function, const Node *type) {
  Edit *edit = pass_propose(pass);
  edit->variant = 1;
  edit_node(edit, type, "void");
  for (const Node *node = function + 1; node < function->tree->end && node_contains(function, node);
       node++)
    if (node->kind == NODE_RETURN && node->child) edit_node(edit, node, ";");
}

static void propose_plainer(Pass *pass, const Node *type) {
  const Tokens *tokens = type->tree->tokens;
  const Node *parent = type->parent;
  if (parent->kind == NODE_FUNCTION && !tokens_is(tokens, type->first, "void"))
    propose_void(pass, parent, type);
  if (node_size(type) == 1 && tokens_is_any(tokens, type->first, "int void")) return;
  /* A struct has users that an int would not serve, until very little is left. */
  const Symbol *named = view_symbol(pass->view, type);
  if (named && tokens->code->len > SMALL_FILE_TOKENS) return;
  Edit *edit = pass_propose(pass);
  edit->risk += 0.3;
  edit_node(edit, type, "int");
  if (tokens_is(tokens, type->end, "*") && parent->kind == NODE_DECLARATION && named) {
    edit_node(edit = pass_propose(pass), type, "void");
    edit->variant = 2;
  }
  for (guint i = type->first + 1; i < type->end; i++)
    if (tokens_is_any(tokens, i, "int long") &&
        tokens_is_any(tokens, i - 1, "unsigned long short") &&
        !(tokens_is(tokens, i, "long") && tokens_is(tokens, i - 1, "unsigned"))) {
      edit_token_ref(edit = pass_propose(pass), (TokenRef){type->tree, i}, NULL);
      edit->risk += 0.1;
    }
}

/* Without these a function or a variable is no longer the device's. */
static gboolean is_essential(const Tree *tree, Range decoration) {
  guint token = tokens_find(tree->tokens, decoration.start);
  return tokens_is_any(tree->tokens, token, "__global__ __device__") &&
         !tokens_is(tree->tokens, token - 1, "__host__");
}

void propose_simpler_types(Pass *pass) {
  const View *view = pass->view;
  for (guint file = 0; file < view->trees->len; file++) {
    const Tree *tree = view->trees->pdata[file];
    for (guint i = 0; i < tree->decorations->len; i++) {
      Range decoration = g_array_index(tree->decorations, Range, i);
      if (!is_essential(tree, decoration)) edit_add(pass_propose(pass), file, decoration, NULL);
    }
  }
  FOR_EACH_NODE(node, view) {
    if (node->kind == NODE_SPECIFIER) {
      Edit *edit = pass_propose(pass);
      edit_node(edit, node, NULL);
      edit->exposure = 0.3;
    } else if (node_is_field(node, "type") &&
               (node->kind == NODE_TYPE || node->kind == NODE_PRIMARY)) {
      propose_plainer(pass, node);
    }
  }
  const GPtrArray *symbols = symbol_table_symbols(view->symbol_table);
  for (guint i = 0; i < symbols->len; i++) {
    const Symbol *symbol = symbols->pdata[i];
    if (symbol->kind == SYMBOL_TYPE && symbol->declarations->len) propose_resolved(pass, symbol);
  }
}

/* `a[i]` becomes `a`, everywhere, and its initializer the first element. */
static void propose_element_only(Pass *pass, const Symbol *array) {
  const Node *name = token_ref_node(token_ref_at(array->declarations, 0)),
             *declarator = name->parent;
  if (!node_is(declarator, NODE_ARRAY)) return;
  Edit *edit = pass_propose(pass);
  edit_tokens(edit, name->tree, name->end, declarator->end, NULL);
  const Node *list = node_child(declarator->parent, NODE_INITIALIZERS);
  if (list && list->child) edit_hoist(edit, list, list->child);
  for (guint i = 0; i < array->uses->len; i++) {
    TokenRef use = token_ref_at(array->uses, i);
    const Tokens *tokens = use.tree->tokens;
    if (tokens_is(tokens, use.token + 1, "["))
      edit_tokens(edit, use.tree, use.token + 1,
                  MIN(tokens_closer(tokens, use.token + 1) + 1, tokens->code->len), NULL);
  }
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
  Edit *edit = propose_substitute(pass, type, text->str);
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

/* `T{a, b}.y` becomes `b`. Which member is which is for the test to say. */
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
      propose_element_only(pass, symbol);
    if (symbol->kind == SYMBOL_FIELD) propose_member_only(pass, symbol);
  }
  FOR_EACH_NODE(node, pass->view) {
    if (node->kind == NODE_MEMBER) propose_selected(pass, node);
    if (node->kind == NODE_SUBSCRIPT && node->child) propose_dereference(pass, node);
  }
}
