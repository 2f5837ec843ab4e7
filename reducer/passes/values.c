/* The `values` pass: replaces an expression with the value that it had in a traced run. A literal
 * often lets the optimizer fold the bug away, so the value may also come from the launch, as a new
 * argument or through a new pointer. */
#include "reducer/passes/calls.h"
#include "reducer/passes/known_values.h"
#include "reducer/passes/pass.h"
#include "reducer/passes/variable_decl.h"

static void propose_literal(Pass *pass, const Node *node, const KnownValue *known) {
  g_autofree char *text = known_value_literal(known);
  if (!text || node_is_written(node) || (node_size(node) == 1 && known->number < 0)) return;
  Edit *edit = pass_propose(pass);
  edit->risk += known->risk;
  edit_node(edit, node, text);
}

/* The kernel, where new arguments can be added to it. */
typedef struct {
  Pass *pass;
  const Node *parameters, *body;
  guint names; /* how many have been handed out */
} KernelExtender;

static void edit_add_argument(Edit *edit, const KernelExtender *self, const char *type,
                              const char *name, const KnownValue *known, gboolean loaded) {
  const View *view = self->pass->view;
  edit->risk += known->risk;
  const char *comma = self->parameters->child ? ", " : "";
  g_autofree char *number = number_format(known->number, &known->type);
  g_autofree char *parameter = g_strdup_printf("%s%s %s%s", comma, type, loaded ? "*" : "", name);
  g_autofree char *argument =
      g_strdup_printf("%s%s%s%s", comma, loaded ? "{" : "", number, loaded ? "}" : "");
  guint in_source = node_range(self->parameters).end - 1,
        in_launch = view->launch->arguments->range.end - 1;
  edit_add(edit, self->parameters->tree->file, (Range){in_source, in_source}, parameter);
  edit_add(edit, view->launch_file, (Range){in_launch, in_launch}, argument);
}

static void propose_argument(KernelExtender *self, const Node *node, const KnownValue *known,
                             gboolean loaded) {
  /* A variable that is read only here is deleted too, which may make up for the new parameter. */
  const Symbol *read = view_symbol(self->pass->view, node);
  VariableDecl variable;
  gboolean last =
      read && read->uses->len == 1 && node_size(node) > 1 && variable_decl_find(read, &variable);
  if (!last && node_size(node) < (loaded ? 7 : 5)) return;
  g_autofree char *name = fresh_name(self->pass->view, &self->names),
                  *use = g_strconcat(loaded ? "*" : "", name, NULL);
  Edit *edit = pass_propose(self->pass);
  edit->alternative = 1 + loaded;
  edit->exposure = 0.5;
  edit_node(edit, node, use);
  if (last) edit_drop_variable(edit, &variable);
  edit_add_argument(edit, self, known->type_name, name, known, loaded);
}

/* A variable becomes a parameter, and keeps its name. */
static void propose_promotion(KernelExtender *self, const Symbol *symbol) {
  VariableDecl variable;
  KnownValue known;
  if (!variable_decl_find(symbol, &variable) || !variable.value ||
      !type_kind_is_number(symbol->type) || !symbol->uses->len ||
      !token_ref_is_in(token_ref_at(symbol->uses, 0), self->body) ||
      !node_is_item(variable.declaration))
    return;
  const Node *read = variable.written ? NULL : token_ref_node(token_ref_at(symbol->uses, 0));
  if (!(read && known_value_find(self->pass->view, read, &known)) &&
      !known_value_find(self->pass->view, variable.value, &known))
    return;
  g_autofree char *type = node_text(variable.type);
  Edit *edit = pass_propose(self->pass);
  edit->exposure = 0.5;
  edit_drop_variable(edit, &variable);
  edit_add_argument(edit, self, g_str_equal(type, "auto") ? known.type_name : type, symbol->name,
                    &known, FALSE);
}

/* A buffer that is only read keeps just the elements that were read; with `scalars`, it becomes one
 * argument for each. */
static void propose_gathered(KernelExtender *self, const Node *parameter, const Value *argument,
                             gboolean scalars) {
  const View *view = self->pass->view;
  const Symbol *symbol = first_declared(view, parameter);
  if (!symbol || symbol->type != TYPE_POINTER || !symbol->uses->len || symbol->uses->len > 16)
    return;
  g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free),
                       names = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GString) parameters = g_string_new(NULL);
  Edit *edit = pass_propose(self->pass);
  edit->alternative = scalars;
  edit->exposure = 0.3;
  for (guint i = 0; i < symbol->uses->len; i++) {
    const Node *element = token_ref_node(token_ref_at(symbol->uses, i))->parent;
    KnownValue known;
    if (!(node_is(element, NODE_SUBSCRIPT) || node_is(element, NODE_UNARY)) ||
        !known_value_find(view, element, &known) || known.risk) {
      pass_withdraw(self->pass);
      return;
    }
    g_autofree char *number = number_format(known.number, &known.type);
    guint index = values->len;
    if (!g_ptr_array_find_with_equal_func(values, number, g_str_equal, &index)) {
      g_ptr_array_add(values, g_steal_pointer(&number));
      g_ptr_array_add(names, scalars
                                 ? fresh_name(view, &self->names)
                                 : g_strdup_printf(index ? "%s[%u]" : "*%s", symbol->name, index));
      g_string_append_printf(parameters, "%s%s %s", index ? ", " : "", known.type_name,
                             (char *)names->pdata[index]);
    }
    edit_node(edit, element, names->pdata[index]);
  }
  g_ptr_array_add(values, NULL);
  g_autofree char *joined = g_strjoinv(", ", (char **)values->pdata),
                  *list = g_strconcat("{", joined, "}", NULL);
  edit_add(edit, view->launch_file, argument->range, scalars ? joined : list);
  if (scalars) edit_node(edit, parameter, parameters->str);
}

static void propose_arguments(Pass *pass, const Node *function) {
  const View *view = pass->view;
  KernelExtender kernel = {pass, parameters_at(main_declaration(view->kernel)),
                           node_child(function, NODE_BLOCK), 0};
  const Node *parameter;
  for (guint i = 0; (parameter = kernel_parameter(view, i)); i++)
    for (gboolean scalars = FALSE; scalars <= TRUE; scalars++)
      propose_gathered(&kernel, parameter, value_item(view->launch->arguments, i), scalars);
  const GPtrArray *symbols = symbol_table_symbols(view->symbol_table);
  for (guint i = 0; i < symbols->len; i++) propose_promotion(&kernel, symbols->pdata[i]);
  FOR_EACH_NODE(node, view) {
    KnownValue known;
    if (node_is_expression(node) && node->parent->kind != NODE_PARENTHESES &&
        node_contains(kernel.body, node) && known_value_find(view, node, &known))
      for (gboolean loaded = FALSE; loaded <= TRUE; loaded++)
        propose_argument(&kernel, node, &known, loaded);
  }
}

void propose_values(Pass *pass) {
  const View *view = pass->view;
  /* What differs from the user's reference is a calculation, which its value must not replace. */
  if (view->judgement->verdict == VERDICT_DIFFERS) return;
  FOR_EACH_NODE(node, view) {
    KnownValue known;
    if (node_is_expression(node) && node->parent->kind != NODE_PARENTHESES &&
        node->parent->kind != NODE_STATEMENT && known_value_find(view, node, &known))
      propose_literal(pass, node, &known);
  }
  const Node *kernel =
      view->kernel && view_has_one_thread(view) ? definition_of(view->kernel) : NULL;
  if (kernel) propose_arguments(pass, kernel);
}
