/* Following names where libclang cannot: deleting one with all that mentions it, and putting what
 * is assigned to one where it is read. */
#include "reducer/passes/pass.h"
#include "reducer/passes/removal.h"

enum { MOST_MENTIONS = 100 };

/* With no more than words to go by, any of them may be a name. */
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

/* A name's users need not go with its first assignment, or a function's with its first method. */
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

/* What `name = value` gives the name, if that is a statement of its own; or NULL. */
static const Node *assigned_value(const Node *name) {
  const Node *parent = name->parent;
  gboolean assigns = parent->kind == NODE_ASSIGNMENT
                         ? node_is_item(parent->parent)
                         : parent->kind == NODE_INITIALIZED && !node_field(parent->parent, "type");
  return assigns && parent->child == name && tokens_is(name->tree->tokens, name->end, "=") &&
                 node_is_expression(name->next)
             ? name->next
             : NULL;
}

/* The value goes to the reads from use `next` on, up to those in the next assignment. */
static void propose_reads(Pass *pass, const Symbol *symbol, TokenRef target, guint next) {
  const Node *name = token_ref_node(target), *value = assigned_value(name), *last = NULL;
  if (!value) return;
  Edit *edit = pass_propose(pass);
  edit_drop_declarator(edit, name->parent);
  guint reads = 0;
  for (; next < symbol->uses->len; next++) {
    const Node *use = token_ref_node(token_ref_at(symbol->uses, next));
    if (node_contains(name->parent, use) || node_is_field(use, "declarator")) continue;
    if (last && !node_contains(last, use)) break;
    if (node_is_written(use)) {
      last = use->parent;
      continue;
    }
    if (node_is_field(use, "field")) use = use->parent;
    g_autofree char *text = operand_text(value, use);
    if (node_is_field(use, "global") || use->parent->kind == NODE_LIST)
      edit_drop_declarator(edit, use);
    else
      edit_node(edit, use, text);
    reads++;
  }
  /* The first reader of a later assignment is for inline-variables. */
  gboolean first = symbol_table_declared_at(pass->view->symbol_table, target) ||
                   name->parent->kind == NODE_INITIALIZED;
  if (reads < (first ? 1 : 2) || (node_size(value) - 1) * reads > node_size(name->parent))
    pass_withdraw(pass);
}

void propose_assigned_values(Pass *pass) {
  pass->moves = TRUE;
  const GPtrArray *symbols = symbol_table_symbols(pass->view->symbol_table);
  for (guint i = 0; i < symbols->len; i++) {
    const Symbol *symbol = symbols->pdata[i];
    if (symbol->kind != SYMBOL_VARIABLE || symbol->uses->len > MOST_MENTIONS) continue;
    propose_reads(pass, symbol, token_ref_at(symbol->declarations, 0), 0);
    for (guint j = 0; j < symbol->uses->len; j++)
      propose_reads(pass, symbol, token_ref_at(symbol->uses, j), j + 1);
  }
}
