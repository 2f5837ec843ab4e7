/* The `inline-variables` pass: removes a variable. Its value goes where it was read, or what it is
 * finally stored in takes its place. */
#include "reducer/passes/pass.h"
#include "reducer/passes/removal.h"
#include "reducer/passes/variable_decl.h"

/* The whole of a use, with the `ns::` or the `object.` before it. */
static const Node *use_node(const Symbol *symbol, guint index) {
  const Node *node = token_ref_node(token_ref_at(symbol->uses, index));
  while ((node_is_field(node, "name") && node->parent->kind == NODE_PRIMARY) ||
         node_is_field(node, "field"))
    node = node->parent;
  return node;
}

static gboolean converts(const View *view, const VariableDecl *variable) {
  Typing from = symbol_table_typing(view->symbol_table, variable->value),
         to = symbol_table_typing(view->symbol_table, use_node(variable->symbol, 0));
  return from.size && to.size && (from.size != to.size || from.kind != to.kind);
}

static void propose_inlined(Pass *pass, const VariableDecl *variable, gboolean cast) {
  const Symbol *symbol = variable->symbol;
  guint size = node_size(variable->value) + (cast ? 3 : 0);
  if ((size - 1) * symbol->uses->len > node_size(variable->declaration)) return;
  Edit *edit = pass_propose(pass);
  edit->alternative = cast;
  edit_drop_variable(edit, variable);
  g_autofree char *type = node_text(variable->type), *value = node_text(variable->value);
  gboolean wrap = variable->value->kind <= NODE_BINARY;
  g_autofree char *converted =
      g_strdup_printf("(%s)%s%s%s", type, wrap ? "(" : "", value, wrap ? ")" : "");
  for (guint i = 0; i < symbol->uses->len; i++) {
    const Node *use = use_node(symbol, i);
    g_autofree char *plain = operand_text(variable->value, use);
    edit_node(edit, use, cast ? converted : plain);
  }
}

/* The statement `use = ...;`, or NULL. */
static const Node *assignment_to(const Node *use) {
  const Node *parent = use->parent;
  gboolean assigns = node_is(parent, NODE_ASSIGNMENT) && parent->child == use && use->next &&
                     tokens_is(use->tree->tokens, use->end, "=") &&
                     parent->parent->kind == NODE_STATEMENT;
  return assigns ? parent->parent : NULL;
}

/* `x = a; f(x);` becomes `f(a);`. In `x = x + 1` the read comes first although it stands second. */
static void propose_forwarded(Pass *pass, const Symbol *symbol, guint index) {
  const Node *target = use_node(symbol, index), *statement = assignment_to(target);
  if (!statement) return;
  while (index < symbol->uses->len && (node_contains(statement, use_node(symbol, index)) ||
                                       assignment_to(use_node(symbol, index))))
    index++;
  if (index == symbol->uses->len || node_is_written(use_node(symbol, index))) return;
  g_autofree char *value = operand_text(target->next, use_node(symbol, index));
  Edit *edit = pass_propose(pass);
  edit_delete(edit, statement);
  edit_node(edit, use_node(symbol, index), value);
}

/* `T x = 0; x = a;` becomes `T x = a;`. */
static void propose_later_declaration(Pass *pass, const VariableDecl *variable) {
  const Node *first = use_node(variable->symbol, 0), *statement = assignment_to(first);
  if (!statement || !node_is_item(statement) || variable->name->parent->kind == NODE_POINTER)
    return;
  g_autofree char *type = node_text(variable->type),
                  *declared = g_strconcat(type, " ", variable->symbol->name, NULL);
  Edit *edit = pass_propose(pass);
  edit_drop_variable(edit, variable);
  edit_node(edit, first, declared);
}

/* `T x = a; x += b;` becomes `T x = a + b;`. */
static void propose_folded_step(Pass *pass, const VariableDecl *variable) {
  const Node *use = use_node(variable->symbol, 0), *step = use->parent;
  if (!variable->value || !node_is(step, NODE_ASSIGNMENT) || step->child != use || !use->next ||
      step->parent != variable->declaration->next ||
      tokens_is_any(use->tree->tokens, use->end, "= ,"))
    return;
  g_autofree char *first = node_text(variable->value), *second = node_text(use->next),
                  *sign = tokens_text(use->tree->tokens, use->end);
  sign[strlen(sign) - 1] = '\0';
  g_autofree char *text = g_strdup_printf(
      use->next->kind <= NODE_BINARY ? "(%s) %s (%s)" : "(%s) %s %s", first, sign, second);
  Edit *edit = pass_propose(pass);
  edit_delete(edit, step->parent);
  edit_node(edit, variable->value, text);
}

/* `T x = 0; ... x += a; ... *out = x;` becomes `... *out += a; ...`. */
static void propose_destination(Pass *pass, const VariableDecl *variable) {
  const Symbol *symbol = variable->symbol;
  const Node *last = use_node(symbol, symbol->uses->len - 1), *target = last->parent->child;
  const Node *statement = last == target ? NULL : assignment_to(target);
  if (!statement) return;
  Edit *edit = pass_propose(pass);
  edit->risk += 0.2;
  edit_drop_variable(edit, variable);
  edit_delete(edit, statement);
  for (guint i = 0; i + 1 < symbol->uses->len; i++) {
    g_autofree char *text = operand_text(target, use_node(symbol, i));
    edit_node(edit, use_node(symbol, i), text);
  }
}

static void propose_enumerator(Pass *pass, const Symbol *symbol) {
  const char *value = only_text(symbol->values);
  if (!value) return;
  Edit *edit = pass_propose(pass);
  for (guint i = 0; i < symbol->uses->len; i++)
    if (node_size(token_ref_node(token_ref_at(symbol->uses, i))) == 1)
      edit_node(edit, use_node(symbol, i), value);
  edit_mark_harmless(edit);
}

/* The position of the member that `use.member` names, in its struct or in one of CUDA's vectors. */
static guint member_position(const View *view, const Node *use) {
  const Symbol *record = symbol_table_typing(view->symbol_table, use).record;
  const Tokens *tokens = use->tree->tokens;
  static const char *const AXES[] = {"x", "y", "z", "w"};
  gboolean own = record && record->fields;
  for (guint i = 0; i < (own ? record->fields->len : G_N_ELEMENTS(AXES)); i++)
    if (tokens_is(tokens, use->end + 1,
                  own ? ((const Symbol *)record->fields->pdata[i])->name : AXES[i]))
      return i;
  return G_MAXUINT;
}

/* `T v{a, b}; ... v.y` becomes `auto v_y = b; ... v_y`. */
static void propose_split(Pass *pass, const VariableDecl *variable) {
  g_autoptr(GString) declarations = g_string_new(NULL);
  g_autoptr(GHashTable) declared = g_hash_table_new(NULL, NULL);
  Edit *edit = pass_propose(pass);
  for (guint i = 0; i < variable->symbol->uses->len; i++) {
    const Node *use = use_node(variable->symbol, i);
    const Tokens *tokens = use->tree->tokens;
    const Node *element = tokens_is(tokens, use->end, ".")
                              ? node_nth(variable->value, member_position(pass->view, use))
                              : NULL;
    if (!element) {
      pass_withdraw(pass);
      return;
    }
    g_autofree char *member = tokens_text(tokens, use->end + 1), *value = node_text(element);
    g_autofree char *name = g_strconcat(variable->symbol->name, "_", member, NULL);
    edit_tokens(edit, use->tree, use->first, use->end + 2, name);
    if (g_hash_table_add(declared, (gpointer)element))
      g_string_append_printf(declarations, "auto %s = %s; ", name, value);
  }
  edit_node(edit, variable->declaration, declarations->str);
}

enum { MOST_USES = 12 };

void propose_inlined_variables(Pass *pass) {
  pass->moves = TRUE;
  const GPtrArray *symbols = symbol_table_symbols(pass->view->symbol_table);
  for (guint i = 0; i < symbols->len; i++) {
    const Symbol *symbol = symbols->pdata[i];
    if (symbol->kind == SYMBOL_ENUMERATOR) propose_enumerator(pass, symbol);
    if (symbol->kind < SYMBOL_VARIABLE || symbol->kind > SYMBOL_FIELD) continue;
    for (guint j = 0; symbol->uses->len <= MOST_USES && j < symbol->uses->len; j++)
      propose_forwarded(pass, symbol, j);
    VariableDecl variable;
    if (!symbol->uses->len || !variable_decl_find(symbol, &variable)) continue;
    if (variable.written && symbol->uses->len <= MOST_USES) {
      propose_later_declaration(pass, &variable);
      propose_folded_step(pass, &variable);
      propose_destination(pass, &variable);
    }
    if (node_is(variable.value, NODE_INITIALIZERS)) propose_split(pass, &variable);
    if (!variable.value || variable.value->kind <= NODE_INITIALIZERS) continue;
    /* A variable that is written can be replaced only by an lvalue: that which a reference names,
     * or a name that it copies and that has no other use. */
    const Symbol *copied =
        variable.value->kind == NODE_NAME ? view_symbol(pass->view, variable.value) : NULL;
    if (variable.written && symbol->type != TYPE_POINTER && !(copied && copied->uses->len == 1))
      continue;
    propose_inlined(pass, &variable, FALSE);
    if (converts(pass->view, &variable)) propose_inlined(pass, &variable, TRUE);
  }
}
