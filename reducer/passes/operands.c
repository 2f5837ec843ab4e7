/* The `operands` pass: puts an operand in the place of its expression, drops redundant parentheses,
 * and shortens assignments. */
#include "reducer/passes/pass.h"

/* The precedence of a binary operator; a higher one binds tighter. */
static int precedence(const Node *binary) {
  static const char *const LEVELS[] = {"||",    "&&",        "|",     "^",   "&",
                                       "== !=", "< > <= >=", "<< >>", "+ -", "* / %"};
  int level = G_N_ELEMENTS(LEVELS) - 1;
  while (level && !tokens_is_any(binary->tree->tokens, binary->child->end, LEVELS[level])) level--;
  return level;
}

static gboolean are_redundant(const Node *parentheses) {
  const Node *inner = parentheses->child, *outer = parentheses->parent;
  if (inner->kind != NODE_BINARY || outer->kind != NODE_BINARY)
    return !needs_parentheses(inner->kind, parentheses);
  return precedence(inner) + (outer->child == parentheses) > precedence(outer);
}

static gboolean may_stand_for(const View *view, const Node *inner, const Node *outer) {
  Typing ours = symbol_table_typing(view->symbol_table, inner),
         theirs = symbol_table_typing(view->symbol_table, outer);
  if (!ours.known || !theirs.known) return TRUE;
  return type_kind_is_number(theirs.kind) ? type_kind_is_number(ours.kind)
                                          : ours.kind == theirs.kind || ours.kind == TYPE_ARRAY;
}

static gboolean is_redundant_cast(const View *view, const Node *cast, const Node *value) {
  Typing from = symbol_table_typing(view->symbol_table, value),
         to = symbol_table_typing(view->symbol_table, cast);
  return cast->kind == NODE_CAST && from.size && from.size == to.size && from.kind == to.kind;
}

/* Proposes each operand within `holder` in the place of `outer`. Looks through lists and
 * parentheses, and through `depth` operators. */
static void propose_operands_in(Pass *pass, const Node *outer, const Node *holder, int depth) {
  for (const Node *inner = holder->child; inner; inner = inner->next) {
    gboolean callee = holder->kind == NODE_CALL && inner == holder->child;
    gboolean operand = node_is_expression(inner) && !callee && inner->kind != NODE_INITIALIZERS;
    if (operand && (holder == outer || holder->kind != NODE_PARENTHESES) &&
        may_stand_for(pass->view, inner, outer)) {
      Edit *edit = pass_propose(pass);
      edit_hoist(edit, outer, inner);
      if (holder == outer && is_redundant_cast(pass->view, outer, inner)) edit_mark_harmless(edit);
    }
    int remaining = depth - (operand && inner->kind != NODE_PARENTHESES);
    if (!callee && remaining >= 0 && inner->kind != NODE_BLOCK)
      propose_operands_in(pass, outer, inner, remaining);
  }
}

/* `x = x + a - b` becomes `x += a - b`. */
static void propose_compound(Pass *pass, const Node *assignment) {
  const Node *target = assignment->child, *left = target->next;
  while (node_is(left, NODE_BINARY)) left = left->child;
  const Tokens *tokens = target->tree->tokens;
  if (!left || left == target->next || !tokens_is_any(tokens, left->end, "+ - * / % & | ^ << >>"))
    return;
  g_autofree char *name = node_text(target), *operand = node_text(left),
                  *sign = tokens_text(tokens, left->end);
  g_autofree char *compound = g_strconcat(sign, "=", NULL);
  if (g_str_equal(name, operand))
    edit_tokens(pass_propose(pass), target->tree, target->end, left->end + 1, compound);
}

void propose_operands(Pass *pass) {
  FOR_EACH_NODE(node, pass->view) {
    if (!node_is_expression(node) || !node->child || node->kind > NODE_PARENTHESES) continue;
    const Tokens *tokens = node->tree->tokens;
    if (node->kind == NODE_ASSIGNMENT && tokens_is(tokens, node->child->end, "="))
      propose_compound(pass, node);
    if (node->kind == NODE_PARENTHESES) {
      if (node_is_field(node, "condition") && node->parent->kind == NODE_LOOP) continue;
      /* tree-sitter cannot parse `(a = b, c)`. */
      if (node->child->kind == NODE_ASSIGNMENT && tokens_is(tokens, node->first - 1, "(") &&
          tokens_is(tokens, node->end, ","))
        continue;
      if (are_redundant(node)) {
        Edit *edit = pass_propose(pass);
        edit_token_ref(edit, (TokenRef){node->tree, node->first}, NULL);
        edit_token_ref(edit, (TokenRef){node->tree, node->end - 1}, NULL);
        edit_mark_harmless(edit);
      }
    } else if (node->kind == NODE_ASSIGNMENT && !tokens_is_any(tokens, node->child->end, "= ,")) {
      edit_token_ref(pass_propose(pass), (TokenRef){node->tree, node->child->end}, "=");
      if (tokens_is_any(tokens, node->child->end, "+= -=") && node->parent->kind >= NODE_LOOP &&
          node->parent->kind <= NODE_STATEMENT && node->child->kind == NODE_NAME)
        edit_tokens(pass_propose(pass), node->tree, node->child->end, node->end,
                    tokens_is(tokens, node->child->end, "+=") ? "++" : "--");
    } else if (node->parent->kind != NODE_STATEMENT && !node_is_written(node)) {
      propose_operands_in(pass, node, node, tokens->code->len <= SMALL_FILE_TOKENS);
    }
  }
}
