/* The `names` pass, for languages without libclang: deletes a name with all that mentions it. */
#include "reducer/passes/pass.h"
#include "reducer/passes/removal.h"

enum { MOST_MENTIONS = 100 };

/* For each word, deletes all the statements that have it. Where we do not know the language, any
 * word may be a name. */
static void propose_words(Pass *pass) {
  g_autoptr(GHashTable) by_word = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  for (guint file = 0; file < pass->view->trees->len; file++) {
    const Tree *tree = pass->view->trees->pdata[file];
    for (guint i = 0; i < tree->tokens->code->len; i++) {
      const Node *item = enclosing_statement(tree->owners[i]);
      if (!item || tokens_at(tree->tokens, i)->kind != TOKEN_WORD) continue;
      g_autofree char *word = tokens_name(tree->tokens, i);
      GPtrArray *items = g_hash_table_lookup(by_word, word);
      if (!items) {
        g_ptr_array_add(lists, items = g_ptr_array_new());
        g_hash_table_insert(by_word, g_steal_pointer(&word), items);
      }
      if (!items->len || !node_contains(items->pdata[items->len - 1], item))
        g_ptr_array_add(items, (gpointer)item);
    }
  }
  for (guint i = 0; i < lists->len; i++) {
    const GPtrArray *items = lists->pdata[i];
    Edit *edit = items->len > 1 && items->len <= MOST_MENTIONS ? pass_propose(pass) : NULL;
    for (guint j = 0; edit && j < items->len; j++) edit_delete(edit, items->pdata[j]);
  }
}

static gboolean is_target(TokenRef ref) { return node_is_field(token_ref_node(ref), "target"); }

static gboolean is_defined_outside(const Symbol *symbol, const Node *item) {
  for (guint i = 0; i < symbol->declarations->len; i++)
    if (!token_ref_is_in(token_ref_at(symbol->declarations, i), item)) return TRUE;
  for (guint i = 0; i < symbol->uses->len; i++)
    if (is_target(token_ref_at(symbol->uses, i)) &&
        !token_ref_is_in(token_ref_at(symbol->uses, i), item))
      return TRUE;
  return FALSE;
}

/* Deletes a name's first assignment, or a function's first method, where there are others. Its
 * users can then stay. */
void propose_names(Pass *pass) {
  const GPtrArray *symbols = symbol_table_symbols(pass->view->symbol_table);
  if (!pass->view->language->scan) propose_words(pass);
  for (guint i = 0; i < symbols->len; i++) {
    const Symbol *symbol = symbols->pdata[i];
    if (!symbol->declarations->len) continue;
    TokenRef first = main_declaration(symbol);
    if (!is_target(first) && symbol->declarations->len == 1) continue;
    for (const Node *item = enclosing_statement(token_ref_node(first));
         item && is_defined_outside(symbol, item); item = enclosing_statement(item->parent))
      edit_delete(pass_propose(pass), item);
  }
}
