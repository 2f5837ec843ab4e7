/* Deleting statements, declarations, members and the elements of lists. */
#include "reducer/passes/calls.h"
#include "reducer/passes/removal.h"

/* Removing the last statement of a function that returns a value cannot succeed. */
static gboolean must_stay(const Node *node) {
  if (node->kind != NODE_RETURN || node->next || node->parent->parent->kind != NODE_FUNCTION)
    return FALSE;
  return node_size(node) > 2 &&
         !tokens_is(node->tree->tokens, node->parent->parent->child->first, "void");
}

static gboolean is_field(const View *view, const Node *node) {
  const Symbol *symbol =
      node && node->parent->kind == NODE_DECLARATION && g_str_equal(node->field, "declarator")
          ? first_declared(view, node)
          : NULL;
  return symbol && symbol->kind == SYMBOL_FIELD;
}

/* Deleting members of a struct deletes their places in its initializers. In a list for an array of
 * them, the inner braces may be left out. */
static void edit_initializers(Edit *edit, const View *view, const Node *gone) {
  const Node *members = node_enclosing(gone, NODE_MEMBERS),
             *name = members ? node_field(members->parent, "name") : NULL;
  if (!name || (gone->parent != members && gone->parent->parent != members)) return;
  g_autoptr(GByteArray) going = g_byte_array_new();
  for (const Node *member = members->child; member; member = member->next)
    for (const Node *part = member->child; part; part = part->next)
      if (is_field(view, part)) g_byte_array_append(going, &(guint8){node_contains(gone, part)}, 1);
  const GPtrArray *lists = g_hash_table_lookup(view->initializers, view_symbol(view, name));
  for (guint i = 0; going->len && lists && i < lists->len; i++) {
    const Node *list = lists->pdata[i];
    guint position = 0;
    for (const Node *element = list->child; element; element = element->next)
      if (facts_typing(view->facts, element).record != view_symbol(view, name) &&
          going->data[position++ % going->len])
        edit_tokens(edit, list->tree, element->first,
                    element->end + tokens_is(list->tree->tokens, element->end, ","), NULL);
  }
}

static void propose_item(Pass *pass, const Node *item) {
  Edit *edit = pass_propose(pass);
  edit_delete(edit, item);
  gboolean possible = edit_mend_uses(edit, pass->view, item, REMOVE_USERS) >= 0;
  gboolean used = edit->replacements->len > 1;
  edit_initializers(edit, pass->view, item);
  if (!possible) pass_withdraw(pass);
  if (!used || item->kind == NODE_NAMESPACE) return;

  edit = pass_propose(pass);
  edit->risk = 0.2;
  edit_delete(edit, item);
  edit_initializers(edit, pass->view, item);
  if (edit_mend_uses(edit, pass->view, item, PATCH_USES) <= 0) pass_withdraw(pass);
}

void propose_deletions(Pass *pass) {
  FOR_EACH_NODE(node, pass->view) {
    if (node_is_item(node) && !must_stay(node))
      propose_item(pass, node);
    else if (node->kind == NODE_ELSE)
      edit_node(pass_propose(pass), node, NULL);
    else if (node->kind == NODE_STATEMENT && node_size(node) > 1)
      edit_delete(pass_propose(pass), node);
  }
}

static gboolean is_one_of_declarators(const Node *node) {
  const Tokens *tokens = node->tree->tokens;
  return node->parent->kind == NODE_DECLARATION && g_str_equal(node->field, "declarator") &&
         (tokens_is(tokens, node->end, ",") || tokens_is(tokens, node->first - 1, ","));
}

static void propose_element(Pass *pass, const Node *element) {
  Edit *edit = pass_propose(pass);
  edit_drop_element(edit, element);
  edit_initializers(edit, pass->view, element);
  if (edit_mend_uses(edit, pass->view, element, PATCH_USES) < 0) pass_withdraw(pass);
}

/* What an initializer leaves out is zero, so cutting off its end moves no other element. */
static void propose_tails(Pass *pass, const Node *list) {
  guint count = 0, position = 0;
  for (const Node *element = list->child; element; element = element->next) count++;
  for (const Node *element = list->child; element; element = element->next, position++) {
    if (position > 4 && position % (count / 8 + 1)) continue;
    edit_tokens(pass_propose(pass), list->tree, element->first - (position > 0), list->end - 1,
                NULL);
  }
}

void propose_elements(Pass *pass) {
  FOR_EACH_NODE(node, pass->view) {
    if (node->kind == NODE_INITIALIZERS) propose_tails(pass, node);
    if (node->parent->kind == NODE_LIST || is_one_of_declarators(node)) propose_element(pass, node);
    if (node->parent->kind == NODE_INITIALIZERS && node->next && node_size(node->parent) < 100) {
      Edit *edit = pass_propose(pass);
      edit->risk = 0.5;
      edit_drop_element(edit, node);
    }
    if (node->kind == NODE_LIST && tokens_is(node->tree->tokens, node->first, ":"))
      edit_node(pass_propose(pass), node, NULL);
  }
}
