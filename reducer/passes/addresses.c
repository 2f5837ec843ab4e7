/* The `addresses` pass: removes addresses that are taken only to be dereferenced. C passes objects
 * that way, and so does code in which a compiler has replaced references; inlining then leaves
 * `(&x)->m`. */
#include "reducer/passes/arrays.h"
#include "reducer/passes/pass.h"
#include "reducer/passes/variable_decl.h"

static const Node *inside_parentheses(const Node *node) {
  while (node_is(node, NODE_PARENTHESES) && node->child) node = node->child;
  return node;
}

/* The operand of a prefix operator, or NULL if the node is something else. */
static const Node *operand_of(const Node *node, const char *sign) {
  node = inside_parentheses(node);
  return node_is(node, NODE_UNARY) && tokens_is(node->tree->tokens, node->first, sign) ? node->child
                                                                                       : NULL;
}

static gboolean is_arrow(const Node *node) {
  return node_is(node, NODE_MEMBER) && node->child &&
         tokens_is(node->tree->tokens, node->child->end, "->");
}

static Edit *propose_harmless(Pass *pass) {
  Edit *edit = pass_propose(pass);
  edit_mark_harmless(edit);
  return edit;
}

/* `(&x)->m` becomes `x.m`, and `(*p).m` becomes `p->m`. */
static void propose_direct_member(Pass *pass, const Node *member) {
  const Node *object = member->child, *inner = operand_of(object, is_arrow(member) ? "&" : "*");
  if (!inner) return;
  gboolean wrap = needs_parentheses(inner->kind, object);
  g_autofree char *tail = g_strconcat(wrap ? ")" : "", is_arrow(member) ? "." : "->", NULL);
  Edit *edit = propose_harmless(pass);
  edit_tokens(edit, member->tree, object->first, inner->first, wrap ? "(" : NULL);
  edit_tokens(edit, member->tree, inner->end, object->end + 1, tail);
}

/* `*(p + i)` becomes `p[i]`. */
static void propose_subscript(Pass *pass, const Node *whole, const Node *sum) {
  const Node *pointer = sum->child, *index = pointer ? pointer->next : NULL;
  if (!index || !tokens_is(sum->tree->tokens, pointer->end, "+") || pointer->kind < NODE_CALL ||
      !type_kind_is_number(symbol_table_typing(pass->view->symbol_table, index).kind))
    return;
  Edit *edit = propose_harmless(pass);
  edit_tokens(edit, sum->tree, whole->first, pointer->first, NULL);
  edit_tokens(edit, sum->tree, pointer->end, index->first, "[");
  edit_tokens(edit, sum->tree, index->end, whole->end, "]");
}

/* `(T *)&x` becomes `&x`, if x is a T. */
static void propose_uncast(Pass *pass, const Node *cast) {
  const Node *value = node_field(cast, "value"),
             *object = inside_parentheses(operand_of(value, "&"));
  const Symbol *symbol = node_is(object, NODE_NAME) ? view_symbol(pass->view, object) : NULL;
  VariableDecl variable;
  if (!symbol || !variable_decl_find(symbol, &variable) || value->first != cast->first + 4) return;
  g_autofree char *type = node_text(variable.type);
  if (symbol->type != TYPE_POINTER && symbol->type != TYPE_ARRAY &&
      tokens_is(cast->tree->tokens, cast->first + 1, type))
    edit_hoist(propose_harmless(pass), cast, value);
}

/* `T *p = &x; ... p->m ... *p` becomes `... x.m ... x`. */
static void propose_pointee(Pass *pass, const Symbol *symbol) {
  VariableDecl variable;
  if (!variable_decl_find(symbol, &variable) || variable.written) return;
  const Node *object = operand_of(variable.value, "&");
  if (!object || object->kind < NODE_SUBSCRIPT) return;
  g_autofree char *text = node_text(object), *dotted = g_strconcat(text, ".", NULL),
                  *address = g_strconcat("(&", text, ")", NULL);
  Edit *edit = pass_propose(pass);
  edit_drop_variable(edit, &variable);
  for (guint i = 0; i < symbol->uses->len; i++) {
    const Node *use = with_parentheses(token_ref_node(token_ref_at(symbol->uses, i)));
    if (is_arrow(use->parent))
      edit_tokens(edit, use->tree, use->first, use->end + 1, dotted);
    else if (operand_of(use->parent, "*"))
      edit_node(edit, use->parent, text);
    else
      edit_node(edit, use, address);
  }
}

/* An array that is used as `*a` or `a->m`, or that the launch sets, becomes its first element. */
static void propose_dereferenced_array(Pass *pass, const Symbol *array) {
  Edit *edit = propose_first_element(pass, array);
  if (!edit) return;
  gboolean dereferenced = FALSE;
  for (guint i = 0; i < array->uses->len; i++) {
    const Node *use = array_expression(token_ref_at(array->uses, i));
    if (operand_of(use->parent, "*")) {
      edit_tokens(edit, use->tree, use->parent->first, use->first, NULL);
      dereferenced = TRUE;
    } else if (is_arrow(use->parent) && use->parent->child == use) {
      edit_tokens(edit, use->tree, use->end, use->end + 1, ".");
      dereferenced = TRUE;
    }
  }
  const LaunchSyntax *launch = pass->view->launch;
  int set = launch ? launch_syntax_find(launch, array->name) : -1;
  const Value *list = set < 0 ? NULL : g_array_index(launch->definitions, Definition, set).value;
  if (list && list->kind == VALUE_LIST && list->items->len)
    edit_hoist_value(edit, pass->view, list, 0);
  if (!dereferenced && !list) pass_withdraw(pass);
}

void propose_without_addresses(Pass *pass) {
  FOR_EACH_NODE(node, pass->view) {
    if (node->kind == NODE_MEMBER && node->child) propose_direct_member(pass, node);
    if (node->kind == NODE_CAST) propose_uncast(pass, node);
    if (node->kind != NODE_UNARY) continue;
    const Node *pointer = operand_of(node, "*");
    const Node *undone =
        pointer ? operand_of(pointer, "&") : operand_of(operand_of(node, "&"), "*");
    if (undone) edit_hoist(propose_harmless(pass), node, undone);
    if (node_is(inside_parentheses(pointer), NODE_BINARY))
      propose_subscript(pass, node, inside_parentheses(pointer));
  }
  const GPtrArray *symbols = symbol_table_symbols(pass->view->symbol_table);
  for (guint i = 0; i < symbols->len; i++) {
    const Symbol *symbol = symbols->pdata[i];
    if (symbol->type == TYPE_POINTER) propose_pointee(pass, symbol);
    if (symbol->type == TYPE_ARRAY && symbol->declarations->len == 1)
      propose_dereferenced_array(pass, symbol);
  }
}
