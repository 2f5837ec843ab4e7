/* The `lines` pass: deletes lines of code that does not parse, going by their indentation. */
#include "reducer/passes/pass.h"

/* Proposes to delete a line alone; with the lines indented below it; with those and the next line,
 * which may close them; and just the first and the closing line. */
static void propose_line(Pass *pass, const Tree *tree, guint first) {
  const Tokens *tokens = tree->tokens;
  guint body = tokens_line_end(tokens, first) + 1, end = body, count = tokens->code->len;
  edit_tokens(pass_propose(pass), tree, first, body, NULL);
  while (end < count && tokens_column(tokens, end) > tokens_column(tokens, first))
    end = tokens_line_end(tokens, end) + 1;
  if (end > body) edit_tokens(pass_propose(pass), tree, first, end, NULL);
  if (end == count) return;
  guint closed = tokens_line_end(tokens, end) + 1;
  edit_tokens(pass_propose(pass), tree, first, closed, NULL);
  if (end == body) return;
  Edit *frame = pass_propose(pass);
  edit_tokens(frame, tree, first, body, NULL);
  edit_tokens(frame, tree, end, closed, NULL);
}

/* Whether the tree is no guide to the line at a token. In an unknown language the parser only
 * guesses at blocks, so there a line that heads one counts too. */
static gboolean is_unparsed(const Tree *tree, guint token) {
  const Node *owner = tree->owners[token];
  if (tree->language->is_text && !tree->language->grammar)
    return !node_is_item(owner) || owner->end != tokens_line_end(tree->tokens, token) + 1;
  return node_enclosing(owner, NODE_ERROR) != NULL;
}

void propose_lines(Pass *pass) {
  for (guint file = 0; file < pass->view->trees->len; file++) {
    const Tree *tree = pass->view->trees->pdata[file];
    for (guint i = 0; i < tree->tokens->code->len; i++) {
      const Token *token = tokens_at(tree->tokens, i);
      if (token->starts_line && is_unparsed(tree, i)) propose_line(pass, tree, i);
      /* Lists of macro calls have no separators to go by. */
      guint closer = token->kind == TOKEN_WORD && tokens_is(tree->tokens, i + 1, "(") &&
                             tokens_is(tree->tokens, i - 1, ")") &&
                             (token->in_directive || is_unparsed(tree, i))
                         ? tokens_closer(tree->tokens, i + 1)
                         : G_MAXUINT;
      if (closer < tree->tokens->code->len)
        edit_tokens(pass_propose(pass), tree, i, closer + 1, NULL);
    }
  }
}
