/* The `tokens` pass: deletes a few tokens in a row, whatever they mean. It is for the last ones
 * that no other pass can remove. */
#include "reducer/passes/pass.h"

enum { LONGEST_SEQUENCE = 4 };

/* Whether some tokens hold the declaration of a name that is used elsewhere. */
static gboolean declares_used_name(const View *view, const Tree *tree, guint first, guint end) {
  for (TokenRef ref = {tree, first}; ref.token < end; ref.token++) {
    const Symbol *symbol = symbol_table_declared_at(view->symbol_table, ref);
    if (!symbol || symbol->declarations->len > 1) continue;
    if (symbol == view->kernel) return TRUE;
    TokenRef last = symbol->uses->len ? token_ref_at(symbol->uses, symbol->uses->len - 1) : ref;
    if (last.tree != tree || last.token >= end) return TRUE;
  }
  return FALSE;
}

/* Deletes up to a few tokens from `first` on, where what a bracket encloses counts as one. If
 * `first` is a bracket, also only its contents, and only the pair. */
static void propose_sequences_from(Pass *pass, const Tree *tree, guint first) {
  const Tokens *tokens = tree->tokens;
  guint count = tokens->code->len, closer = tokens_closer(tokens, first);
  for (guint end = first, length = 0; length < LONGEST_SEQUENCE; length++) {
    if (end >= count || tokens_is_any(tokens, end, ") ] }") || tokens_closer(tokens, end) == count)
      break;
    end = tokens_closer(tokens, end) + 1;
    /* `T x(a)` is a token shorter than `T x = (a)`, but no pass or person prefers it. */
    if (tokens_is(tokens, first, "=") && tokens_is(tokens, end, "(")) continue;
    if (!declares_used_name(pass->view, tree, first, end))
      edit_tokens(pass_propose(pass), tree, first, end, NULL);
  }
  if (closer <= first + 1 || closer == count) return;
  if (!declares_used_name(pass->view, tree, first + 1, closer))
    edit_tokens(pass_propose(pass), tree, first + 1, closer, NULL);
  Edit *brackets = pass_propose(pass);
  edit_token_ref(brackets, (TokenRef){tree, first}, NULL);
  edit_token_ref(brackets, (TokenRef){tree, closer}, NULL);
}

void propose_token_sequences(Pass *pass) {
  for (guint file = 0; file < pass->view->trees->len; file++) {
    const Tree *tree = pass->view->trees->pdata[file];
    for (guint i = 0; i < tree->tokens->code->len; i++) propose_sequences_from(pass, tree, i);
  }
}
