/* The `slice` pass: deletes the expression statements that are not in the dynamic slice of the
 * wrong value. The declarations and the branches that served only those are then unreachable. */
#include "reducer/passes/pass.h"
#include "reducer/passes/removal.h"

static int compare_lines(gconstpointer one, gconstpointer other) {
  const SliceLine *a = one, *b = other;
  return a->file != b->file ? (int)a->file - (int)b->file : (int)a->line - (int)b->line;
}

void propose_slice(Pass *pass) {
  GArray *slice = pass->view->slice;
  if (!slice || !slice->len) return;
  g_array_sort(slice, compare_lines);
  Edit *edit = pass_propose(pass);
  SliceLine at = {0, 1};
  guint offset = 0;
  FOR_EACH_NODE(node, pass->view) {
    if (node->kind != NODE_STATEMENT || !node_is_expression(node->child)) continue;
    const char *text = node->tree->tokens->source->text;
    if (at.file != node->tree->file) {
      at = (SliceLine){node->tree->file, 1};
      offset = 0;
    }
    Range range = node_range(node);
    for (; offset < range.start; offset++) at.line += text[offset] == '\n';
    SliceLine inner = at;
    gboolean needed = g_array_binary_search(slice, &inner, compare_lines, NULL);
    for (guint i = range.start; i < range.end && !needed; i++)
      if (text[i] == '\n' && ++inner.line)
        needed = g_array_binary_search(slice, &inner, compare_lines, NULL);
    if (!needed) edit_delete(edit, node);
  }
}
