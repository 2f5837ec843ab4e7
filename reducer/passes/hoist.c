/* Putting a part in the place of the whole: a body for its statement, an operand for its operator,
 * and a constant for any expression. */
#include "reducer/passes/hoist.h"
#include "reducer/passes/pass.h"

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

static void propose_hoist(Pass *pass, const Node *outer, const Node *inner) {
  if (inner) edit_hoist(pass_propose(pass), outer, inner);
}

/* Leaves what is between the braces of `body`, which ends `outer`. */
static Edit *propose_contents(Pass *pass, const Node *outer, const Node *body) {
  Edit *edit = pass_propose(pass);
  edit_tokens(edit, outer->tree, outer->first, body->first + 1, NULL);
  edit_tokens(edit, outer->tree, body->end - 1, outer->end, NULL);
  return edit;
}

/* One turn of a loop, with the variable that the loop declares. */
static Edit *propose_turn(Pass *pass, const Node *loop, const Node *body) {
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

/* Two turns of a loop, its step between them. */
static void propose_unrolled(Pass *pass, const Node *loop, const Node *body) {
  const Node *step = node_field(loop, "update");
  if (!node_is_item(loop) || node_size(body) > SMALL_FILE_TOKENS) return;
  g_autofree char *again = node_text(body), *between = step ? node_text(step) : NULL;
  g_autofree char *text =
      g_strdup_printf(" %s%s %s", between ? between : "", between ? ";" : "", again);
  Edit *edit = propose_turn(pass, loop, body);
  edit->risk += 0.7;
  edit->detour = TRUE;
  edit_tokens(edit, loop->tree, loop->end, loop->end, text);
}

/* What a loop's first statement sees in the second turn, it sees after the others in the first. */
static void propose_turns(Pass *pass, const Node *loop, const Node *body) {
  propose_turn(pass, loop, body);
  propose_unrolled(pass, loop, body);
  const Node *first = body->kind == NODE_BLOCK ? body->child : NULL;
  if (!node_is(first, NODE_STATEMENT) || !first->next || node_nth(body, 4)) return;
  g_autofree char *text = node_text(first);
  Edit *rotated = propose_turn(pass, loop, body);
  rotated->risk += 0.5;
  edit_node(rotated, first, NULL);
  edit_tokens(rotated, loop->tree, body->end - 1, body->end - 1, text);
}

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
      edit_add(edit, view->launch_file, tokens_span(launch, i, i + 1), NULL);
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

/* `T unused = f();` may be there for the call. */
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
      if (body) propose_turns(pass, node, body);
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

/* Higher binds tighter. */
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

static gboolean is_idle_cast(const View *view, const Node *cast, const Node *value) {
  Typing from = symbol_table_typing(view->symbol_table, value),
         to = symbol_table_typing(view->symbol_table, cast);
  return cast->kind == NODE_CAST && from.size && from.size == to.size && from.kind == to.kind;
}

/* Looks through lists and parentheses, and through `depth` operators. */
static void propose_operands_in(Pass *pass, const Node *outer, const Node *holder, int depth) {
  for (const Node *inner = holder->child; inner; inner = inner->next) {
    gboolean callee = holder->kind == NODE_CALL && inner == holder->child;
    gboolean operand = node_is_expression(inner) && !callee && inner->kind != NODE_INITIALIZERS;
    if (operand && (holder == outer || holder->kind != NODE_PARENTHESES) &&
        may_stand_for(pass->view, inner, outer)) {
      Edit *edit = pass_propose(pass);
      edit_hoist(edit, outer, inner);
      if (holder == outer && is_idle_cast(pass->view, outer, inner)) edit_mark_harmless(edit);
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

static gboolean is_replaceable(const Node *node) {
  const Node *parent = node->parent;
  return node_is_expression(node) && node->kind != NODE_INITIALIZERS && !node_is_written(node) &&
         parent->kind != NODE_STATEMENT && parent->kind != NODE_PARENTHESES &&
         parent->kind != NODE_PRIMARY && !is_head_of_postfix(node);
}

static void propose_constant(Pass *pass, const Node *node, const char *text, double risk) {
  Edit *edit = pass_propose(pass);
  edit_node(edit, node, text);
  edit->variant = g_str_hash(text);
  edit->risk += risk;
}

/* Either half of a long string. It is cut at a space, and so within no escape or character. */
static void propose_halves(Pass *pass, const Node *literal, const char *text) {
  const char *middle = strlen(text) > 24 ? strchr(text + strlen(text) / 3, ' ') : NULL;
  if (!middle) return;
  g_autofree char *head = g_strdup_printf("%.*s\"", (int)(middle - text), text),
                  *tail = g_strconcat("\"", middle + 1, NULL);
  propose_constant(pass, literal, head, 0.3);
  propose_constant(pass, literal, tail, 0.3);
}

static void propose_simpler_literal(Pass *pass, const Node *literal) {
  g_autofree char *text = node_text(literal);
  if (text[0] == '"' && strlen(text) > 2) propose_constant(pass, literal, "\"\"", 0);
  if (text[0] == '"') propose_halves(pass, literal, text);
  if (text[0] == '"' || !text[1]) return;
  propose_constant(pass, literal, "0", 0.2);
  propose_constant(pass, literal, "1", 0.2);
  char *suffix = text + strlen(text);
  while (suffix > text && strchr("uUlL", suffix[-1])) suffix--;
  if (!*suffix || !g_ascii_isdigit(*text)) return;
  *suffix = '\0';
  propose_constant(pass, literal, text, 0);
}

void propose_constants(Pass *pass) {
  FOR_EACH_NODE(node, pass->view) {
    if (!is_replaceable(node)) continue;
    Typing typing = symbol_table_typing(pass->view->symbol_table, node);
    if (node->kind == NODE_LITERAL) {
      propose_simpler_literal(pass, node);
      continue;
    }
    if (typing.kind != TYPE_STRUCT) propose_constant(pass, node, "0", 0);
    if (!typing.known || type_kind_is_number(typing.kind)) propose_constant(pass, node, "1", 0.3);
    if ((!typing.known || typing.kind == TYPE_STRUCT) && node_size(node) > 2 &&
        !node_is_expression(node->parent))
      propose_constant(pass, node, "{}", 0.1);
  }
}
