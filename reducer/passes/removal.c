#include "reducer/passes/removal.h"

#include "reducer/passes/members.h"

enum { MOST_DEPENDENTS = 100 };

typedef struct {
  const View *view;
  Edit *edit;
  RemovalStyle style;
  GPtrArray *gone; /* the deleted and replaced Nodes, in the order found */
  GHashTable *is_gone;
  int patches;
} Removal;

gboolean is_one_of_declarators(const Node *node) {
  const Tokens *tokens = node->tree->tokens;
  return (node->parent->kind == NODE_DECLARATION || node->parent->kind == NODE_TYPEDEF) &&
         node_is_field(node, "declarator") &&
         (tokens_is(tokens, node->end, ",") || tokens_is(tokens, node->first - 1, ","));
}

void edit_delete(Edit *self, const Node *node) {
  edit_node(self, node, node_is_item(node) ? NULL : ";");
}

const Node *edit_drop_declarator(Edit *self, const Node *node) {
  while (node_is_field(node->parent, "declarator")) node = node->parent;
  gboolean listed = node->parent->kind == NODE_LIST;
  for (const Node *other = node->parent->child; other; other = other->next)
    if (other != node && (listed || node_is_field(other, "declarator"))) {
      edit_drop_element(self, node);
      return node;
    }
  edit_delete(self, node = enclosing_statement(node));
  return node;
}

void edit_drop_nth(Edit *self, const Node *list, guint position) {
  const Node *element = node_nth(list, position);
  if (element) edit_drop_element(self, element);
}

void edit_all_uses(Edit *self, const Symbol *symbol, const char *text) {
  for (guint i = 0; symbol && i < symbol->uses->len; i++) {
    TokenRef use = token_ref_at(symbol->uses, i);
    edit_tokens(self, use.tree, use.token,
                use.token + 1 + tokens_is(use.tree->tokens, use.token + 1, "..."), text);
  }
}

static gboolean is_gone(const Removal *self, TokenRef ref) {
  for (const Node *node = token_ref_node(ref); node; node = node->parent)
    if (g_hash_table_contains(self->is_gone, node)) return TRUE;
  return FALSE;
}

static void note_gone(Removal *self, const Node *node) {
  g_hash_table_add(self->is_gone, (gpointer)node);
  g_ptr_array_add(self->gone, (gpointer)node);
  edit_drop_initializers(self->edit, self->view, node);
}

/* The smallest expression around a use for which a number can stand. */
static const Node *find_patchable(const Removal *self, const Node *node, const Node *statement) {
  for (; node != statement; node = node->parent) {
    if (!node_is_expression(node)) continue;
    const Node *parent = node->parent;
    if (node_is_written(node) || parent->kind == NODE_STATEMENT) return NULL;
    Typing typing = symbol_table_typing(self->view->symbol_table, node);
    if (typing.known ? type_kind_is_number(typing.kind)
                     : !is_head_of_postfix(node) && parent->kind != NODE_PRIMARY)
      return node;
  }
  return NULL;
}

/* Outside C, a use may be deleted without its statement: from a list of names, or with an optional
 * part. Returns whether it was. */
static gboolean drop_mention(Removal *self, const Node *name, const Node *statement) {
  const Node *option = name;
  while (option != statement && option->kind != NODE_SPECIFIER) option = option->parent;
  gboolean listed = name->parent->kind == NODE_LIST && name->parent->child->next;
  if (listed || (option == statement && statement->kind == NODE_DECLARATION &&
                 node_is_field(name, "declarator"))) {
    note_gone(self, edit_drop_declarator(self->edit, name));
  } else if (option != statement) {
    edit_node(self->edit, option, NULL);
    note_gone(self, option);
  }
  return is_gone(self, (TokenRef){name->tree, name->first});
}

/* Deletes or patches one use of something that is deleted. */
static void fix_use(Removal *self, TokenRef use) {
  const Node *statement = enclosing_statement(token_ref_node(use));
  if (!statement || is_gone(self, use)) return;
  if (!tree_is_c_at(use.tree, use.token) && drop_mention(self, token_ref_node(use), statement))
    return;
  const Node *initializer = token_ref_node(use)->parent;
  if (initializer && node_is(initializer->parent, NODE_LIST) &&
      initializer->child == token_ref_node(use) && initializer->parent->parent == statement &&
      statement->kind == NODE_FUNCTION) {
    if (initializer->parent->child->next)
      edit_drop_element(self->edit, initializer);
    else
      edit_node(self->edit, initializer->parent, NULL);
    note_gone(self, initializer);
    return;
  }
  gboolean is_control_flow = statement->kind >= NODE_IF && statement->kind <= NODE_RETURN;
  const Node *patched = is_control_flow || self->style == PATCH_USES
                            ? find_patchable(self, token_ref_node(use), statement)
                            : NULL;
  if (patched) {
    edit_node(self->edit, patched,
              tokens_is_any(use.tree->tokens, patched->first - 1, "/ % /= %= [") ? "1" : "0");
    self->patches += !is_control_flow;
  } else if (statement->kind == NODE_RETURN) {
    edit_node(self->edit, statement, "return {};");
  } else {
    edit_delete(self->edit, statement);
  }
  note_gone(self, patched ? patched : statement);
}

static gboolean stays_within(const GArray *refs, const Node *node) {
  return !refs->len || (token_ref_is_in(token_ref_at(refs, 0), node) &&
                        token_ref_is_in(token_ref_at(refs, refs->len - 1), node));
}

/* Fixes the outside uses of all that a deleted node declares. FALSE if the node cannot be
 * deleted. */
static gboolean fix_symbols_of(Removal *self, const Node *node) {
  for (TokenRef ref = {node->tree, node->first}; ref.token < node->end; ref.token++) {
    const Symbol *symbol = symbol_table_declared_at(self->view->symbol_table, ref);
    if (!symbol || !token_ref_is_in(main_declaration(symbol), node)) continue;
    /* The kernel must stay. So must a macro that is used: what it stood for is not known here, and
     * expanding it does better. */
    if (symbol == self->view->kernel ||
        (symbol->kind == SYMBOL_MACRO && !stays_within(symbol->uses, node)))
      return FALSE;
    if (symbol->kind == SYMBOL_NAMESPACE && symbol->declarations->len > 1) continue;
    const GArray *lists[] = {symbol->declarations, symbol->uses};
    for (guint i = 0; i < G_N_ELEMENTS(lists); i++)
      for (guint j = 0; !stays_within(lists[i], node) && j < lists[i]->len; j++) {
        fix_use(self, token_ref_at(lists[i], j));
        if (self->gone->len > MOST_DEPENDENTS) return FALSE;
      }
  }
  return TRUE;
}

int edit_fix_uses(Edit *self, const View *view, const Node *gone, RemovalStyle style) {
  g_autoptr(GPtrArray) found = g_ptr_array_new();
  g_autoptr(GHashTable) set = g_hash_table_new(NULL, NULL);
  Removal removal = {view, self, style, found, set, 0};
  note_gone(&removal, gone);
  for (guint i = 0; i < found->len; i++)
    if (!fix_symbols_of(&removal, found->pdata[i])) return -1;
  return removal.patches;
}
