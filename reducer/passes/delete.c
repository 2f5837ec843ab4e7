/* Deleting statements, declarations, members and the elements of lists. */
#include "reducer/passes/pass.h"
#include "reducer/passes/removal.h"

/* Removing the last statement of a function that returns a value cannot succeed. */
static gboolean must_stay(const Node *node) {
  if (node->kind != NODE_RETURN || node->next || !node_is(node->parent->parent, NODE_FUNCTION))
    return FALSE;
  return node_size(node) > 2 &&
         !tokens_is(node->tree->tokens, node->parent->parent->child->first, "void");
}

static void propose_item(Pass *pass, const Node *item) {
  Edit *edit = pass_propose(pass);
  edit_delete(edit, item);
  gboolean possible = edit_mend_uses(edit, pass->view, item, REMOVE_USERS) >= 0;
  gboolean used = edit->replacements->len > 1;
  if (!possible) pass_withdraw(pass);
  if (!used || item->kind == NODE_NAMESPACE) return;

  edit = pass_propose(pass);
  edit->risk = 0.2;
  edit_delete(edit, item);
  if (edit_mend_uses(edit, pass->view, item, PATCH_USES) <= 0) pass_withdraw(pass);
}

/* The tails of a long ladder are thousands of edits, all nearly alike, that fail one by one. Its
 * rungs combine into any part of it. */
static gboolean starts_long_ladder(const Node *otherwise) {
  enum { LONG_LADDER_TOKENS = 2000 };
  return node_size(otherwise) > LONG_LADDER_TOKENS && node_is(otherwise->child, NODE_IF) &&
         node_is(otherwise->parent->parent, NODE_ELSE);
}

void propose_deletions(Pass *pass) {
  const Node *ladder = NULL;
  FOR_EACH_NODE(node, pass->view) {
    if (node->kind == NODE_ELSE && starts_long_ladder(node)) ladder = node;
    if (node_is_item(node) && !must_stay(node))
      propose_item(pass, node);
    else if (node->kind == NODE_ELSE && node->child && ladder && ladder->tree == node->tree &&
             ladder->end == node->end)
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
