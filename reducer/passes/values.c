/* Edits that know the run: a branch becomes the way that it went, and an expression the value that
 * it had. A literal often lets the optimizer fold the bug away, so the value may also come from the
 * launch, as a new argument or through a new pointer. */
#include "reducer/passes/calls.h"
#include "reducer/passes/hoist.h"
#include "reducer/passes/known.h"
#include "reducer/passes/pass.h"
#include "reducer/passes/removal.h"
#include "reducer/passes/variable.h"

/* 1 or 0 if a condition was always so in the thread at fault, or in all threads; else -1. */
static int outcome_of(const View *view, const Node *condition) {
  const Sample *sample = sample_within(view, condition);
  if (!sample) return -1;
  if (sample->seen && !sample->varies) return sample_number(sample) != 0;
  return sample->was_zero == sample->was_nonzero ? -1 : sample->was_nonzero;
}

void propose_taken_branches(Pass *pass) {
  FOR_EACH_NODE(node, pass->view) {
    int outcome = outcome_of(pass->view, node_field(node, "condition"));
    if (outcome >= 0) propose_branch(pass, node, outcome);
  }
}

static int compare_lines(gconstpointer one, gconstpointer other) {
  const SliceLine *a = one, *b = other;
  return a->file != b->file ? (int)a->file - (int)b->file : (int)a->line - (int)b->line;
}

/* Deletes the expression statements that the wrong value does not depend on. The declarations and
 * the branches that served only those are then unreachable. */
void propose_slice(Pass *pass) {
  GArray *slice = pass->view->slice;
  if (!slice || !slice->len) return;
  g_array_sort(slice, compare_lines);
  Edit *edit = pass_propose(pass);
  SliceLine at = {0, 1};
  guint offset = 0;
  FOR_EACH_NODE(node, pass->view) {
    if (node->kind != NODE_STATEMENT || !node_is_expression(node->child)) continue;
    const char *text = node->tree->tokens->source->text;
    if (at.file != node->tree->file) {
      at = (SliceLine){node->tree->file, 1};
      offset = 0;
    }
    Range range = node_range(node);
    for (; offset < range.start; offset++) at.line += text[offset] == '\n';
    SliceLine inner = at;
    gboolean needed = g_array_binary_search(slice, &inner, compare_lines, NULL);
    for (guint i = range.start; i < range.end && !needed; i++)
      if (text[i] == '\n' && ++inner.line)
        needed = g_array_binary_search(slice, &inner, compare_lines, NULL);
    if (!needed) edit_delete(edit, node);
  }
}

static void propose_literal(Pass *pass, const Node *node, const Known *known) {
  g_autofree char *text = known_literal(known);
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
} Kernel;

static void edit_add_argument(Edit *edit, const Kernel *self, const char *type, const char *name,
                              const Known *known, gboolean loaded) {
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

static void propose_argument(Kernel *self, const Node *node, const Known *known, gboolean loaded) {
  /* A variable that is read only here goes too, and may pay for the parameter. */
  const Symbol *read = view_symbol(self->pass->view, node);
  Variable variable;
  gboolean last =
      read && read->uses->len == 1 && node_size(node) > 1 && variable_find(read, &variable);
  if (!last && node_size(node) < (loaded ? 7 : 5)) return;
  g_autofree char *name = fresh_name(self->pass->view, &self->names),
                  *use = g_strconcat(loaded ? "*" : "", name, NULL);
  Edit *edit = pass_propose(self->pass);
  edit->variant = 1 + loaded;
  edit->exposure = 0.5;
  edit_node(edit, node, use);
  if (last) edit_drop_variable(edit, &variable);
  edit_add_argument(edit, self, known->type_name, name, known, loaded);
}

/* A variable becomes a parameter, and keeps its name. */
static void propose_promotion(Kernel *self, const Symbol *symbol) {
  Variable variable;
  Known known;
  if (!variable_find(symbol, &variable) || !variable.value || !type_kind_is_number(symbol->type) ||
      !symbol->uses->len || !token_ref_is_in(token_ref_at(symbol->uses, 0), self->body) ||
      !node_is_item(variable.declaration))
    return;
  const Node *read = variable.written ? NULL : token_ref_node(token_ref_at(symbol->uses, 0));
  if (!(read && find_known(self->pass->view, read, &known)) &&
      !find_known(self->pass->view, variable.value, &known))
    return;
  g_autofree char *type = node_text(variable.type);
  Edit *edit = pass_propose(self->pass);
  edit->exposure = 0.5;
  edit_drop_variable(edit, &variable);
  edit_add_argument(edit, self, g_str_equal(type, "auto") ? known.type_name : type, symbol->name,
                    &known, FALSE);
}

/* A buffer that is only read keeps just the elements that were, or becomes one argument for each.
 */
static void propose_gathered(Kernel *self, const Node *parameter, const Value *argument,
                             gboolean scalars) {
  const View *view = self->pass->view;
  const Symbol *symbol = first_declared(view, parameter);
  if (!symbol || symbol->type != TYPE_POINTER || !symbol->uses->len || symbol->uses->len > 16)
    return;
  g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free),
                       names = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GString) parameters = g_string_new(NULL);
  Edit *edit = pass_propose(self->pass);
  edit->variant = scalars;
  edit->exposure = 0.3;
  for (guint i = 0; i < symbol->uses->len; i++) {
    const Node *element = token_ref_node(token_ref_at(symbol->uses, i))->parent;
    Known known;
    if (!(node_is(element, NODE_SUBSCRIPT) || node_is(element, NODE_UNARY)) ||
        !find_known(view, element, &known) || known.risk) {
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
  Kernel kernel = {pass, parameters_at(main_declaration(view->kernel)),
                   node_child(function, NODE_BLOCK), 0};
  const Node *parameter;
  for (guint i = 0; (parameter = kernel_parameter(view, i)); i++)
    for (gboolean scalars = FALSE; scalars <= TRUE; scalars++)
      propose_gathered(&kernel, parameter, value_item(view->launch->arguments, i), scalars);
  const GPtrArray *symbols = symbol_table_symbols(view->symbol_table);
  for (guint i = 0; i < symbols->len; i++) propose_promotion(&kernel, symbols->pdata[i]);
  FOR_EACH_NODE(node, view) {
    Known known;
    if (node_is_expression(node) && node->parent->kind != NODE_PARENTHESES &&
        node_contains(kernel.body, node) && find_known(view, node, &known))
      for (gboolean loaded = FALSE; loaded <= TRUE; loaded++)
        propose_argument(&kernel, node, &known, loaded);
  }
}

void propose_values(Pass *pass) {
  const View *view = pass->view;
  FOR_EACH_NODE(node, view) {
    Known known;
    if (node_is_expression(node) && node->parent->kind != NODE_PARENTHESES &&
        node->parent->kind != NODE_STATEMENT && find_known(view, node, &known))
      propose_literal(pass, node, &known);
  }
  const Node *kernel =
      view->kernel && view_has_one_thread(view) ? definition_of(view->kernel) : NULL;
  if (kernel) propose_arguments(pass, kernel);
}
