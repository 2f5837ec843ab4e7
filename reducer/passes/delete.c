/* The `delete` and `elements` passes: they delete statements, declarations and members, and the
 * elements of lists. */
#include "reducer/passes/pass.h"
#include "reducer/passes/removal.h"

/* Removing the last statement of a function that returns a value cannot succeed. */
static gboolean must_stay(const Node *node) {
  if (node->kind != NODE_RETURN || node->next || !node_is(node->parent->parent, NODE_FUNCTION))
    return FALSE;
  return node_size(node) > 2 &&
         !tokens_is(node->tree->tokens, node->parent->parent->child->first, "void");
}

/* Deletes an item with all that uses it; and, as another edit, with constants in the place of its
 * uses. */
static void propose_item(Pass *pass, const Node *item) {
  Edit *edit = pass_propose(pass);
  edit_delete(edit, item);
  gboolean possible = edit_fix_uses(edit, pass->view, item, REMOVE_USERS) >= 0;
  gboolean used = edit->replacements->len > 1;
  if (!possible) pass_withdraw(pass);
  if (!used || item->kind == NODE_NAMESPACE) return;

  edit = pass_propose(pass);
  edit->risk = 0.2;
  edit_delete(edit, item);
  if (edit_fix_uses(edit, pass->view, item, PATCH_USES) <= 0) pass_withdraw(pass);
}

/* Whether an `else` is in a long chain of `else if`s. To delete each tail of that would be
 * thousands of edits, nearly alike, that are rejected one by one. So single branches are deleted
 * instead, which combine into any part of it. */
static gboolean starts_long_chain(const Node *otherwise) {
  enum { LONG_CHAIN_TOKENS = 2000 };
  return node_size(otherwise) > LONG_CHAIN_TOKENS && node_is(otherwise->child, NODE_IF) &&
         node_is(otherwise->parent->parent, NODE_ELSE);
}

void propose_deletions(Pass *pass) {
  const Node *chain = NULL;
  FOR_EACH_NODE(node, pass->view) {
    if (node->kind == NODE_ELSE && starts_long_chain(node)) chain = node;
    if (node_is_item(node) && !must_stay(node))
      propose_item(pass, node);
    else if (node->kind == NODE_ELSE && node->child && chain && chain->tree == node->tree &&
             chain->end == node->end)
      edit_hoist(pass_propose(pass), node->parent, node->child);
    else if (node->kind == NODE_ELSE)
      edit_node(pass_propose(pass), node, NULL);
    else if (node->kind == NODE_STATEMENT && node_size(node) > 1)
      edit_delete(pass_propose(pass), node);
  }
}

static void propose_element(Pass *pass, const Node *element) {
  Edit *edit = pass_propose(pass);
  edit_drop_element(edit, element);
  if (edit_fix_uses(edit, pass->view, element, PATCH_USES) < 0) pass_withdraw(pass);
}

/* Deletes the end of an initializer list. What it leaves out is zero, so that moves no other
 * element. */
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
