/* The `branches` pass: puts in the place of a branch the way that it went in a traced run. */
#include "reducer/passes/branches.h"

#include "reducer/passes/known_values.h"
#include "reducer/passes/removal.h"

void propose_branch(Pass *pass, const Node *node, gboolean outcome) {
  gboolean branches = node->kind == NODE_IF || node->kind == NODE_TERNARY;
  if (!branches && (node->kind != NODE_LOOP || outcome)) return;
  const Node *taken = node_field(node, outcome ? "consequence" : "alternative");
  if (node_is(taken, NODE_ELSE)) taken = taken->child;
  if (tokens_is(node->tree->tokens, node->first, "do")) taken = node_field(node, "body");
  if (taken)
    edit_hoist(pass_propose(pass), node, taken);
  else if (node->kind != NODE_TERNARY)
    edit_delete(pass_propose(pass), node);
}

/* 1 or 0 if a condition was always true or always false, in the thread at fault or else in all
 * threads; otherwise -1. */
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
