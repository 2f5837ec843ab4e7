/* The `moment` pass, for host programs. It knows which statements ran, and the *moment*: where the
 * runs first differed, or one of them died. */
#include "reducer/passes/known_values.h"
#include "reducer/passes/pass.h"
#include "reducer/passes/probes.h"

static gboolean never_ran(const Sample *sample) { return !sample->seen; }
static gboolean came_later(const Sample *sample) { return !sample->age; }

/* Deletes the statements of a block from `first` on. A function that returned a value keeps a
 * `return`. */
static void edit_drop_rest(Edit *edit, const View *view, const Node *first) {
  const Node *block = first->parent, *last = last_child(block);
  gboolean returns = last->kind == NODE_RETURN && last->child &&
                     (block->parent->kind == NODE_FUNCTION || block->parent->kind == NODE_LAMBDA);
  edit_tokens(edit, first->tree, first->first, last->end,
              !returns     ? NULL
              : is_c(view) ? "return 0;"
                           : "return {};");
}

/* The first of the unneeded statements that end a block, or NULL if its last traced statement is
 * needed. */
static const Node *unneeded_rest(const View *view, const Node *block,
                                 gboolean is_unneeded(const Sample *)) {
  const Node *first = NULL;
  for (const Node *item = block->child; item; item = item->next) {
    const Sample *sample = view_sample(view, item);
    if (sample && !is_unneeded(sample)) first = NULL;
    if (sample && is_unneeded(sample) && !first) first = item;
  }
  return first;
}

static void propose_without_unreached(Pass *pass, const Node *block) {
  const Node *first = unneeded_rest(pass->view, block, never_ran);
  if (!first || (first->kind == NODE_RETURN && !first->next && node_size(first) <= 4)) return;
  Edit *edit = pass_propose(pass);
  edit->risk = 0.01;
  edit_drop_rest(edit, pass->view, first);
}

/* Prints the value of `focus`, and deletes all that first ran after it. What the program did with
 * that value may hide from the script most ways in which it can differ. */
static void propose_stop(Pass *pass, const Node *focus) {
  const View *view = pass->view;
  const Node *statement = enclosing_statement(focus);
  if (!statement || statement == focus || statement->kind == NODE_LOOP) return;
  gboolean assigns = focus->kind == NODE_ASSIGNMENT, braces = !node_is_item(statement);
  g_autofree char *value = node_text(assigns ? focus->child : focus);
  g_autofree char *print = print_statement(symbol_table_typing(view->symbol_table, focus), value);
  g_autofree char *before = g_strconcat(braces ? "{" : "", assigns ? "" : print, NULL),
                  *after = g_strconcat(assigns ? print : "", braces ? "}" : "", NULL),
                  *declaration = g_strconcat(printf_declaration(view), "\n", NULL);
  Edit *edit = pass_propose(pass);
  FOR_EACH_NODE(node, view) {
    const Node *first = node->kind == NODE_BLOCK ? unneeded_rest(view, node, came_later) : NULL;
    if (first) edit_drop_rest(edit, view, first);
  }
  if (!edit->replacements->len) return;
  edit->bonus = 200;
  Range range = node_range(statement);
  edit_add(edit, statement->tree->file, (Range){range.start, range.start}, before);
  edit_add(edit, statement->tree->file, (Range){range.end, range.end}, after);
  guint top = tokens_at(statement->tree->tokens, 0)->range.start;
  edit_add(edit, statement->tree->file, (Range){top, top}, declaration);
}

/* Replaces a loop that was running at the moment with that one iteration. */
static void propose_iteration_at_moment(Pass *pass, const Node *loop) {
  const View *view = pass->view;
  const Node *start = node_field(loop, "initializer"), *body = node_field(loop, "body"),
             *condition = node_field(loop, "condition");
  const Node *first =
      node_is(start, NODE_DECLARATION) ? node_child(start, NODE_INITIALIZED) : start;
  const Node *counter = node_is(condition, NODE_BINARY) ? condition->child : NULL;
  const Sample *running = sample_within(view, condition);
  KnownValue known;
  if (!first || !body || !counter || !running || !running->age || !running->bits ||
      !node_nth(first, 1) || view_symbol(view, first) != view_symbol(view, counter) ||
      !known_value_find(view, counter, &known))
    return;
  g_autofree char *literal = known_value_literal(&known);
  g_autofree char *text = literal ? g_strconcat(literal, ";", NULL) : NULL;
  if (!text) return;
  Edit *edit = pass_propose(pass);
  edit->exposure = 0.5;
  edit->bonus = 20;
  edit_tokens(edit, loop->tree, loop->first, start->first, "{");
  edit_tokens(edit, loop->tree, first->child->next->first, body->first, text);
  edit_tokens(edit, loop->tree, body->end, body->end, "}");
}

void propose_moment(Pass *pass) {
  FOR_EACH_NODE(node, pass->view) {
    const Sample *sample = view_sample(pass->view, node);
    if (sample && sample->age == 1) propose_stop(pass, node);
    if (node->kind == NODE_BLOCK) propose_without_unreached(pass, node);
    if (node->kind == NODE_LOOP) propose_iteration_at_moment(pass, node);
  }
}
