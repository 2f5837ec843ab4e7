/* The `parts` pass, for languages without libclang. It removes the parts of statements that C does
 * not have, or that libclang's types decide there: the frame of a `with` or a module, or a keyword
 * argument. */
#include "reducer/passes/pass.h"
#include "reducer/passes/removal.h"

/* Deletes single arguments of a call. Those of the case's own functions are left to the
 * `parameters` pass. Within an expression, Fortran needs its subscripts and an only argument. */
static void propose_arguments(Pass *pass, const Node *list) {
  const Node *parent = list->parent;
  if (parent->kind == NODE_ARRAY || parent->kind == NODE_SPECIFIER) return;
  const Symbol *callee = node_is_expression(parent) ? view_symbol(pass->view, parent) : NULL;
  gboolean nested = node_is_expression(parent) && parent->parent->kind != NODE_STATEMENT;
  gboolean needed = (callee && callee->kind >= SYMBOL_FUNCTION) ||
                    (nested && list->tree->language->is_fortran && (callee || !node_nth(list, 1)));
  for (const Node *argument = list->child; argument; argument = argument->next) {
    if (needed && !node_field(argument, "key")) continue;
    Edit *edit = pass_propose(pass);
    edit->risk += nested ? 0.7 : 0;
    edit_drop_element(edit, argument);
  }
}

/* Replaces a loop with one iteration, with a constant for each of its variables. */
static void propose_iteration(Pass *pass, const Node *loop, const Node *body,
                              const char *constant) {
  Edit *edit = pass_propose(pass);
  edit->alternative = g_str_hash(constant);
  edit_hoist(edit, loop, body);
  guint hoisted = edit->replacements->len;
  for (const Node *node = loop + 1; node < body; node++) {
    const Symbol *symbol =
        node_is_written(node) ? view_symbol(pass->view, node) : view_declared(pass->view, node);
    for (guint i = 0;
         symbol && !node->child && symbol->kind == SYMBOL_VARIABLE && i < symbol->uses->len; i++)
      if (token_ref_is_in(token_ref_at(symbol->uses, i), body))
        edit_token_ref(edit, token_ref_at(symbol->uses, i), constant);
  }
  if (edit->replacements->len == hoisted) pass_withdraw(pass);
}

/* Proposes a loop's first iteration, and those of the numbers in its head, which are likely its
 * bounds. */
static void propose_iterations(Pass *pass, const Node *loop) {
  const char *first = loop->tree->language->layout == LAYOUT_INDENTED ? "0" : "1";
  const Node *body = node_field(loop, "body");
  if (!body) return;
  propose_iteration(pass, loop, body, first);
  guint count = 0;
  for (const Node *node = loop + 1; node < body && count < 2; node++) {
    g_autofree char *number = node->kind == NODE_LITERAL ? node_text(node) : NULL;
    if (!number || !g_ascii_isdigit(*number) || g_str_equal(number, first)) continue;
    propose_iteration(pass, loop, body, number);
    count++;
  }
}

static void propose_open_module(Pass *pass, const Node *module) {
  const Symbol *symbol = view_declared(pass->view, node_field(module, "declarator"));
  const Node *contents = node_field(module, "contents");
  if (!symbol || !contents || module->tree->language->is_fortran) return;
  Edit *edit = pass_propose(pass);
  edit->exposure = 0;
  edit_hoist(edit, module, contents);
  for (guint i = 0; i < symbol->uses->len; i++) {
    const Node *use = token_ref_node(token_ref_at(symbol->uses, i));
    if (use->parent->kind == NODE_MEMBER)
      edit_tokens(edit, use->tree, use->parent->first, use->end + 1, NULL);
    else
      edit_delete(edit, enclosing_statement(use));
  }
}

/* Deletes a block's name from both its ends. */
static void propose_unnamed_block(Pass *pass, const Node *option) {
  const Symbol *symbol = view_declared(pass->view, node_field(option, "declarator"));
  if (!symbol || !symbol->uses->len) return;
  Edit *edit = pass_propose(pass);
  edit->exposure = 0.1;
  edit_node(edit, option, NULL);
  for (guint i = 0; i < symbol->uses->len; i++) {
    const Node *other = token_ref_node(token_ref_at(symbol->uses, i))->parent;
    if (other->kind != NODE_SPECIFIER) {
      pass_withdraw(pass);
      return;
    }
    edit_node(edit, other->parent->kind == NODE_SPECIFIER ? other->parent : other, NULL);
  }
}

/* In `x = f(y)`, `print(f(y))` or `x && f(y)`, the call may be all that matters. */
static void propose_effects(Pass *pass, const Node *statement, const Node *holder) {
  for (const Node *inner = holder->child; inner; inner = inner->next)
    if (holder != statement && (inner->kind == NODE_CALL || inner->kind == NODE_ASSIGNMENT)) {
      Edit *edit = pass_propose(pass);
      edit->risk += 0.2;
      edit_hoist(edit, statement, inner);
    } else if (node_is_expression(inner) || inner->kind == NODE_ARGUMENTS) {
      propose_effects(pass, statement, inner);
    }
}

void propose_parts(Pass *pass) {
  FOR_EACH_NODE(node, pass->view) {
    const Language *language = node->tree->language;
    if (tree_is_c_at(node->tree, node->first)) continue;
    const Node *whole = node_is_field(node, "branch") ? enclosing_statement(node->parent) : NULL;
    if (whole) edit_hoist(pass_propose(pass), whole, node);
    if (node->kind == NODE_ARGUMENTS) propose_arguments(pass, node);
    if (node->kind == NODE_LOOP) propose_iterations(pass, node);
    if (node->kind == NODE_NAMESPACE) propose_open_module(pass, node);
    if (node->kind == NODE_SPECIFIER) propose_unnamed_block(pass, node);
    if (node->kind == NODE_STATEMENT && !language->is_fortran) propose_effects(pass, node, node);
  }
}
