/* The `comments` pass: deletes comments. */
#include "reducer/passes/pass.h"

/* Comments with `cureduce:` stay: a script's candidate keeps its launch in them. */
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
