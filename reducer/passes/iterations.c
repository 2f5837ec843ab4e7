/* The `iterations` pass, for the verdict `differs`: cuts a loop of the user's reference down to the
 * iteration that gives the wrong element, and folds the arithmetic on numbers that this leaves. */
#include "grammar/device_code.h"
#include "reducer/edit/measure.h"
#include "reducer/passes/pass.h"

/* No window (window.c) can follow once the code is fitted to one index, so at first this waits for
 * a buffer this short. */
enum { FEW_ELEMENTS = 64 };

/* Leaves of `for (int i = ...) body` the body, with a number for `i`. */
static void propose_iteration(Pass *pass, const Node *loop, guint64 number) {
  const Tokens *tokens = loop->tree->tokens;
  guint close = tokens_closer(tokens, loop->first + 1), name = loop->first + 2;
  while (name < close && !tokens_is(tokens, name + 1, "=")) name++;
  const Symbol *counter =
      symbol_table_declared_at(pass->view->symbol_table, (TokenRef){loop->tree, name});
  if (!counter || close >= loop->end) return;
  g_autofree char *text = g_strdup_printf("%" G_GUINT64_FORMAT, number);
  Edit *edit = pass_propose(pass);
  edit->alternative = number;
  edit_tokens(edit, loop->tree, loop->first, close + 1, NULL);
  for (guint i = 0; i < counter->uses->len; i++)
    if (token_ref_at(counter->uses, i).token > close)
      edit_token_ref(edit, token_ref_at(counter->uses, i), text);
}

/* A loop of the reference may run over the elements, or over the rows or the columns. */
static void propose_for_loops(Pass *pass, guint64 count) {
  const View *view = pass->view;
  guint64 index = view->judgement->difference->index;
  g_autoptr(GPtrArray) functions = host_functions_find(view->trees);
  FOR_EACH_NODE(loop, view) {
    if (loop->kind != NODE_LOOP || !tokens_is(loop->tree->tokens, loop->first, "for") ||
        !g_ptr_array_find(functions, node_enclosing(loop, NODE_FUNCTION), NULL))
      continue;
    propose_iteration(pass, loop, index);
    for (guint i = 0; i < view->launch->arguments->items->len; i++) {
      guint64 width = measure_count(value_item(view->launch->arguments, i));
      if (width < 2 || width > index || count % width) continue;
      propose_iteration(pass, loop, index / width);
      propose_iteration(pass, loop, index % width);
    }
  }
}

static gboolean read_integer(const Tokens *tokens, guint index, gint64 *number) {
  g_autofree char *text = tokens_text(tokens, index);
  return g_ascii_string_to_signed(text, 10, 0, G_MAXINT16, number, NULL) &&
         (*text != '0' || !text[1]);
}

static void propose_folded(Pass *pass, const Node *node) {
  const Tokens *tokens = node->tree->tokens;
  gint64 a, b;
  if (node_size(node) != 3 || !tokens_is_any(tokens, node->first + 1, "+ - *") ||
      !read_integer(tokens, node->first, &a) || !read_integer(tokens, node->first + 2, &b))
    return;
  gint64 value = tokens_is(tokens, node->first + 1, "*")   ? a * b
                 : tokens_is(tokens, node->first + 1, "+") ? a + b
                                                           : a - b;
  g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT, value);
  Edit *edit = pass_propose(pass);
  edit_node(edit, node, text);
  edit_mark_harmless(edit);
}

void propose_wrong_iterations(Pass *pass) {
  const View *view = pass->view;
  const Difference *difference = view->judgement->difference;
  if (!view->bound || difference->allocation >= view->bound->allocations->len) return;
  guint64 count = allocation_count(launch_allocation(view->bound, difference->allocation));
  if (view->thorough || count <= FEW_ELEMENTS) propose_for_loops(pass, count);
  FOR_EACH_NODE(node, view) {
    if (node->kind == NODE_BINARY) propose_folded(pass, node);
  }
}
