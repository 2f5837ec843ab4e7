/* The `hoist` pass: puts a body in the place of its `if`, loop, `switch`, block or namespace. */
#include "reducer/passes/pass.h"

static void propose_hoist(Pass *pass, const Node *outer, const Node *inner) {
  if (inner) edit_hoist(pass_propose(pass), outer, inner);
}

/* Replaces `outer` with what is between the braces of `body`, which ends it. */
static Edit *propose_contents(Pass *pass, const Node *outer, const Node *body) {
  Edit *edit = pass_propose(pass);
  edit_tokens(edit, outer->tree, outer->first, body->first + 1, NULL);
  edit_tokens(edit, outer->tree, body->end - 1, outer->end, NULL);
  return edit;
}

/* Replaces a loop with one iteration, and the variable that the loop declares. */
static Edit *propose_iteration(Pass *pass, const Node *loop, const Node *body) {
  const Node *start = node_field(loop, "initializer");
  Edit *edit = pass_propose(pass);
  if (!node_is(start, NODE_DECLARATION)) {
    edit_hoist(edit, loop, body);
    return edit;
  }
  gboolean braces = !node_is_item(loop);
  edit_tokens(edit, loop->tree, loop->first, start->first, braces ? "{" : NULL);
  edit_tokens(edit, loop->tree, start->end, body->first, NULL);
  edit_tokens(edit, loop->tree, body->end, body->end, braces ? "}" : NULL);
  return edit;
}

/* Replaces a loop with two iterations, and its step between them. */
static void propose_unrolled(Pass *pass, const Node *loop, const Node *body) {
  const Node *step = node_field(loop, "update");
  if (!node_is_item(loop) || node_size(body) > SMALL_FILE_TOKENS) return;
  g_autofree char *again = node_text(body), *between = step ? node_text(step) : NULL;
  g_autofree char *text =
      g_strdup_printf(" %s%s %s", between ? between : "", between ? ";" : "", again);
  Edit *edit = propose_iteration(pass, loop, body);
  edit->risk += 0.7;
  edit->detour = TRUE;
  edit_tokens(edit, loop->tree, loop->end, loop->end, text);
}

/* Proposes one iteration, two, and one whose first statement comes last. That statement then sees
 * what it would in the second iteration. */
static void propose_iterations(Pass *pass, const Node *loop, const Node *body) {
  propose_iteration(pass, loop, body);
  propose_unrolled(pass, loop, body);
  const Node *first = body->kind == NODE_BLOCK ? body->child : NULL;
  if (!node_is(first, NODE_STATEMENT) || !first->next || node_nth(body, 4)) return;
  g_autofree char *text = node_text(first);
  Edit *rotated = propose_iteration(pass, loop, body);
  rotated->risk += 0.5;
  edit_node(rotated, first, NULL);
  edit_tokens(rotated, loop->tree, body->end - 1, body->end - 1, text);
}

/* Replaces a `switch` with the statements of one of its cases. */
static void propose_cases(Pass *pass, const Node *choice) {
  const Node *body = node_field(choice, "body");
  for (const Node *label = body ? body->child : NULL; label; label = label->next) {
    const Node *first = label->child, *last = NULL;
    while (first && !node_is_item(first)) first = first->next;
    for (const Node *item = first; item && !tokens_is(item->tree->tokens, item->first, "break");
         item = item->next)
      last = item;
    if (!last) continue;
    Edit *edit = pass_propose(pass);
    edit_tokens(edit, choice->tree, choice->first, first->first, "{");
    edit_tokens(edit, choice->tree, last->end, choice->end - 1, NULL);
  }
}

static void propose_open_namespace(Pass *pass, const Node *space) {
  const View *view = pass->view;
  const Node *body = node_field(space, "body"), *name = node_field(space, "name");
  if (!body) return;
  Edit *edit = propose_contents(pass, space, body);
  edit->exposure = 0;
  const Symbol *symbol = name ? view_symbol(view, name) : NULL;
  if (!symbol) return;
  for (guint i = 0; i < symbol->uses->len; i++) {
    TokenRef use = token_ref_at(symbol->uses, i);
    if (tokens_is(use.tree->tokens, use.token + 1, "::"))
      edit_tokens(edit, use.tree, use.token, use.token + 2, NULL);
  }
  g_autoptr(Tokens) launch = view->launch ? tokens_new(view->launch->source) : NULL;
  for (guint i = 0; launch && i < launch->code->len; i++)
    if (tokens_is(launch, i, symbol->name) && tokens_is(launch, i + 1, "::"))
      edit_add(edit, view->launch_file, tokens_range(launch, i, i + 1), NULL);
}

static void propose_no_braces(Pass *pass, const Node *block) {
  gboolean single = block->child && !block->child->next && block->child->kind != NODE_DECLARATION;
  NodeKind around = block->parent->kind;
  if (node_is_item(block) ||
      (single && (around == NODE_IF || around == NODE_ELSE || around == NODE_LOOP))) {
    Edit *edit = propose_contents(pass, block, block);
    edit->risk = 0.01;
    edit->exposure = 0;
  }
}

/* `T unused = f();` becomes `f();`, since it may be there for the call. */
static void propose_bare_initializer(Pass *pass, const Node *declaration) {
  const Node *declarator = node_child(declaration, NODE_INITIALIZED),
             *value = node_field(declarator, "value");
  const Symbol *symbol = value ? view_symbol(pass->view, declarator) : NULL;
  if (symbol && !symbol->uses->len && declaration->parent->kind == NODE_BLOCK &&
      value->kind > NODE_INITIALIZERS)
    edit_tokens(pass_propose(pass), declaration->tree, declaration->first, value->first, NULL);
}

/* `if (c) return a; return b;` becomes `return c ? a : b;`, which can be inlined. */
static void propose_one_return(Pass *pass, const Node *choice) {
  const Node *condition = node_field(choice, "condition"),
             *otherwise = node_child(choice, NODE_ELSE);
  const Node *first = node_field(choice, "consequence"),
             *second = otherwise ? otherwise->child : choice->next;
  if (!condition || !node_is(first, NODE_RETURN) || !node_is(second, NODE_RETURN) ||
      !first->child || !second->child || !node_is_item(choice))
    return;
  Edit *edit = pass_propose(pass);
  edit_tokens(edit, choice->tree, choice->first, condition->first, "return");
  edit_tokens(edit, choice->tree, condition->end, first->child->first, "?");
  edit_tokens(edit, choice->tree, first->child->end, second->child->first, ":");
  edit->exposure = 0;
}

void propose_hoisted_statements(Pass *pass) {
  FOR_EACH_NODE(node, pass->view) {
    const Node *body = node_field(node, "body"), *otherwise = node_child(node, NODE_ELSE);
    switch (node->kind) {
    case NODE_IF:
      propose_hoist(pass, node, node_field(node, "consequence"));
      propose_hoist(pass, node, otherwise ? otherwise->child : NULL);
      propose_one_return(pass, node);
      break;
    case NODE_LOOP:
      if (body) propose_iterations(pass, node, body);
      break;
    case NODE_SWITCH: propose_cases(pass, node); break;
    case NODE_BLOCK: propose_no_braces(pass, node); break;
    case NODE_NAMESPACE: propose_open_namespace(pass, node); break;
    case NODE_DECLARATION: propose_bare_initializer(pass, node); break;
    case NODE_LINKAGE:
      if (node_is(body, NODE_SCOPE))
        propose_contents(pass, node, body);
      else
        propose_hoist(pass, node, body);
      break;
    default: break;
    }
  }
}
