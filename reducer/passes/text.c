/* Edits that need no syntax tree: for comments, for code that does not parse, and for the last few
 * tokens that no other pass has a name for. */
#include "reducer/passes/pass.h"

/* Notes stay: a script's candidate keeps its launch in them. */
void propose_no_comments(Pass *pass) {
  for (guint file = 0; file < pass->view->tokens->len; file++) {
    const Tokens *tokens = pass->view->tokens->pdata[file];
    for (guint i = 0; i < tokens->comments->len; i++) {
      Range comment = g_array_index(tokens->comments, Range, i);
      if (!g_strstr_len(tokens->source->text + comment.start, comment.end - comment.start,
                        "cureduce:"))
        edit_add(pass_propose(pass), file, comment, NULL);
    }
  }
}

/* A line alone; with the lines indented below it and the one that closes them; and only that frame.
 */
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

/* The fallback only guesses at blocks, so there a line that heads one is tried too. */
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

enum { LONGEST_RUN = 4 };

/* Whether some tokens hold the declaration of a name that is used elsewhere. */
static gboolean declare_used(const View *view, const Tree *tree, guint first, guint end) {
  for (TokenRef ref = {tree, first}; ref.token < end; ref.token++) {
    const Symbol *symbol = symbol_table_declared_at(view->symbol_table, ref);
    if (!symbol || symbol->declarations->len > 1) continue;
    if (symbol == view->kernel) return TRUE;
    TokenRef last = symbol->uses->len ? token_ref_at(symbol->uses, symbol->uses->len - 1) : ref;
    if (last.tree != tree || last.token >= end) return TRUE;
  }
  return FALSE;
}

/* Runs of up to a few tokens, where what a bracket encloses counts as one; and brackets alone. */
static void propose_runs_from(Pass *pass, const Tree *tree, guint first) {
  const Tokens *tokens = tree->tokens;
  guint count = tokens->code->len, closer = tokens_closer(tokens, first);
  for (guint end = first, length = 0; length < LONGEST_RUN; length++) {
    if (end >= count || tokens_is_any(tokens, end, ") ] }") || tokens_closer(tokens, end) == count)
      break;
    end = tokens_closer(tokens, end) + 1;
    /* `T x(a)` is a token shorter than `T x = (a)`, but no pass or person prefers it. */
    if (tokens_is(tokens, first, "=") && tokens_is(tokens, end, "(")) continue;
    if (!declare_used(pass->view, tree, first, end))
      edit_tokens(pass_propose(pass), tree, first, end, NULL);
  }
  if (closer <= first + 1 || closer == count) return;
  if (!declare_used(pass->view, tree, first + 1, closer))
    edit_tokens(pass_propose(pass), tree, first + 1, closer, NULL);
  Edit *brackets = pass_propose(pass);
  edit_token_ref(brackets, (TokenRef){tree, first}, NULL);
  edit_token_ref(brackets, (TokenRef){tree, closer}, NULL);
}

void propose_token_runs(Pass *pass) {
  for (guint file = 0; file < pass->view->trees->len; file++) {
    const Tree *tree = pass->view->trees->pdata[file];
    for (guint i = 0; i < tree->tokens->code->len; i++) propose_runs_from(pass, tree, i);
  }
}
