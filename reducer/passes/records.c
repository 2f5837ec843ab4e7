/* The `records` pass: takes apart the structs of languages that build one by calling its name.
 * Those are Julia's structs, Fortran's derived types, and Python's classes. */
#include "reducer/passes/arguments.h"
#include "reducer/passes/calls.h"
#include "reducer/passes/copy_lines.h"
#include "reducer/passes/pass.h"
#include "reducer/passes/removal.h"
#include "reducer/passes/substitutes.h"

typedef struct {
  const Node *node;
  const Symbol *symbol;
  GPtrArray *fields; /* the Nodes that declare them, in order */
} Record;

static void propose_without_field(Pass *pass, const Record *self, guint index) {
  const Node *field = self->fields->pdata[index];
  Edit *edit = pass_propose(pass);
  edit_drop_declarator(edit, field);
  for (guint i = 0; i < self->symbol->uses->len; i++) {
    const Node *argument =
        argument_for(pass->view, call_at(token_ref_at(self->symbol->uses, i)).arguments,
                     view_symbol(pass->view, field), index);
    if (argument && !node_field(argument, "key")) edit_drop_element(edit, argument);
  }
  if (edit->replacements->len == 1 || edit_fix_uses(edit, pass->view, field, PATCH_USES) < 0)
    pass_withdraw(pass);
}

/* The constant that a field is first constructed with takes the place of its reads. */
static void propose_constructed_value(Pass *pass, const Record *self, guint index) {
  const Symbol *field = view_symbol(pass->view, self->fields->pdata[index]);
  const Node *value = NULL;
  for (guint i = 0; !node_is(value, NODE_LITERAL) && i < self->symbol->uses->len; i++)
    value =
        value_for(pass->view, call_at(token_ref_at(self->symbol->uses, i)).arguments, field, index);
  if (!node_is(value, NODE_LITERAL)) return;
  g_autofree char *text = node_text(value);
  Edit *edit = pass_propose(pass);
  edit->exposure = 0.1;
  gboolean written = FALSE;
  for (guint i = 0; i < field->uses->len; i++) {
    const Node *member = token_ref_node(token_ref_at(field->uses, i))->parent;
    written |= node_is_written(member);
    if (member->kind == NODE_MEMBER) edit_node(edit, member, text);
  }
  if (written) pass_withdraw(pass);
}

/* The name of the variable that takes a field's place: the field's own, unless something else has
 * that too. */
static char *name_for(const View *view, const Symbol *variable, const Symbol *field) {
  const Symbol *all = symbol_table_named(view->symbol_table, field->name);
  return all->namesakes ? g_strconcat(variable->name, "_", field->name, NULL)
                        : g_strdup(field->name);
}

/* Turns each `variable.field` into a name. FALSE if the variable is also used whole. */
static gboolean edit_spread_uses(Edit *edit, const View *view, const Symbol *variable) {
  for (guint i = 0; i < variable->uses->len; i++) {
    const Node *use = token_ref_node(token_ref_at(variable->uses, i));
    const Symbol *field =
        use->parent->kind == NODE_MEMBER && use->next ? view_symbol(view, use->next) : NULL;
    if (!field || field->kind != SYMBOL_FIELD) return FALSE;
    g_autofree char *name = name_for(view, variable, field);
    edit_node(edit, use->parent, name);
  }
  return TRUE;
}

static void append_declarations(GString *lines, const View *view, const Record *self,
                                const Symbol *variable, const Node *place) {
  g_autoptr(GHashTable) names = substitutes_new();
  for (guint i = 0; i < self->fields->len; i++) {
    const Node *field = self->fields->pdata[i];
    substitutes_put(names, (TokenRef){field->tree, field->first},
                    name_for(view, variable, view_symbol(view, field)));
  }
  const Node *members = node_child(self->node, NODE_MEMBERS);
  append_lines(lines, members->child, members->end, names, place);
}

static void append_assignments(GString *lines, const View *view, const Record *self,
                               const Symbol *variable, const Node *arguments) {
  for (guint i = 0; i < self->fields->len; i++) {
    const Symbol *field = view_symbol(view, self->fields->pdata[i]);
    const Node *value = value_for(view, arguments, field, i);
    if (!value) continue;
    g_autofree char *name = name_for(view, variable, field), *text = node_text(value);
    append_line_start(lines, enclosing_statement(arguments));
    g_string_append_printf(lines, "%s = %s", name, text);
  }
}

/* `type(T) :: v` or `v = T(a, b)` becomes a variable for each field. */
static void propose_spread(Pass *pass, const Record *self, TokenRef use) {
  const Node *item = enclosing_statement(token_ref_node(use));
  if (!item) return;
  CallSite call = call_at(use);
  gboolean declares = item->kind == NODE_DECLARATION && !call.node;
  if (!declares && !(call.node && call.node->parent->kind == NODE_ASSIGNMENT &&
                     call.node->parent->parent == item))
    return;
  const Node *name = declares ? node_field(item, "declarator") : call.node->parent->child;
  const Symbol *variable = view_declared(pass->view, name);
  if (!variable || variable->kind != SYMBOL_VARIABLE ||
      !tokens_at(item->tree->tokens, item->first)->starts_line)
    return;
  g_autoptr(GString) lines = g_string_new(NULL);
  if (declares)
    append_declarations(lines, pass->view, self, variable, item);
  else
    append_assignments(lines, pass->view, self, variable, call.arguments);
  Edit *edit = pass_propose(pass);
  edit->exposure = 0.1;
  edit->moves = edit->detour = TRUE;
  edit_drop_declarator(edit, name);
  edit_insert_lines(edit, item->tree, item->first, lines);
  guint users = 0;
  for (guint i = 0; i < self->symbol->uses->len; i++)
    users += !token_ref_is_in(token_ref_at(self->symbol->uses, i), self->node);
  if (users == 1 && !(declares && name->next)) edit_delete(edit, self->node);
  if (!edit_spread_uses(edit, pass->view, variable)) pass_withdraw(pass);
}

/* Substitutes for the parameters of `__init__` the values that the first call of its class gives
 * them. */
static void substitute_constructed(const View *view, const Node *method, GHashTable *substitutes) {
  const Node *signature = node_child(method, NODE_SIGNATURE),
             *record = node_enclosing(method, NODE_RECORD);
  const Symbol *type = record ? first_declared(view, record) : NULL;
  if (!type || !signature || !tokens_is(method->tree->tokens, signature->first, "__init__")) return;
  const Node *arguments = NULL;
  for (guint i = 0; !arguments && i < type->uses->len; i++)
    arguments = call_at(token_ref_at(type->uses, i)).arguments;
  substitute_arguments(view, node_child(signature, NODE_PARAMETERS), node_nth(arguments, 0), NULL,
                       substitutes);
}

/* Puts the value that is assigned to a member wherever that member is read, of any object. */
static void propose_member_value(Pass *pass, const Node *target) {
  const Node *assignment = target->parent, *value = target->next;
  const Tokens *tokens = target->tree->tokens;
  if (assignment->kind != NODE_ASSIGNMENT || !node_is_item(assignment->parent) ||
      !node_is_expression(value) || !tokens_is(tokens, target->end, "="))
    return;
  g_autoptr(GHashTable) substitutes = substitutes_new();
  substitute_constructed(pass->view, node_enclosing(target, NODE_FUNCTION), substitutes);
  g_autoptr(GString) text = g_string_new(NULL);
  append_tokens(text, tokens, value->first, value->end, substitutes);
  g_autofree char *name = tokens_name(tokens, target->end - 1),
                  *wrapped = g_strconcat("(", text->str, ")", NULL);
  Edit *edit = pass_propose(pass);
  edit->exposure = 0.1;
  edit->moves = TRUE;
  edit_delete(edit, assignment->parent);
  gboolean written = FALSE;
  FOR_EACH_NODE(node, pass->view) {
    if (node->kind != NODE_MEMBER || node == target ||
        !tokens_is(node->tree->tokens, node->end - 1, name))
      continue;
    written |= node_is_written(node);
    edit_node(edit, node, needs_parentheses(value->kind, node) ? wrapped : text->str);
  }
  if (written || edit->replacements->len == 1) pass_withdraw(pass);
}

static void find_fields(const View *view, const Record *self) {
  for (const Node *member = node_nth(node_child(self->node, NODE_MEMBERS), 0); member;
       member = member->next)
    for (const Node *part = member->child; member->kind == NODE_DECLARATION && part;
         part = part->next)
      if (node_is_field(part, "declarator") && view_symbol(view, part))
        g_ptr_array_add(self->fields, (gpointer)part);
}

void propose_records(Pass *pass) {
  FOR_EACH_NODE(node, pass->view) {
    if (node->kind == NODE_MEMBER && node_is_field(node, "target"))
      propose_member_value(pass, node);
    if (node->kind != NODE_RECORD || !node_is_item(node) || tree_is_c_at(node->tree, node->first))
      continue;
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    Record self = {node, first_declared(pass->view, node), fields};
    find_fields(pass->view, &self);
    if (!self.symbol || self.symbol->kind != SYMBOL_TYPE || !fields->len) continue;
    for (guint i = 0; i < fields->len; i++) {
      propose_without_field(pass, &self, i);
      propose_constructed_value(pass, &self, i);
    }
    for (guint i = 0; i < self.symbol->uses->len; i++)
      propose_spread(pass, &self, token_ref_at(self.symbol->uses, i));
  }
}
