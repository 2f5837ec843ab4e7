/* The `unreachable` pass: removes, in one step, all that cannot matter. That is declarations that
 * no root reaches, variables that are written and never read, and branches and loops that are left
 * with nothing to do.
 *
 * It works by mark and sweep. A live item makes live what encloses it, what declares the names that
 * it uses, and those items within it that have an effect of their own. */
#include "reducer/passes/pass.h"
#include "reducer/passes/reference.h"

typedef struct {
  const View *view;
  gboolean cautious;  /* members and global variables are kept, used or not */
  GHashTable *uses;   /* by item, the symbols that it uses outside its inner items */
  GHashTable *writes; /* by symbol, the items that do nothing but assign to it */
  GHashTable *live;   /* items and symbols */
  GPtrArray *waiting; /* live items not yet looked into */
} Liveness;

static const Node *enclosing_item(const Node *node) {
  while (node && !node_is_item(node)) node = node->parent;
  return node;
}

/* A table from pointers to GPtrArrays of pointers, none of which it owns. */
static GHashTable *lists_new(void) {
  return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
}

static void lists_add(GHashTable *lists, gconstpointer key, gconstpointer value) {
  GPtrArray *list = g_hash_table_lookup(lists, key);
  if (!list) g_hash_table_insert(lists, (gpointer)key, list = g_ptr_array_new());
  g_ptr_array_add(list, (gpointer)value);
}

/* The local variable that an assignment, `++` or `--` changes, whole or in part; or NULL. */
static const Symbol *assigned_local(const View *view, const Node *change) {
  const Node *target = change->child;
  for (; target && target->kind != NODE_NAME; target = target->child)
    if (target->kind < NODE_SUBSCRIPT || target->kind > NODE_PARENTHESES ||
        (target->child &&
         symbol_table_typing(view->symbol_table, target->child).kind == TYPE_POINTER))
      return NULL;
  const Symbol *symbol = target ? view_symbol(view, target) : NULL;
  gboolean plain = symbol && symbol->kind == SYMBOL_VARIABLE && symbol->declarations->len &&
                   symbol->type != TYPE_OPAQUE && symbol->type != TYPE_POINTER;
  return plain && node_enclosing(token_ref_node(token_ref_at(symbol->declarations, 0)), NODE_BLOCK)
             ? symbol
             : NULL;
}

/* Whether a call is of one of the toolkit's functions from numbers to a number. */
static gboolean is_pure_call(const View *view, const Node *call) {
  const Node *arguments = node_field(call, "arguments");
  const Symbol *callee = view_symbol(view, call);
  if (!arguments || !arguments->child || (callee && callee->kind != SYMBOL_TYPE) ||
      !type_kind_is_number(symbol_table_typing(view->symbol_table, call).kind) ||
      g_str_has_prefix(call->tree->tokens->source->text + node_range(call).start, "__syncthreads"))
    return FALSE;
  for (const Node *argument = arguments->child; argument; argument = argument->next)
    if (!type_kind_is_number(symbol_table_typing(view->symbol_table, argument).kind)) return FALSE;
  return TRUE;
}

/* Whether a part of `item`, leaving aside its inner items, does something that outlasts the item.
 */
static gboolean has_effect(const View *view, const Node *part, const Node *item) {
  const Symbol *symbol = view_symbol(view, part);
  if (part->kind == NODE_ERROR || part->kind == NODE_RETURN ||
      (part->kind == NODE_STATEMENT && !node_is_expression(part->child) && node_size(part) > 1) ||
      (part->kind == NODE_CALL && !is_pure_call(view, part)) ||
      (part->kind == NODE_NAME && symbol && symbol->kind == SYMBOL_MACRO))
    return TRUE;
  if (part->kind == NODE_UPDATE ||
      (part->kind == NODE_ASSIGNMENT && node_is_written(part->child))) {
    const Symbol *local = assigned_local(view, part);
    if (!local || !token_ref_is_in(token_ref_at(local->declarations, 0), item)) return TRUE;
  }
  for (const Node *child = part->child; child; child = child->next)
    if (!node_is_item(child) && has_effect(view, child, item)) return TRUE;
  return FALSE;
}

/* The local variable that a statement does nothing but assign to, or NULL. */
static const Symbol *only_assigns(const View *view, const Node *item) {
  const Node *change = item->kind == NODE_STATEMENT ? item->child : NULL;
  if (!(node_is(change, NODE_UPDATE) ||
        (node_is(change, NODE_ASSIGNMENT) && node_is_written(change->child))))
    return NULL;
  for (const Node *part = change->child; part; part = part->next)
    if (has_effect(view, part, item)) return NULL;
  return assigned_local(view, change);
}

/* The symbol that an item declares, or NULL; also for an operator or a virtual method, which is
 * called without being named. Sets `kernel` if it is `__global__`. */
static const Symbol *subject_of(const View *view, const Node *item, gboolean *kernel) {
  const Tokens *tokens = item->tree->tokens;
  for (guint i = item->first; i < item->end && !tokens_is_any(tokens, i, "{ operator virtual");
       i++) {
    const Symbol *symbol = symbol_table_declared_at(view->symbol_table, (TokenRef){item->tree, i});
    *kernel |= tokens_is(tokens, i, "__global__");
    if (symbol && symbol->kind != SYMBOL_PARAMETER) return symbol;
  }
  return NULL;
}

/* Whether an item is live as soon as the function, class or file around it is. */
static gboolean is_root(const Liveness *self, const Node *item) {
  const View *view = self->view;
  gboolean local = node_enclosing(item->parent, NODE_BLOCK) != NULL, kernel = FALSE;
  switch (item->kind) {
  case NODE_TYPEDEF:
  case NODE_ALIAS:
  case NODE_RECORD:
  case NODE_DEFINE:
  case NODE_ASSERTION:
  case NODE_NAMESPACE:
  case NODE_BLOCK: return FALSE;
  case NODE_INSTANTIATION: return !view->launch;
  case NODE_IF:
  case NODE_LOOP: return has_effect(view, item, item);
  case NODE_STATEMENT: return !only_assigns(view, item) && has_effect(view, item, item);
  case NODE_LINKAGE:
    if (node_child(item, NODE_SCOPE)) return FALSE;
    break;
  case NODE_FUNCTION:
  case NODE_DECLARATION:
  case NODE_TEMPLATE: break;
  default: return TRUE;
  }
  const Symbol *subject = subject_of(view, item, &kernel);
  if (!subject || subject->kind == SYMBOL_FIELD) return TRUE;
  if (local) return has_effect(view, item, item);
  if (self->cautious &&
      (item->parent->kind == NODE_MEMBERS || (subject->kind == SYMBOL_VARIABLE && !view->launch)))
    return TRUE;
  return !view->launch && item->kind != NODE_TEMPLATE &&
         (kernel || g_str_equal(subject->name, "main"));
}

static void mark_item(Liveness *self, const Node *item) {
  for (; item && g_hash_table_add(self->live, (gpointer)item); item = enclosing_item(item->parent))
    g_ptr_array_add(self->waiting, (gpointer)item);
}

static void mark_symbol(Liveness *self, const Symbol *symbol) {
  if (!symbol || !g_hash_table_add(self->live, (gpointer)symbol)) return;
  for (guint i = 0; symbol->namesakes && i < symbol->namesakes->len; i++) {
    const Symbol *namesake = symbol->namesakes->pdata[i];
    if (namesake->kind != SYMBOL_PARAMETER) mark_symbol(self, namesake);
  }
  for (guint i = 0; i < symbol->declarations->len; i++)
    mark_item(self, enclosing_item(token_ref_node(token_ref_at(symbol->declarations, i))));
  const GPtrArray *writes = g_hash_table_lookup(self->writes, symbol);
  for (guint i = 0; writes && i < writes->len; i++) mark_item(self, writes->pdata[i]);
}

static gboolean is_transparent(const Node *item) {
  return item->kind == NODE_BLOCK || item->kind == NODE_IF || item->kind == NODE_LOOP ||
         item->kind == NODE_NAMESPACE ||
         (item->kind == NODE_LINKAGE && node_child(item, NODE_SCOPE));
}

static void mark_roots_in(Liveness *self, const Node *node) {
  for (const Node *child = node->child; child; child = child->next) {
    if (node_is_item(child) && is_root(self, child)) mark_item(self, child);
    if (!node_is_item(child) || is_transparent(child)) mark_roots_in(self, child);
  }
}

static void mark_launch(Liveness *self) {
  g_autoptr(Tokens) tokens = tokens_new(self->view->launch->source);
  for (guint i = 0; i < tokens->code->len; i++) {
    g_autofree char *word = tokens_text(tokens, i);
    if (tokens_at(tokens, i)->range.start < self->view->launch->reference_start &&
        !tokens_is(tokens, i + 1, "("))
      mark_symbol(self, symbol_table_named(self->view->symbol_table, word));
  }
  g_autoptr(GPtrArray) named = host_code_symbols(self->view);
  for (guint i = 0; i < named->len; i++) mark_symbol(self, named->pdata[i]);
}

static void mark_all(Liveness *self) {
  if (self->view->launch) mark_launch(self);
  for (guint i = 0; i < self->view->trees->len; i++)
    mark_roots_in(self, ((const Tree *)self->view->trees->pdata[i])->nodes);
  while (self->waiting->len) {
    const Node *item = g_ptr_array_remove_index(self->waiting, self->waiting->len - 1);
    const GPtrArray *symbols = g_hash_table_lookup(self->uses, item);
    for (guint i = 0; symbols && i < symbols->len; i++) mark_symbol(self, symbols->pdata[i]);
    if (!is_transparent(item)) mark_roots_in(self, item);
  }
}

static void delete_dead(const Liveness *self, Edit *edit, const Node *node) {
  for (const Node *child = node->child; child; child = child->next)
    if (node_is_item(child) && !g_hash_table_contains(self->live, child))
      edit_node(edit, child, NULL);
    else
      delete_dead(self, edit, child);
}

void propose_unreachable(Pass *pass) {
  const View *view = pass->view;
  const GPtrArray *symbols = symbol_table_symbols(view->symbol_table);
  g_autoptr(GHashTable) uses = lists_new(), writes = lists_new();
  for (guint i = 0; i < symbols->len; i++) {
    const Symbol *symbol = symbols->pdata[i];
    for (guint j = 0; j < symbol->uses->len; j++)
      lists_add(uses, enclosing_item(token_ref_node(token_ref_at(symbol->uses, j))), symbol);
  }
  FOR_EACH_NODE(node, view) {
    const Symbol *assigned = node_is_item(node) ? only_assigns(view, node) : NULL;
    if (assigned) lists_add(writes, assigned, node);
  }

  for (gboolean cautious = FALSE; cautious <= TRUE; cautious++) {
    g_autoptr(GHashTable) live = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    Liveness liveness = {view, cautious, uses, writes, live, waiting};
    mark_all(&liveness);
    Edit *edit = pass_propose(pass);
    /* A script's failure may need something that nothing uses. */
    if (!view->launch) edit->exposure = cautious ? 0.1 : 0.3;
    for (guint i = 0; i < view->trees->len; i++)
      delete_dead(&liveness, edit, ((const Tree *)view->trees->pdata[i])->nodes);
  }
}
