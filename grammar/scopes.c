#include "grammar/scopes.h"

typedef struct {
  GHashTable *names;  /* the number of each symbol */
  GPtrArray *imports; /* of Scope */
} Scope;

typedef struct {
  GArray *mentions;
  GHashTable *scopes; /* by Node; NULL is the outermost */
  Scope *members;
  GHashTable *resolved; /* the nodes that have their mention */
} Resolver;

static Scope *scope_new(void) {
  Scope scope = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), g_ptr_array_new()};
  return g_memdup2(&scope, sizeof scope);
}

static void scope_free(gpointer data) {
  Scope *self = data;
  g_hash_table_unref(self->names);
  g_ptr_array_unref(self->imports);
  g_free(self);
}

static Scope *scope_of(const Resolver *self, const Node *node) {
  Scope *scope = g_hash_table_lookup(self->scopes, node);
  if (!scope) g_hash_table_insert(self->scopes, (gpointer)node, scope = scope_new());
  return scope;
}

static const Node *enclosing_scope_node(const Node *node, Reach least) {
  while (node && node->reach < least) node = node->parent;
  return node;
}

static guint find_in(const Scope *scope, const char *name) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(scope->names, name));
}

/* Looks in a scope, and then in the modules that it imports. */
static guint find_with_imports(const Scope *scope, const char *name) {
  guint symbol = find_in(scope, name);
  for (guint i = 0; !symbol && i < scope->imports->len; i++)
    symbol = find_in(scope->imports->pdata[i], name);
  return symbol;
}

static guint find_from(const Resolver *self, const Node *node, const char *name,
                       gboolean outermost) {
  for (; (node = enclosing_scope_node(node, REACH_DECLARED)); node = node->parent) {
    guint symbol = find_with_imports(scope_of(self, node), name);
    if (symbol) return symbol;
  }
  return outermost ? find_in(scope_of(self, NULL), name) : 0;
}

static const Mention *first_mention(const Resolver *self, guint symbol) {
  return &g_array_index(self->mentions, Mention, symbol - 1);
}

gboolean node_is_mention(const Node *self) {
  if (self->child || node_size(self) != 1) return FALSE;
  return self->kind == NODE_NAME ||
         (tokens_at(self->tree->tokens, self->first)->kind == TOKEN_WORD &&
          (self->kind == NODE_TYPE || node_is_field(self, "declarator") ||
           node_is_field(self, "field") || node_is_field(self, "key")));
}

/* The kind of symbol that `name` declares. `owner` receives the function, type or other item that
 * it names, or else `name` itself. */
static SymbolKind kind_declared(const Node *name, const Node **owner) {
  *owner = name;
  if (tokens_at(name->tree->tokens, name->first)->kind != TOKEN_WORD ||
      name->parent->kind == NODE_SPECIFIER)
    return SYMBOL_OTHER;
  if (name->parent->kind == NODE_SIGNATURE && name->parent->child == name) {
    for (*owner = name->parent; node_is_field(*owner, "declarator");) *owner = (*owner)->parent;
    if (*owner == name->parent) *owner = (*owner)->parent;
    return SYMBOL_FUNCTION;
  }
  const Node *above = name->parent;
  while (above->parent && !node_is_item(above) && !above->reach && above->kind != NODE_PARAMETER)
    above = above->parent;
  *owner = above->reach && above->kind != NODE_NAMESPACE ? name : above;
  switch (above->kind) {
  case NODE_PARAMETER: return SYMBOL_PARAMETER;
  case NODE_NAMESPACE: return SYMBOL_NAMESPACE;
  case NODE_TYPEDEF:
  case NODE_RECORD: return SYMBOL_TYPE;
  default: return node_is(above->parent, NODE_MEMBERS) ? SYMBOL_FIELD : SYMBOL_VARIABLE;
  }
}

static void add_symbol(Resolver *self, Scope *scope, const Node *name, SymbolKind kind,
                       const char *key) {
  Mention mention = {{name->tree, name->first}, self->mentions->len + 1, kind, TRUE};
  g_array_append_val(self->mentions, mention);
  g_hash_table_insert(scope->names, g_strdup(key), GUINT_TO_POINTER(mention.symbol));
  g_hash_table_add(self->resolved, (gpointer)name);
}

static Scope *scope_for(const Resolver *self, const Node *owner) {
  return node_is(owner->parent, NODE_MEMBERS)
             ? self->members
             : scope_of(self, enclosing_scope_node(owner->parent, REACH_DECLARED));
}

/* For a name that is called, or is a function's own, a key that tells how many arguments go by
 * position; else NULL. */
static char *arity_key(const Node *name) {
  const Node *list =
      name->parent->child == name && name->tree->language->has_methods ? name->next : NULL;
  if (!list || (list->kind != NODE_PARAMETERS && !node_is_field(list, "arguments"))) return NULL;
  guint count = 0;
  for (const Node *element = list->child;
       element && !tokens_is(name->tree->tokens, element->first - 1, ";"); element = element->next)
    count += !node_field(element, "key");
  g_autofree char *word = node_text(name);
  return g_strdup_printf("%s/%u", word, count);
}

static void declare_method(Resolver *self, Scope *scope, const Node *name, guint first) {
  g_autofree char *key = arity_key(name),
                  *other = arity_key(token_ref_node(first_mention(self, first)->ref));
  if (key && g_strcmp0(key, other) != 0 && !find_in(scope, key))
    add_symbol(self, scope, name, SYMBOL_FUNCTION, key);
}

/* In Fortran, a procedure is declared again wherever it is called, and so is a function's
 * result. */
static void declare(Resolver *self, const Node *name, gboolean outermost) {
  const Node *owner;
  SymbolKind kind = kind_declared(name, &owner);
  Scope *scope = scope_for(self, owner), *outer = scope_of(self, NULL);
  g_autofree char *word = tokens_name(name->tree->tokens, name->first);
  if ((scope == outer) != outermost) return;
  if (find_in(scope, word)) {
    declare_method(self, scope, name, find_in(scope, word));
    return;
  }
  gboolean fortran =
      name->tree->language->is_fortran && kind != SYMBOL_PARAMETER && scope != self->members;
  const Node *function = node_enclosing(owner->parent, NODE_FUNCTION);
  const Node *signature = node_child(function, NODE_SIGNATURE);
  guint external = fortran ? find_in(outer, word) : 0;
  if ((external && first_mention(self, external)->kind == SYMBOL_FUNCTION) ||
      (fortran && signature && tokens_is(name->tree->tokens, signature->first, word)))
    return;
  add_symbol(self, scope, name, kind, word);
}

static void declare_outermost(Resolver *self, const Node *node) {
  if (node_is_field(node, "declarator")) declare(self, node, TRUE);
}

static void declare_inner(Resolver *self, const Node *node) {
  if (node_is_field(node, "declarator")) declare(self, node, FALSE);
}

static void add_import(Scope *self, Scope *imported) {
  if (!g_ptr_array_find(self->imports, imported, NULL)) g_ptr_array_add(self->imports, imported);
}

/* A scope also imports whatever its imports do. */
static void import_transitively(G_GNUC_UNUSED gpointer node, gpointer scope,
                                G_GNUC_UNUSED gpointer data) {
  Scope *self = scope;
  for (guint i = 0; i < self->imports->len; i++) {
    const Scope *imported = self->imports->pdata[i];
    for (guint j = 0; j < imported->imports->len; j++)
      add_import(self, imported->imports->pdata[j]);
  }
}

static void import_module(Resolver *self, const Node *node) {
  if (!node_is_field(node, "module")) return;
  g_autofree char *word = tokens_name(node->tree->tokens, node->first);
  guint module = find_in(scope_of(self, NULL), word);
  if (module)
    add_import(scope_of(self, enclosing_scope_node(node, REACH_DECLARED)),
               scope_of(self, token_ref_node(first_mention(self, module)->ref)->parent));
}

/* Outside Fortran, an assignment in a function hides an outermost name. */
static void declare_assigned(Resolver *self, const Node *node) {
  gboolean global = node_is_field(node, "global");
  if (!global && !node_is_field(node, "target")) return;
  g_autofree char *word = tokens_name(node->tree->tokens, node->first);
  const Node *function = enclosing_scope_node(node, REACH_ASSIGNED);
  if (find_from(self, node, word, node->tree->language->is_fortran || !function)) return;
  Scope *outer = scope_of(self, NULL);
  if (!global || !find_in(outer, word))
    add_symbol(self, scope_of(self, global ? NULL : function), node, SYMBOL_VARIABLE, word);
  if (global && function)
    g_hash_table_insert(scope_of(self, function)->names, g_strdup(word),
                        GUINT_TO_POINTER(find_in(outer, word)));
}

static void declare_assigned_outermost(Resolver *self, const Node *node) {
  if (!enclosing_scope_node(node, REACH_ASSIGNED)) declare_assigned(self, node);
}

static guint find_name(const Resolver *self, const Node *from, const Node *name) {
  g_autofree char *word = tokens_name(name->tree->tokens, name->first), *key = arity_key(name);
  guint method = key ? find_from(self, from, key, TRUE) : 0;
  return method ? method : find_from(self, from, word, TRUE);
}

static guint find_key(const Resolver *self, const Node *key, const char *word) {
  const Node *call = node_enclosing(key, NODE_CALL);
  if (!call || key->parent->parent->parent != call) return 0;
  guint callee = find_name(self, call, call->tree->owners[call->first]);
  if (!callee) return 0;
  const Mention *declaration = first_mention(self, callee);
  const Node *function = enclosing_scope_node(token_ref_node(declaration->ref), REACH_DECLARED);
  return find_in(declaration->kind == SYMBOL_FUNCTION && function ? scope_of(self, function)
                                                                  : self->members,
                 word);
}

/* Resolves the word after a dot: a member, or else a name in the module before the dot. */
static guint find_member(const Resolver *self, const Node *node, const char *word) {
  guint symbol = find_in(self->members, word);
  if (symbol || node->parent->kind != NODE_MEMBER) return symbol;
  g_autofree char *object = tokens_name(node->tree->tokens, node->parent->child->end - 1);
  guint module = find_in(scope_of(self, NULL), object);
  return module && first_mention(self, module)->kind == SYMBOL_NAMESPACE
             ? find_in(scope_of(self, NULL), word)
             : 0;
}

static void resolve(Resolver *self, const Node *node) {
  if (!g_hash_table_add(self->resolved, (gpointer)node)) return;
  g_autofree char *word = tokens_name(node->tree->tokens, node->first);
  const Node *owner = node;
  gboolean function =
      node_is_field(node, "declarator") && kind_declared(node, &owner) == SYMBOL_FUNCTION;
  guint symbol = node_is_field(node, "field") || scope_for(self, owner) == self->members
                     ? find_member(self, node, word)
                 : node_is_field(node, "key")
                     ? find_key(self, node, word)
                     : find_name(self, function ? owner->parent : node, node);
  SymbolKind kind = symbol ? first_mention(self, symbol)->kind : SYMBOL_OTHER;
  Mention mention = {{node->tree, node->first}, symbol, kind, function && kind == SYMBOL_FUNCTION};
  g_array_append_val(self->mentions, mention);
}

static void visit(Resolver *self, const GPtrArray *trees, void (*step)(Resolver *, const Node *)) {
  for (guint file = 0; file < trees->len; file++) {
    const Tree *tree = trees->pdata[file];
    for (const Node *node = tree->nodes + 1; node < tree->end; node++)
      if (node_is_mention(node)) step(self, node);
  }
}

GArray *scopes_resolve(const GPtrArray *trees) {
  g_autoptr(GHashTable) scopes = g_hash_table_new_full(NULL, NULL, NULL, scope_free),
                        resolved = g_hash_table_new(NULL, NULL);
  Resolver self = {g_array_new(FALSE, FALSE, sizeof(Mention)), scopes, scope_new(), resolved};
  visit(&self, trees, declare_outermost);
  visit(&self, trees, declare_inner);
  visit(&self, trees, import_module);
  g_hash_table_foreach(scopes, import_transitively, NULL);
  visit(&self, trees, declare_assigned_outermost);
  visit(&self, trees, declare_assigned);
  visit(&self, trees, resolve);
  for (guint file = 0; file < trees->len; file++)
    for (TokenRef ref = {trees->pdata[file], 0}; ref.token < ref.tree->tokens->code->len;
         ref.token++)
      if (tokens_at(ref.tree->tokens, ref.token)->kind == TOKEN_WORD &&
          !g_hash_table_contains(resolved, token_ref_node(ref)))
        g_array_append_vals(self.mentions, &(Mention){.ref = ref}, 1);
  scope_free(self.members);
  return self.mentions;
}
