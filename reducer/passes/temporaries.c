/* The `temporaries` pass: removes variables that are declared early and set within an expression,
 * as in `(t = a), f(t)`. Macros fix the order of evaluation that way, and so do compilers that
 * write C. A *step* here is an operand of a comma. */
#include "reducer/passes/pass.h"
#include "reducer/passes/removal.h"
#include "reducer/passes/substitutes.h"
#include "reducer/passes/variable_decl.h"

static gboolean has_sign(const Node *node, const char *sign) {
  return node_is(node, NODE_ASSIGNMENT) && node->child && node->child->next &&
         tokens_is(node->tree->tokens, node->child->end, sign);
}

/* What parentheses, or a cast to void, hold; or NULL. */
static const Node *unwrapped(const Node *node) {
  if (node->kind == NODE_PARENTHESES) return node->child;
  gboolean discards = node->kind == NODE_CAST &&
                      tokens_is(node->tree->tokens, node->first + 1, "void") &&
                      tokens_is(node->tree->tokens, node->first + 2, ")");
  return discards ? node_field(node, "value") : NULL;
}

/* Lists the operands of commas, however they are grouped. */
static void list_steps(const Node *node, GPtrArray *steps) {
  if (has_sign(node, ",")) {
    list_steps(node->child, steps);
    list_steps(node->child->next, steps);
  } else if (unwrapped(node)) {
    list_steps(unwrapped(node), steps);
  } else {
    g_ptr_array_add(steps, (gpointer)node);
  }
}

/* Whether a step is the first use of a local variable with no initializer, and sets it. */
static gboolean sets_temporary(const View *view, const Node *step, VariableDecl *variable) {
  const Symbol *symbol =
      has_sign(step, "=") && step->child->kind == NODE_NAME ? view_symbol(view, step->child) : NULL;
  return symbol && variable_decl_find(symbol, variable) && !variable->value &&
         variable->declaration->parent->kind == NODE_BLOCK &&
         variable->declarator->end + 1 == variable->declaration->end &&
         !tokens_is(step->tree->tokens, variable->declarator->first - 1, ",") &&
         symbol->uses->len && token_ref_is_in(token_ref_at(symbol->uses, 0), step->child);
}

static gboolean has_comma(const Node *node) {
  for (const Node *child = node->child; child; child = child->next)
    if (has_comma(child)) return TRUE;
  return has_sign(node, ",");
}

/* Moves a step's value to its one use, or else into a declaration before the statement. Inner
 * commas go first, since the value is copied. */
static gboolean edit_step(Edit *edit, const View *view, const Node *step, const Node *last,
                          GString *declarations) {
  VariableDecl variable;
  if (!sets_temporary(view, step, &variable) || has_comma(step)) return FALSE;
  const GArray *uses = variable.symbol->uses;
  const Node *value = step->child->next, *use = token_ref_node(token_ref_at(uses, uses->len - 1));
  if (uses->len == 2 && !declarations->len && node_contains(last, use) && !node_is_written(use)) {
    g_autofree char *text = operand_text(value, use);
    edit_node(edit, use, text);
  } else {
    append_tokens(declarations, step->tree->tokens, variable.declaration->first,
                  variable.declarator->end, NULL);
    g_autofree char *text = node_text(value);
    g_string_append_printf(declarations, " = %s; ", text);
  }
  edit_delete(edit, variable.declaration);
  return TRUE;
}

static void propose_without_steps(Pass *pass, const Node *comma) {
  const Node *statement = enclosing_statement(comma), *last = comma;
  if (!statement || !node_is_item(statement)) return;
  g_autoptr(GPtrArray) steps = g_ptr_array_new();
  for (; has_sign(last, ","); last = last->child->next) list_steps(last->child, steps);
  g_autoptr(GString) declarations = g_string_new(NULL);
  Edit *edit = pass_propose(pass);
  edit_tokens(edit, comma->tree, comma->first, last->first, NULL);
  for (guint i = 0; i < steps->len; i++) {
    if (edit_step(edit, pass->view, steps->pdata[i], last, declarations)) continue;
    pass_withdraw(pass);
    return;
  }
  guint start = node_range(statement).start;
  edit_add(edit, comma->tree->file, (Range){start, start}, declarations->str);
}

/* `T *x; ... x = a;` becomes `T *x = a;`. */
static void propose_declaration_at(Pass *pass, const Node *step) {
  VariableDecl variable;
  if (!sets_temporary(pass->view, step, &variable)) return;
  const GArray *uses = variable.symbol->uses;
  if (!token_ref_is_in(token_ref_at(uses, uses->len - 1), step->parent->parent)) return;
  g_autoptr(GString) text = g_string_new(NULL);
  append_tokens(text, step->tree->tokens, variable.declaration->first, variable.declarator->end,
                NULL);
  Edit *edit = pass_propose(pass);
  edit_delete(edit, variable.declaration);
  edit_node(edit, step->child, text->str);
}

/* `(t = a, &t)` becomes `(&(a))`. This goes by tokens, since tree-sitter cannot parse it. */
static void propose_only_step(Pass *pass, const Symbol *symbol) {
  if (symbol->kind != SYMBOL_VARIABLE || symbol->uses->len != 2) return;
  TokenRef set = token_ref_at(symbol->uses, 0), use = token_ref_at(symbol->uses, 1);
  const Tokens *tokens = set.tree->tokens;
  guint comma = use.token - 1 - tokens_is(tokens, use.token - 1, "&");
  if (set.tree != use.tree || !tokens_is(tokens, set.token - 1, "(") ||
      !tokens_is(tokens, set.token + 1, "=") || !tokens_is(tokens, comma, ",") ||
      tokens_closer(tokens, set.token - 1) != use.token + 1)
    return;
  Edit *edit = pass_propose(pass);
  edit_tokens(edit, set.tree, comma, use.token + 1, ")");
  edit_tokens(edit, set.tree, set.token, set.token + 2, comma + 1 < use.token ? "&(" : "(");
}

static gboolean is_step(const Node *node) {
  while (unwrapped(node->parent)) node = node->parent;
  return has_sign(node->parent, ",");
}

void propose_without_temporaries(Pass *pass) {
  pass->moves = TRUE;
  const GPtrArray *symbols = symbol_table_symbols(pass->view->symbol_table);
  for (guint i = 0; i < symbols->len; i++) propose_only_step(pass, symbols->pdata[i]);
  FOR_EACH_NODE(node, pass->view) {
    if (has_sign(node, ",") && !is_step(node)) propose_without_steps(pass, node);
    if (node->kind == NODE_STATEMENT && node->child && node_is(node->parent, NODE_BLOCK))
      propose_declaration_at(pass, node->child);
  }
}
