/* The `parameters` pass: removes a parameter of a function, with its argument wherever one is
 * passed. */
#include "reducer/passes/calls.h"
#include "reducer/passes/pass.h"
#include "reducer/passes/reference.h"
#include "reducer/passes/removal.h"

static const Value *launch_argument(const View *view, const Symbol *function, guint position) {
  gboolean passed = function == view->kernel && position < view->launch->arguments->items->len;
  return passed ? value_item(view->launch->arguments, position) : NULL;
}

static Edit *propose_without(Pass *pass, const Symbol *function, const Node *parameter,
                             guint position) {
  Edit *edit = pass_propose(pass);
  edit_drop_element(edit, parameter);
  for (guint i = 0; i < function->declarations->len; i++) {
    const Node *list = parameters_at(token_ref_at(function->declarations, i));
    if (list != parameter->parent) edit_drop_nth(edit, list, position);
  }
  for (guint i = 0; i < function->uses->len; i++) {
    TokenRef use = token_ref_at(function->uses, i);
    CallSite call = call_at(use);
    if (call.node && call.node == call.arguments) continue;
    edit_drop_nth(edit, call.node ? call.arguments : parameters_at(use), position);
  }
  if (launch_argument(pass->view, function, position))
    edit_drop_value(edit, pass->view, pass->view->launch->arguments, position);
  edit_drop_host_argument(edit, pass->view, function, position);
  return edit;
}

/* The text of the first argument that is a literal, or NULL. */
static char *constant_argument(const View *view, const Symbol *function, guint position) {
  const Value *value = launch_argument(view, function, position);
  if (value && value->kind == VALUE_EXPRESSION) return g_strdup(value->text);
  for (guint i = 0; i < function->uses->len; i++) {
    const Node *argument = node_nth(call_at(token_ref_at(function->uses, i)).arguments, position);
    if (node_is(argument, NODE_LITERAL)) return node_text(argument);
  }
  return host_literal_argument(view, function, position);
}

static void propose_function_parameter(Pass *pass, const Symbol *function, const Node *parameter,
                                       guint position) {
  const Symbol *symbol = first_declared(pass->view, parameter);
  Edit *edit = propose_without(pass, function, parameter, position);
  const Value *argument = launch_argument(pass->view, function, position);
  const char *literal = argument && argument->kind == VALUE_EXPRESSION ? argument->text : NULL;
  if (symbol && literal) edit_host_uses(edit, pass->view, symbol->name, literal);
  if (!symbol || !symbol->uses->len) {
    edit->exposure = 0.2;
    return;
  }
  edit->risk += 0.2;
  if (edit_fix_uses(edit, pass->view, parameter, PATCH_USES) < 0) pass_withdraw(pass);
  g_autofree char *constant = constant_argument(pass->view, function, position);
  if (!constant) return;
  edit = propose_without(pass, function, parameter, position);
  edit->alternative = 1;
  edit->exposure = 0.5;
  edit_all_uses(edit, symbol, constant);
  if (literal) edit_host_uses(edit, pass->view, symbol->name, literal);
}

void propose_parameters(Pass *pass) {
  const GPtrArray *symbols = symbol_table_symbols(pass->view->symbol_table);
  for (guint i = 0; i < symbols->len; i++) {
    const Symbol *function = symbols->pdata[i];
    if (function->kind != SYMBOL_FUNCTION || !function->declarations->len) continue;
    const Node *list = parameters_at(main_declaration(function));
    guint position = 0;
    for (const Node *parameter = list ? list->child : NULL; parameter; parameter = parameter->next)
      propose_function_parameter(pass, function, parameter, position++);
  }
}
