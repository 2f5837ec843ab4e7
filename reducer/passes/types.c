/* The `types` pass: drops qualifiers, resolves typedefs, and puts `int` or `void` in the place of
 * other types. */
#include "reducer/passes/pass.h"
#include "reducer/passes/substitutes.h"
#include "reducer/passes/type_uses.h"

/* Replaces a typedef or an alias with what it stands for, and any other named type with `int`. */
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
    edit_mark_harmless(propose_type_replacement(pass, type, meaning->str));
  /* What is written in a class may not mean the same outside it. */
  const char *resolved = only_text(type->types);
  if (resolved && item->parent->kind == NODE_MEMBERS && !g_str_equal(resolved, meaning->str))
    edit_mark_harmless(propose_type_replacement(pass, type, resolved));
  if (!meaning->len) propose_type_replacement(pass, type, "int")->risk += 0.5;
}

static void propose_void(Pass *pass, const Node *function, const Node *type) {
  Edit *edit = pass_propose(pass);
  edit->alternative = 1;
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
  /* The users of a struct would not compile with an int, until very little is left. */
  const Symbol *named = view_symbol(pass->view, type);
  if (named && tokens->code->len > SMALL_FILE_TOKENS) return;
  Edit *edit = pass_propose(pass);
  edit->risk += 0.3;
  edit_node(edit, type, "int");
  if (tokens_is(tokens, type->end, "*") && parent->kind == NODE_DECLARATION && named) {
    edit_node(edit = pass_propose(pass), type, "void");
    edit->alternative = 2;
  }
  for (guint i = type->first + 1; i < type->end; i++)
    if (tokens_is_any(tokens, i, "int long") &&
        tokens_is_any(tokens, i - 1, "unsigned long short") &&
        !(tokens_is(tokens, i, "long") && tokens_is(tokens, i - 1, "unsigned"))) {
      edit_token_ref(edit = pass_propose(pass), (TokenRef){type->tree, i}, NULL);
      edit->risk += 0.1;
    }
}

/* Whether a function or a variable would no longer be the device's without this decoration. */
static gboolean makes_device_code(const Tree *tree, Range decoration) {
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
      if (!makes_device_code(tree, decoration))
        edit_add(pass_propose(pass), file, decoration, NULL);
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
