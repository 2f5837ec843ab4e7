#include "grammar/symbol_table.h"

#include "grammar/scopes.h"
#include "grammar/symbol_walk.h"

/* What is known of one token. */
typedef struct {
  Symbol *symbol;
  guint8 declares;
  guint8 resolved; /* also to something outside the sources */
} Meaning;

struct SymbolTable {
  const GPtrArray *trees;
  GPtrArray *symbols;
  GHashTable *by_name;
  GPtrArray *meanings; /* for each file, a Meaning for each token */
  Typings *typings;
  gboolean is_resolved;
};

/* Reads the events of a walk into the table. */
typedef struct {
  SymbolTable *symbol_table;
  GPtrArray *symbols; /* by their numbers in the events; NULL for 0 */
  const char *texts;
  gsize texts_size;
} Reader;

static Meaning *meaning_at(const SymbolTable *self, TokenRef ref) {
  return (Meaning *)self->meanings->pdata[ref.tree->file] + ref.token;
}

static void symbol_free(gpointer data) {
  Symbol *self = data;
  g_free(self->name);
  g_array_unref(self->declarations);
  g_array_unref(self->uses);
  g_clear_pointer(&self->namesakes, g_ptr_array_unref);
  g_clear_pointer(&self->fields, g_ptr_array_unref);
  g_clear_pointer(&self->arguments, g_ptr_array_unref);
  g_clear_pointer(&self->types, g_ptr_array_unref);
  g_clear_pointer(&self->values, g_ptr_array_unref);
  g_clear_pointer(&self->instantiated, g_array_unref);
  g_free(self);
}

static Symbol *symbol_new(SymbolTable *self, SymbolKind kind, const char *name) {
  Symbol symbol = {kind, g_strdup(name),
                   .declarations = g_array_new(FALSE, FALSE, sizeof(TokenRef)),
                   .uses = g_array_new(FALSE, FALSE, sizeof(TokenRef))};
  g_ptr_array_add(self->symbols, g_memdup2(&symbol, sizeof symbol));
  return self->symbols->pdata[self->symbols->len - 1];
}

static Symbol *add_symbol(SymbolTable *self, SymbolKind kind, const char *name) {
  Symbol *symbol = symbol_new(self, kind, name), *others = g_hash_table_lookup(self->by_name, name);
  if (others && !others->namesakes) {
    Symbol *first = others;
    others = symbol_new(self, SYMBOL_NAMESAKES, name);
    others->namesakes = g_ptr_array_new();
    g_ptr_array_add(others->namesakes, first);
  }
  if (others) g_ptr_array_add(others->namesakes, symbol);
  g_hash_table_insert(self->by_name, symbol->name, others ? others : symbol);
  return symbol;
}

static void note(SymbolTable *self, Symbol *symbol, TokenRef ref, gboolean declares) {
  Meaning *meaning = meaning_at(self, ref);
  /* A macro's argument is met once for each time that the macro uses it. */
  if (meaning->symbol == symbol) return;
  g_array_append_val(declares ? symbol->declarations : symbol->uses, ref);
  if (!meaning->symbol && tokens_is(ref.tree->tokens, ref.token,
                                    symbol_is_operator(symbol) ? "operator" : symbol->name))
    *meaning = (Meaning){symbol, declares, TRUE};
}

static gboolean locate(const Reader *self, WalkPlace place, TokenRef *ref) {
  const GPtrArray *trees = self->symbol_table->trees;
  if (place.file >= trees->len) return FALSE;
  ref->tree = trees->pdata[place.file];
  ref->token = tokens_find(ref->tree->tokens, place.offset);
  return ref->token < ref->tree->tokens->code->len;
}

static Symbol *symbol_numbered(const Reader *self, guint number) {
  return number < self->symbols->len ? self->symbols->pdata[number] : NULL;
}

static const char *text_of(const Reader *self, const WalkEvent *event) {
  return event->text && event->text < self->texts_size ? self->texts + event->text : NULL;
}

/* `text` may be NULL. */
static void add_text(GPtrArray **texts, const char *text) {
  if (text && !*texts) *texts = g_ptr_array_new_with_free_func(g_free);
  if (text && !g_ptr_array_find_with_equal_func(*texts, text, g_str_equal, NULL))
    g_ptr_array_add(*texts, g_strdup(text));
}

static void note_instantiated(Symbol *symbol, TokenRef ref) {
  if (!symbol->instantiated) symbol->instantiated = g_array_new(FALSE, FALSE, sizeof(TokenRef));
  for (guint i = 0; i < symbol->instantiated->len; i++)
    if (token_ref_node(token_ref_at(symbol->instantiated, i)) == token_ref_node(ref)) return;
  g_array_append_val(symbol->instantiated, ref);
}

static void read_symbol(const Reader *self, const WalkEvent *event) {
  const char *name = text_of(self, event);
  TokenRef ref;
  gboolean is_sound =
      name && *name && event->detail < SYMBOL_MACRO && locate(self, event->at, &ref);
  g_ptr_array_add(self->symbols,
                  is_sound ? add_symbol(self->symbol_table, event->detail, name) : NULL);
}

static void read_type(const Reader *self, const WalkEvent *event, Symbol *symbol) {
  add_text(&symbol->types, text_of(self, event));
  if (symbol->type == TYPE_OPAQUE && event->type <= TYPE_STRUCT) symbol->type = event->type;
  if (!event->size || symbol->record) return;
  symbol->record = symbol_numbered(self, event->related);
  symbol->count = event->size;
}

/* An explicit specialization has arguments too, but not for the template that it replaces. */
static void read_argument(const Reader *self, const WalkEvent *event, Symbol *parameter,
                          TokenRef own) {
  const Node *pattern = node_enclosing(token_ref_node(own), NODE_TEMPLATE);
  TokenRef instance;
  if (pattern && locate(self, event->start, &instance) && token_ref_is_in(instance, pattern))
    add_text(&parameter->arguments, text_of(self, event));
}

static void read_declaration(const Reader *self, const WalkEvent *event, Symbol *symbol,
                             TokenRef ref) {
  note(self->symbol_table, symbol, ref, TRUE);
  Symbol *owner = symbol->declarations->len == 1 ? symbol_numbered(self, event->related) : NULL;
  if (owner && !owner->fields) owner->fields = g_ptr_array_new();
  if (owner && !g_ptr_array_find(owner->fields, symbol, NULL))
    g_ptr_array_add(owner->fields, symbol);
}

/* The innermost node that has an event's extent, or NULL. */
static const Node *node_of(const Reader *self, const WalkEvent *event) {
  TokenRef first;
  if (!locate(self, event->start, &first)) return NULL;
  guint end = tokens_find(first.tree->tokens, event->end);
  const Node *node = first.token < end ? token_ref_node(first) : NULL;
  while (node && node->end < end) node = node->parent;
  return node && node->first == first.token && node->end == end ? node : NULL;
}

static void read_use(const Reader *self, const WalkEvent *event, Symbol *symbol, TokenRef ref) {
  /* In an instance, only the end of a use of operator() is where it is written. */
  const Node *node =
      symbol && g_str_equal(symbol->name, "operator()") ? node_of(self, event) : NULL;
  if (node) ref = (TokenRef){node->tree, node->end - 1};
  if (symbol)
    note(self->symbol_table, symbol, ref, FALSE);
  else
    meaning_at(self->symbol_table, ref)->resolved = TRUE;
}

static void read_expression(const Reader *self, const WalkEvent *event) {
  const Node *node = node_of(self, event);
  /* In an instance, an operator() has the extent of the whole call. */
  if (!node || event->type > TYPE_STRUCT || (node->kind == NODE_CALL && event->flags & IS_FUNCTION))
    return;
  Typing typing = {.known = (event->flags & HAS_TYPE) != 0,
                   .kind = event->type,
                   .size = event->size,
                   .bit_field = (event->flags & IS_BIT_FIELD) != 0,
                   .record = symbol_numbered(self, event->related)};
  typings_note(self->symbol_table->typings, node, typing, event->detail, text_of(self, event));
  Symbol *named = meaning_at(self->symbol_table, (TokenRef){node->tree, node->first})->symbol;
  if (event->flags & MAY_BE_ARGUMENT && named && named->kind == SYMBOL_PARAMETER &&
      node_size(node) == 1)
    add_text(&named->arguments, text_of(self, event));
}

static void read_event(const Reader *self, const WalkEvent *event) {
  Symbol *symbol = symbol_numbered(self, event->symbol);
  TokenRef ref;
  switch (event->kind) {
  case WALK_SYMBOL: read_symbol(self, event); break;
  case WALK_EXPRESSION: read_expression(self, event); break;
  case WALK_NEXT_INSTANCE: typings_next_instance(self->symbol_table->typings); break;
  case WALK_TYPE:
    if (symbol) read_type(self, event, symbol);
    break;
  case WALK_VALUE:
    if (symbol) add_text(&symbol->values, text_of(self, event));
    break;
  case WALK_INSTANCE:
    if (symbol && locate(self, event->at, &ref)) note_instantiated(symbol, ref);
    break;
  case WALK_ARGUMENT:
    if (symbol && locate(self, event->at, &ref)) read_argument(self, event, symbol, ref);
    break;
  case WALK_DECLARATION:
    if (symbol && locate(self, event->at, &ref)) read_declaration(self, event, symbol, ref);
    break;
  case WALK_USE:
    if (locate(self, event->at, &ref)) read_use(self, event, symbol, ref);
    break;
  default: break;
  }
}

/* The argument of SYMBOLS_QUESTION. */
static GVariant *list_wanted_constants(const GPtrArray *trees) {
  g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(guint64));
  for (guint i = 0; i < trees->len; i++) {
    const Tree *tree = trees->pdata[i];
    for (const Node *node = tree->nodes; node < tree->end; node++)
      if (typings_want_constant(node))
        g_array_append_vals(keys, &(guint64){symbol_walk_key(i, node_range(node))}, 1);
  }
  return g_variant_new_fixed_array(G_VARIANT_TYPE_UINT64, keys->data, keys->len, sizeof(guint64));
}

/* Returns whether libclang has walked the unit. */
static gboolean read_walk(SymbolTable *symbol_table, UnitHandle *unit) {
  g_autoptr(GVariant) answer =
      unit_handle_ask(unit, &SYMBOLS_QUESTION, list_wanted_constants(symbol_table->trees), NULL);
  if (!answer) return FALSE;
  g_autoptr(GVariant) words = NULL, texts = NULL;
  g_variant_get(answer, "(@*@*)", &words, &texts);
  g_autoptr(GPtrArray) symbols = g_ptr_array_new();
  g_ptr_array_add(symbols, NULL);
  Reader self = {symbol_table, symbols, g_variant_get_data(texts), g_variant_get_size(texts)};
  if (self.texts_size && self.texts[self.texts_size - 1]) return FALSE;
  gsize count;
  const WalkEvent *events = g_variant_get_fixed_array(words, &count, sizeof(guint32));
  for (gsize i = 0; i < count * sizeof(guint32) / sizeof *events; i++)
    read_event(&self, &events[i]);
  return TRUE;
}

static void note_macros(SymbolTable *self, const Tree *tree) {
  const Tokens *tokens = tree->tokens;
  for (guint i = 0; i + 2 < tokens->code->len; i++) {
    if (!tokens_is(tokens, i, "#") || !tokens_is(tokens, i + 1, "define")) continue;
    g_autofree char *name = tokens_text(tokens, i + 2);
    Symbol *symbol = g_hash_table_lookup(self->by_name, name);
    note(self, symbol ? symbol : add_symbol(self, SYMBOL_MACRO, name), (TokenRef){tree, i + 2},
         TRUE);
  }
}

/* Whether a word in a #define is one of that macro's own parameters. */
static gboolean is_macro_parameter(const Tokens *tokens, guint index, const char *word) {
  guint start = index;
  while (!tokens_at(tokens, start)->starts_line) start--;
  if (index < start + 3 || !tokens_is(tokens, start + 1, "define") ||
      tokens->source->text[tokens_at(tokens, start + 2)->range.end] != '(')
    return FALSE;
  for (guint i = start + 4, end = MIN(tokens_closer(tokens, start + 3), index + 1); i < end; i++)
    if (tokens_is(tokens, i, word)) return TRUE;
  return FALSE;
}

static void note_other_words(SymbolTable *self, const Tree *tree) {
  for (TokenRef ref = {tree, 0}; ref.token < tree->tokens->code->len; ref.token++) {
    const Meaning *meaning = meaning_at(self, ref);
    if (meaning->symbol || tokens_at(tree->tokens, ref.token)->kind != TOKEN_WORD) continue;
    g_autofree char *word = tokens_text(tree->tokens, ref.token);
    if (tokens_at(tree->tokens, ref.token)->in_directive &&
        is_macro_parameter(tree->tokens, ref.token, word))
      continue;
    Symbol *symbol = g_hash_table_lookup(self->by_name, word);
    if (symbol && (!meaning->resolved || symbol->kind == SYMBOL_MACRO))
      note(self, symbol, ref, FALSE);
  }
}

/* Orders tokens as the compiler meets them: the headers first, and the main file last. */
static int compare_token_refs(gconstpointer one, gconstpointer other) {
  const TokenRef *a = one, *b = other;
  return a->tree != b->tree ? (int)b->tree->file - (int)a->tree->file
                            : (int)a->token - (int)b->token;
}

/* Sorts uses and drops duplicates: each instance of a template adds its uses again. */
static void sort_uses(GArray *uses) {
  g_array_sort(uses, compare_token_refs);
  TokenRef *refs = (TokenRef *)uses->data;
  guint kept = 0;
  for (guint i = 0; i < uses->len; i++)
    if (!kept || compare_token_refs(&refs[kept - 1], &refs[i])) refs[kept++] = refs[i];
  g_array_set_size(uses, kept);
}

static void note_scopes(SymbolTable *self) {
  g_autoptr(GArray) mentions = scopes_resolve(self->trees);
  g_autoptr(GPtrArray) symbols = g_ptr_array_new();
  for (guint i = 0; i < mentions->len; i++) {
    const Mention *mention = &g_array_index(mentions, Mention, i);
    if (mention->symbol > symbols->len) {
      g_autofree char *name = tokens_name(mention->ref.tree->tokens, mention->ref.token);
      g_ptr_array_add(symbols, add_symbol(self, mention->kind, name));
    }
    if (mention->symbol)
      note(self, symbols->pdata[mention->symbol - 1], mention->ref, mention->declares);
    meaning_at(self, mention->ref)->resolved = TRUE;
  }
}

SymbolTable *symbol_table_new(const GPtrArray *trees, UnitHandle *unit) {
  SymbolTable *self = g_new(SymbolTable, 1);
  *self = (SymbolTable){trees,
                        g_ptr_array_new_with_free_func(symbol_free),
                        g_hash_table_new(g_str_hash, g_str_equal),
                        g_ptr_array_new_with_free_func(g_free),
                        typings_new(trees),
                        FALSE};
  for (guint i = 0; i < trees->len; i++) {
    const Tree *tree = trees->pdata[i];
    g_ptr_array_add(self->meanings, g_new0(Meaning, tree->tokens->code->len + 1));
    note_macros(self, tree);
  }
  self->is_resolved = unit && read_walk(self, unit);
  if (!((const Tree *)trees->pdata[0])->language->clang) note_scopes(self);
  for (guint i = 0; i < trees->len; i++) note_other_words(self, trees->pdata[i]);
  for (guint i = 0; i < self->symbols->len; i++)
    sort_uses(((Symbol *)self->symbols->pdata[i])->uses);
  return self;
}

void symbol_table_free(SymbolTable *self) {
  g_hash_table_unref(self->by_name);
  g_ptr_array_unref(self->symbols);
  g_ptr_array_unref(self->meanings);
  typings_free(self->typings);
  g_free(self);
}

gboolean symbol_table_is_resolved(const SymbolTable *self) { return self->is_resolved; }

const GPtrArray *symbol_table_symbols(const SymbolTable *self) { return self->symbols; }

const Symbol *symbol_table_symbol_at(const SymbolTable *self, TokenRef ref) {
  return meaning_at(self, ref)->symbol;
}

const Symbol *symbol_table_declared_at(const SymbolTable *self, TokenRef ref) {
  const Meaning *meaning = meaning_at(self, ref);
  return meaning->declares ? meaning->symbol : NULL;
}

const Symbol *symbol_table_named(const SymbolTable *self, const char *name) {
  return g_hash_table_lookup(self->by_name, name);
}

Typing symbol_table_typing(const SymbolTable *self, const Node *expression) {
  return typings_at(self->typings, expression);
}

const char *symbol_table_constant(const SymbolTable *self, const Node *expression) {
  return typings_constant(self->typings, expression);
}
