/* The `templates` pass: makes a template its one instance, a parameter at a time or all at once. */
#include "reducer/passes/calls.h"
#include "reducer/passes/pass.h"
#include "reducer/passes/removal.h"

/* One parameter of one template. */
typedef struct {
  const Node *declaration, *parameter;
  guint position;
  const Symbol *subject;
} TemplateParameter;

static const Node *template_arguments_at(TokenRef use) {
  const Node *next = token_ref_node(use)->next;
  return node_is(next, NODE_TEMPLATE_ARGUMENTS) ? next : NULL;
}

/* Where the launch names the template, as in `k<int, 4>`, finds the bytes of this parameter's
 * argument. With `whole`, they include the comma or the brackets to delete with it. */
static gboolean find_in_launch(const View *view, const TemplateParameter *target, gboolean whole,
                               Range *range) {
  if (!view->launch) return FALSE;
  const char *text = view->launch->kernel, *start = NULL;
  g_autofree char *opening = g_strconcat(target->subject->name, "<", NULL);
  for (const char *at = text; !start && (at = strstr(at, opening)); at++)
    if (at == text || !tokens_would_join(at[-1], *at)) start = at + strlen(target->subject->name);
  guint position = 0;
  int depth = 0;
  for (const char *at = start; at && *at; at++) {
    depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
    if (depth > 1 || (depth == 1 && *at != ',')) continue;
    if (position++ == target->position) {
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
static const Node *first_user(const TemplateParameter *target) {
  for (guint i = 0; i < target->subject->uses->len; i++) {
    const Node *node = token_ref_node(token_ref_at(target->subject->uses, i));
    while (node->parent && node->parent->kind != NODE_SCOPE) node = node->parent;
    if (node->parent && node != target->declaration) return node;
  }
  return NULL;
}

/* Moves the template, as the edit leaves it, to just before its first user, or to the end. An
 * argument may be declared after where it was. */
static void edit_postpone(Edit *edit, const View *view, const TemplateParameter *target) {
  const Node *declaration = target->declaration, *user = first_user(target);
  guint file = declaration->tree->file;
  g_autoptr(GPtrArray) edits = g_ptr_array_new();
  g_ptr_array_add(edits, edit);
  g_autoptr(Change) change = change_new(view->test_case, edits);
  g_autoptr(Case) changed = change_apply(change, view->test_case);
  Range moved = node_range(declaration);
  if (!change_move_range(change, file, &moved)) return;
  g_autofree char *text = source_slice(case_text(changed, file), moved),
                  *line = g_strconcat("\n", text, "\n", NULL);
  guint place = user ? node_range(user).start : case_text(view->test_case, 0)->length;
  edit_node(edit, declaration, NULL);
  edit_add(edit, user ? user->tree->file : 0, (Range){place, place}, line);
  edit->moves = TRUE;
}

/* Deletes the arguments of a template's uses, and its explicit instantiations. */
static void edit_untemplate_uses(Edit *edit, const Symbol *subject) {
  for (guint i = 0; i < subject->uses->len; i++) {
    TokenRef use = token_ref_at(subject->uses, i);
    const Node *arguments = template_arguments_at(use),
               *item = enclosing_statement(token_ref_node(use));
    if (node_is(item, NODE_INSTANTIATION) && parameters_at(use))
      edit_node(edit, item, NULL);
    else if (arguments)
      edit_node(edit, arguments, NULL);
    if (tokens_is(use.tree->tokens, use.token - 1, "template"))
      edit_tokens(edit, use.tree, use.token - 1, use.token, NULL);
  }
}

static Edit *propose_instance(Pass *pass, const TemplateParameter *target, const char *argument) {
  Edit *edit = pass_propose(pass);
  edit->alternative = g_str_hash(argument);
  const Node *list = target->parameter->parent;
  gboolean last = list->child == target->parameter && !target->parameter->next;
  if (last)
    edit_tokens(edit, list->tree, target->declaration->first, list->end, NULL);
  else
    edit_drop_element(edit, target->parameter);
  edit_all_uses(edit, first_declared(pass->view, target->parameter), argument);
  if (last) edit_untemplate_uses(edit, target->subject);
  for (guint i = 0; !last && i < target->subject->uses->len; i++)
    edit_drop_nth(edit, template_arguments_at(token_ref_at(target->subject->uses, i)),
                  target->position);
  Range range;
  if (find_in_launch(pass->view, target, TRUE, &range))
    edit_add(edit, pass->view->launch_file, range, NULL);
  return edit;
}

static gboolean names_own_type(const View *view, const char *text) {
  g_auto(GStrv) words = g_strsplit_set(text, " <>,:*&", -1);
  for (char **word = words; *word; word++)
    if (symbol_table_named(view->symbol_table, *word)) return TRUE;
  return FALSE;
}

static gboolean can_postpone(const TemplateParameter *target) {
  return node_is_item(target->declaration) && target->declaration->parent->kind == NODE_SCOPE;
}

enum { MOST_INSTANCES = 3 };

/* Proposes for a parameter each argument that is passed for it, its default, and something
 * plain. */
static void propose_template_parameter(Pass *pass, const TemplateParameter *target) {
  g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
  Range range;
  if (find_in_launch(pass->view, target, FALSE, &range))
    g_ptr_array_add(arguments, source_slice(pass->view->launch->source, range));
  const Symbol *symbol = first_declared(pass->view, target->parameter);
  const GPtrArray *actual = symbol ? symbol->arguments : NULL;
  for (guint i = 0; actual && i < MIN(actual->len, MOST_INSTANCES); i++)
    if (*(const char *)actual->pdata[i]) g_ptr_array_add(arguments, g_strdup(actual->pdata[i]));
  for (guint i = 0; i < target->subject->uses->len && arguments->len < MOST_INSTANCES; i++) {
    const Node *argument =
        node_nth(template_arguments_at(token_ref_at(target->subject->uses, i)), target->position);
    if (argument) g_ptr_array_add(arguments, node_text(argument));
  }
  const Node *fallback = node_field(target->parameter, "default_value");
  if (fallback || (fallback = node_field(target->parameter, "default_type")))
    g_ptr_array_add(arguments, node_text(fallback));
  gboolean is_type =
      tokens_is_any(target->parameter->tree->tokens, target->parameter->first, "typename class");
  g_ptr_array_add(arguments, g_strdup(is_type ? "int" : "1"));
  if (is_type && arguments->len == 1) g_ptr_array_add(arguments, g_strdup("float"));
  for (guint i = 0; i < arguments->len; i++) {
    const char *argument = arguments->pdata[i];
    gboolean exact = !g_strcmp0(argument, only_text(actual));
    int placements = can_postpone(target) && names_own_type(pass->view, argument) ? 2 : 1;
    for (int late = 0; late < placements; late++) {
      Edit *edit = propose_instance(pass, target, argument);
      if (late) edit_postpone(edit, pass->view, target);
      if (exact) edit->exposure = 0;
      if (actual && !exact) edit->risk += 0.3;
    }
  }
}

/* Whether a parameter is used outside `arguments`, which are those that a specialization has after
 * its name, or NULL. */
static gboolean is_needed(const Symbol *parameter, const Node *arguments) {
  for (guint i = 0; parameter && i < parameter->uses->len; i++)
    if (!arguments || !token_ref_is_in(token_ref_at(parameter->uses, i), arguments)) return TRUE;
  return FALSE;
}

/* The template, or this specialization of it, becomes the only thing of its name. */
static void propose_whole_instance(Pass *pass, const TemplateParameter *target, const Node *list,
                                   gboolean late) {
  const Symbol *subject = target->subject;
  Edit *edit = pass_propose(pass);
  edit->exposure = 0;
  edit_tokens(edit, list->tree, target->declaration->first, list->end, NULL);
  const Node *arguments = NULL;
  for (guint i = 0; i < subject->declarations->len; i++) {
    TokenRef declared = token_ref_at(subject->declarations, i);
    const Node *item = enclosing_statement(token_ref_node(declared));
    g_autofree char *forward = g_strdup_printf("struct %s;", subject->name);
    if (token_ref_is_in(declared, target->declaration))
      arguments = template_arguments_at(declared);
    else if (item)
      edit_node(edit, item, !i && subject->kind == SYMBOL_TYPE ? forward : NULL);
  }
  if (arguments) edit_node(edit, arguments, NULL);
  gboolean own_type = FALSE, known = TRUE;
  for (const Node *parameter = list->child; parameter; parameter = parameter->next) {
    const Symbol *symbol = first_declared(pass->view, parameter);
    if (!is_needed(symbol, arguments)) continue;
    const char *text = only_text(symbol->arguments);
    known &= text != NULL;
    own_type |= text && names_own_type(pass->view, text);
    edit_all_uses(edit, symbol, text);
  }
  edit_untemplate_uses(edit, subject);
  if (!known || (late && !own_type))
    pass_withdraw(pass);
  else if (late)
    edit_postpone(edit, pass->view, target);
}

static void propose_template_parameters(Pass *pass, const Node *declaration) {
  const Node *list = node_child(declaration, NODE_TEMPLATE_PARAMETERS);
  TemplateParameter target = {
      declaration, .subject = list && list->next ? first_declared(pass->view, list->next) : NULL};
  if (!target.subject) return;
  gboolean instantiated = symbol_has_instance_in(target.subject, declaration);
  if (instantiated && target.subject != pass->view->kernel &&
      (node_nth(list, 1) || target.subject->declarations->len > 1))
    for (int late = 0; late <= can_postpone(&target); late++)
      propose_whole_instance(pass, &target, list, late);
  for (target.parameter = list->child; target.parameter;
       target.parameter = target.parameter->next) {
    propose_template_parameter(pass, &target);
    target.position++;
  }
}

void propose_instances(Pass *pass) {
  FOR_EACH_NODE(node, pass->view) {
    if (node->kind == NODE_TEMPLATE) propose_template_parameters(pass, node);
  }
}
