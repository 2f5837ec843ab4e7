/* Removing a parameter of a function or a template, with its argument wherever one is passed. */
#include "reducer/passes/calls.h"
#include "reducer/passes/removal.h"

static void edit_drop_nth(Edit *edit, const Node *list, guint position) {
  const Node *element = node_nth(list, position);
  if (element) edit_drop_element(edit, element);
}

static void edit_all_uses(Edit *edit, const Symbol *symbol, const char *text) {
  for (guint i = 0; symbol && i < symbol->uses->len; i++)
    edit_spot(edit, spot_at(symbol->uses, i), text);
}

static const Value *launch_argument(const View *view, const Symbol *function, guint position) {
  gboolean passed = function == view->kernel && position < view->launch->arguments->items->len;
  return passed ? value_item(view->launch->arguments, position) : NULL;
}

static Edit *propose_without(Pass *pass, const Symbol *function, const Node *parameter,
                             guint position) {
  Edit *edit = pass_propose(pass);
  edit_drop_element(edit, parameter);
  for (guint i = 0; i < function->declarations->len; i++) {
    const Node *list = parameters_at(spot_at(function->declarations, i));
    if (list != parameter->parent) edit_drop_nth(edit, list, position);
  }
  for (guint i = 0; i < function->uses->len; i++) {
    Spot use = spot_at(function->uses, i);
    edit_drop_nth(edit, call_at(use).node ? call_at(use).arguments : parameters_at(use), position);
  }
  if (launch_argument(pass->view, function, position))
    edit_drop_value(edit, pass->view, pass->view->launch->arguments, position);
  return edit;
}

/* The text of the first argument that is a literal, or NULL. */
static char *constant_argument(const View *view, const Symbol *function, guint position) {
  const Value *value = launch_argument(view, function, position);
  if (value && value->kind == VALUE_EXPRESSION) return g_strdup(value->text);
  for (guint i = 0; i < function->uses->len; i++) {
    const Node *argument = node_nth(call_at(spot_at(function->uses, i)).arguments, position);
    if (node_is(argument, NODE_LITERAL)) return node_text(argument);
  }
  return NULL;
}

static void propose_function_parameter(Pass *pass, const Symbol *function, const Node *parameter,
                                       guint position) {
  const Symbol *symbol = first_declared(pass->view, parameter);
  Edit *edit = propose_without(pass, function, parameter, position);
  if (!symbol || !symbol->uses->len) {
    edit->exposure = 0.2;
    return;
  }
  edit->risk += 0.2;
  if (edit_mend_uses(edit, pass->view, parameter, PATCH_USES) < 0) pass_withdraw(pass);
  g_autofree char *constant = constant_argument(pass->view, function, position);
  if (!constant) return;
  edit = propose_without(pass, function, parameter, position);
  edit->variant = 1;
  edit->exposure = 0.5;
  edit_all_uses(edit, symbol, constant);
}

/* One parameter of one template. */
typedef struct {
  const Node *declaration, *parameter;
  guint position;
  const Symbol *subject;
} Slot;

static const Node *template_arguments_at(Spot use) {
  const Node *next = spot_node(use)->next;
  return node_is(next, NODE_TEMPLATE_ARGUMENTS) ? next : NULL;
}

/* Where the launch names the template, as in `k<int, 4>`, the bytes of an argument; with `whole`,
 * those to delete with it. */
static gboolean find_in_launch(const View *view, const Slot *slot, gboolean whole, Range *range) {
  if (!view->launch) return FALSE;
  const char *text = view->launch->kernel, *start = NULL;
  g_autofree char *opening = g_strconcat(slot->subject->name, "<", NULL);
  for (const char *at = text; !start && (at = strstr(at, opening)); at++)
    if (at == text || !tokens_would_join(at[-1], *at)) start = at + strlen(slot->subject->name);
  guint position = 0;
  int depth = 0;
  for (const char *at = start; at && *at; at++) {
    depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
    if (depth > 1 || (depth == 1 && *at != ',')) continue;
    if (position++ == slot->position) {
      gboolean only = *start == '<' && !depth;
      guint base = view->launch->kernel_range.start;
      *range = (Range){base + start - text + !(whole && (only || *start == ',')),
                       base + at - text + (whole && *start == '<')};
      return TRUE;
    }
    if (!depth) break;
    start = at;
  }
  return FALSE;
}

/* The outermost item that first uses a template from outside it, or NULL. */
static const Node *first_user(const Slot *slot) {
  for (guint i = 0; i < slot->subject->uses->len; i++) {
    const Node *node = spot_node(spot_at(slot->subject->uses, i));
    while (node->parent && node->parent->kind != NODE_SCOPE) node = node->parent;
    if (node->parent && node != slot->declaration) return node;
  }
  return NULL;
}

/* An argument may be declared after the template. Then the template, as the edit leaves it, goes to
 * just before its first user, or to the end. */
static void edit_postpone(Edit *edit, const View *view, const Slot *slot) {
  const Node *declaration = slot->declaration, *user = first_user(slot);
  guint file = declaration->tree->file;
  g_autoptr(GPtrArray) edits = g_ptr_array_new();
  g_ptr_array_add(edits, edit);
  g_autoptr(Change) change = change_new(view->subject, edits);
  g_autoptr(Case) changed = change_apply(change, view->subject);
  Range moved = node_range(declaration);
  if (!change_move_range(change, file, &moved)) return;
  g_autofree char *text = source_slice(case_text(changed, file), moved),
                  *line = g_strconcat("\n", text, "\n", NULL);
  guint place = user ? node_range(user).start : case_text(view->subject, 0)->length;
  edit_node(edit, declaration, NULL);
  edit_add(edit, user ? user->tree->file : 0, (Range){place, place}, line);
  edit->moves = TRUE;
}

static Edit *propose_instance(Pass *pass, const Slot *slot, const char *argument) {
  Edit *edit = pass_propose(pass);
  edit->variant = g_str_hash(argument);
  const Node *list = slot->parameter->parent;
  gboolean last = list->child == slot->parameter && !slot->parameter->next;
  if (last)
    edit_tokens(edit, list->tree, slot->declaration->first, list->end, NULL);
  else
    edit_drop_element(edit, slot->parameter);
  edit_all_uses(edit, first_declared(pass->view, slot->parameter), argument);
  for (guint i = 0; i < slot->subject->uses->len; i++) {
    Spot use = spot_at(slot->subject->uses, i);
    const Node *arguments = template_arguments_at(use), *item = enclosing_statement(spot_node(use));
    if (last && node_is(item, NODE_INSTANTIATION) && parameters_at(use))
      edit_node(edit, item, NULL);
    else if (last && arguments)
      edit_node(edit, arguments, NULL);
    else
      edit_drop_nth(edit, arguments, slot->position);
  }
  Range range;
  if (find_in_launch(pass->view, slot, TRUE, &range))
    edit_add(edit, pass->view->launch_file, range, NULL);
  return edit;
}

static gboolean names_own_type(const View *view, const char *text) {
  g_auto(GStrv) words = g_strsplit_set(text, " <>,:*&", -1);
  for (char **word = words; *word; word++)
    if (facts_named(view->facts, *word)) return TRUE;
  return FALSE;
}

enum { MOST_INSTANCES = 3 };

/* Types that the calls of a function template may have led the compiler to. */
static void add_deduced(const View *view, const Slot *slot, GPtrArray *types) {
  g_ptr_array_add(types, g_strdup("float"));
  for (guint i = 0; i < slot->subject->uses->len; i++)
    for (const Node *argument = node_nth(call_at(spot_at(slot->subject->uses, i)).arguments, 0);
         argument && types->len <= MOST_INSTANCES; argument = argument->next) {
      const Symbol *record = facts_typing(view->facts, argument).record;
      if (record) g_ptr_array_add(types, g_strdup(record->name));
    }
}

/* It may become an argument that is passed for it, its default, or something plain. */
static void propose_template_parameter(Pass *pass, const Slot *slot) {
  g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
  Range range;
  if (find_in_launch(pass->view, slot, FALSE, &range))
    g_ptr_array_add(arguments, source_slice(pass->view->launch->source, range));
  const Symbol *symbol = first_declared(pass->view, slot->parameter);
  const GPtrArray *actual = symbol ? symbol->arguments : NULL;
  for (guint i = 0; actual && i < MIN(actual->len, MOST_INSTANCES); i++)
    g_ptr_array_add(arguments, g_strdup(actual->pdata[i]));
  for (guint i = 0; i < slot->subject->uses->len && arguments->len < MOST_INSTANCES; i++) {
    const Node *argument =
        node_nth(template_arguments_at(spot_at(slot->subject->uses, i)), slot->position);
    if (argument) g_ptr_array_add(arguments, node_text(argument));
  }
  const Node *fallback = node_field(slot->parameter, "default_value");
  if (fallback || (fallback = node_field(slot->parameter, "default_type")))
    g_ptr_array_add(arguments, node_text(fallback));
  gboolean is_type =
      tokens_is_any(slot->parameter->tree->tokens, slot->parameter->first, "typename class");
  g_ptr_array_add(arguments, g_strdup(is_type ? "int" : "1"));
  if (is_type && arguments->len == 1) add_deduced(pass->view, slot, arguments);
  for (guint i = 0; i < arguments->len; i++) {
    propose_instance(pass, slot, arguments->pdata[i]);
    if (node_is_item(slot->declaration) && slot->declaration->parent->kind == NODE_SCOPE &&
        names_own_type(pass->view, arguments->pdata[i]))
      edit_postpone(propose_instance(pass, slot, arguments->pdata[i]), pass->view, slot);
  }
}

static void propose_template_parameters(Pass *pass, const Node *declaration) {
  const Node *list = node_child(declaration, NODE_TEMPLATE_PARAMETERS);
  Slot slot = {declaration,
               .subject = list && list->next ? first_declared(pass->view, list->next) : NULL};
  for (slot.parameter = slot.subject ? list->child : NULL; slot.parameter;
       slot.parameter = slot.parameter->next) {
    propose_template_parameter(pass, &slot);
    slot.position++;
  }
}

void propose_parameters(Pass *pass) {
  const GPtrArray *symbols = facts_symbols(pass->view->facts);
  for (guint i = 0; i < symbols->len; i++) {
    const Symbol *function = symbols->pdata[i];
    if (function->kind != SYMBOL_FUNCTION || !function->declarations->len) continue;
    const Node *list = parameters_at(main_declaration(function));
    guint position = 0;
    for (const Node *parameter = list ? list->child : NULL; parameter; parameter = parameter->next)
      propose_function_parameter(pass, function, parameter, position++);
  }
  FOR_EACH_NODE(node, pass->view) {
    if (node->kind == NODE_TEMPLATE) propose_template_parameters(pass, node);
  }
}
