/* The `resolve` pass: puts what the compiler worked out in the place of how it did. That is a type
 * for the traits that lead to it, a number for a constant expression, and nothing for a template
 * that has no instance. What was needed only on the way is then unreachable. */
#include "reducer/edit/measure.h"
#include "reducer/passes/branches.h"
#include "reducer/passes/calls.h"
#include "reducer/passes/pass.h"
#include "reducer/passes/removal.h"

/* Proposes `text` in the place of some tokens, if it weighs less. Returns the edit, or NULL. */
static Edit *propose_lighter(Pass *pass, const Tree *tree, guint first, guint end,
                             const char *text) {
  guint weight = 0;
  for (guint i = first; i < end; i++) weight += measure_weigh(tree->tokens, i);
  if (measure_weigh_text(text) >= weight) return NULL;
  Edit *edit = pass_propose(pass);
  edit_tokens(edit, tree, first, end, text);
  edit_mark_harmless(edit);
  return edit;
}

static void propose_type(Pass *pass, const Symbol *symbol, TokenRef declared) {
  const Node *name = whole_name(declared), *declarator = name;
  g_autofree char *text = g_strdup(only_text(symbol->types));
  if (!text || strchr(text, '(') || !name->parent) return;
  if (name->kind == NODE_ALIAS) {
    propose_lighter(pass, name->tree, declared.token + 2, name->end - 1, text);
    return;
  }
  while (declarator->parent->kind >= NODE_INITIALIZED && declarator->parent->kind <= NODE_SIGNATURE)
    declarator = declarator->parent;
  const Node *holder = declarator->parent, *type = node_field(holder, "type");
  if (!type || type->end > name->first || type->kind == NODE_RECORD ||
      is_one_of_declarators(declarator))
    return;
  if (name->parent->kind == NODE_ARRAY) text[strcspn(text, "[")] = '\0';
  const Tokens *tokens = name->tree->tokens;
  guint first = type->first;
  while (first > holder->first && tokens_is_any(tokens, first - 1, "const volatile")) first--;
  gboolean implied = tokens_is(tokens, first - 1, "constexpr") && g_str_has_prefix(text, "const ");
  propose_lighter(pass, name->tree, first, name->first, text + (implied ? strlen("const ") : 0));
}

static void propose_initial_value(Pass *pass, const Symbol *symbol, TokenRef declared) {
  const Node *name = token_ref_node(declared), *value = name->next;
  if (only_text(symbol->values) && value && tokens_is(name->tree->tokens, name->end, "="))
    propose_lighter(pass, name->tree, value->first, value->end, only_text(symbol->values));
}

/* Whether a declaration is a template or a specialization with no instance, or an operator with no
 * use. It may still be named, as one of several overloads. */
static gboolean is_unused(const Symbol *symbol, TokenRef declared, const Node *item) {
  gboolean templated = node_enclosing(item, NODE_TEMPLATE) != NULL;
  if (symbol->kind == SYMBOL_FUNCTION)
    return templated ? !symbol->instantiated : symbol_is_operator(symbol) && !symbol->uses->len;
  return symbol->kind == SYMBOL_TYPE && symbol->instantiated &&
         !symbol_has_instance_in(symbol, item) &&
         tokens_is(declared.tree->tokens, declared.token + 1, "<");
}

static void propose_without_unused(Pass *pass, const Symbol *symbol, TokenRef declared) {
  const Node *item = enclosing_statement(token_ref_node(declared));
  if (!item || symbol == pass->view->kernel || !is_unused(symbol, declared, item)) return;
  Edit *edit = pass_propose(pass);
  edit_delete(edit, item);
  for (guint i = 0; symbol->kind == SYMBOL_FUNCTION && i < symbol->declarations->len; i++) {
    const Node *other = enclosing_statement(token_ref_node(token_ref_at(symbol->declarations, i)));
    if (other && other != item) edit_delete(edit, other);
  }
}

static const char *constant_within(const View *view, const Node *node) {
  while (node_is(node, NODE_PARENTHESES) || node_is(node, NODE_CONDITION)) {
    if (symbol_table_constant(view->symbol_table, node)) break;
    node = node->child;
  }
  return node ? symbol_table_constant(view->symbol_table, node) : NULL;
}

void propose_resolutions(Pass *pass) {
  const View *view = pass->view;
  const GPtrArray *symbols = symbol_table_symbols(view->symbol_table);
  for (guint i = 0; i < symbols->len; i++) {
    const Symbol *symbol = symbols->pdata[i];
    for (guint j = 0; j < symbol->declarations->len; j++) {
      TokenRef declared = token_ref_at(symbol->declarations, j);
      if (symbol_table_declared_at(view->symbol_table, declared) != symbol) continue;
      propose_without_unused(pass, symbol, declared);
      if (symbol->declarations->len > 1) continue;
      propose_type(pass, symbol, declared);
      propose_initial_value(pass, symbol, declared);
    }
  }
  FOR_EACH_NODE(node, view) {
    const char *condition = constant_within(view, node_field(node, "condition"));
    if (condition) propose_branch(pass, node, !g_str_equal(condition, "0"));
    const char *value = symbol_table_constant(view->symbol_table, node);
    if (value && node_is_expression(node) && node->kind != NODE_PARENTHESES)
      propose_lighter(pass, node->tree, node->first, node->end, value);
  }
}
