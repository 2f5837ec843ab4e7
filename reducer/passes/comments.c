/* The `comments` pass: deletes comments. */
#include "grammar/notes.h"
#include "reducer/passes/pass.h"

/* Comments with `cureduce:` stay: a script's candidate keeps its launch in them. */
void propose_no_comments(Pass *pass) {
  for (guint file = 0; file < pass->view->tokens->len; file++) {
    const Tokens *tokens = pass->view->tokens->pdata[file];
    for (guint i = 0; i < tokens->comments->len; i++) {
      Range comment = g_array_index(tokens->comments, Range, i);
      g_autofree char *text = source_slice(tokens->source, comment);
      if (!notes_has_mark(text)) edit_add(pass_propose(pass), file, comment, NULL);
    }
  }
}
