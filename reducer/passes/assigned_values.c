/* The `assigned-values` pass, for languages without libclang: puts the value that is assigned to a
 * name where the name is read. */
#include "reducer/passes/pass.h"
#include "reducer/passes/removal.h"

/* A variable with more uses than this is left alone. */
enum { MOST_USES = 100 };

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

/* Deletes an assignment, and puts its value in the place of the reads from use `next` on, up to
 * those in the next assignment. */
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
  /* A later assignment with just one read is left to the `inline-variables` pass. */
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
    if (symbol->kind != SYMBOL_VARIABLE || symbol->uses->len > MOST_USES) continue;
    propose_reads(pass, symbol, token_ref_at(symbol->declarations, 0), 0);
    for (guint j = 0; j < symbol->uses->len; j++)
      propose_reads(pass, symbol, token_ref_at(symbol->uses, j), j + 1);
  }
}
