#include "grammar/symbol_table.h"

#include "grammar/cursor.h"
#include "grammar/instance.h"
#include "grammar/scopes.h"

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
};

typedef struct {
  SymbolTable *symbol_table;
  const Unit *unit;
  GHashTable *by_cursor, *by_place;
  GArray *instances;     /* of CXCursor: the functions made from templates that are used */
  GHashTable *is_listed; /* the same */
  gboolean in_instance;
} Walk;

/* At most this many instances are walked: a library's templates can lead to many more. */
enum { MOST_INSTANCES = 3000 };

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

static gboolean locate(const Walk *self, CXCursor cursor, TokenRef *ref) {
  Place place;
  if (!unit_locate(self->unit, clang_getCursorLocation(cursor), &place)) return FALSE;
  ref->tree = self->symbol_table->trees->pdata[place.file];
  ref->token = tokens_find(ref->tree->tokens, place.offset);
  return ref->token < ref->tree->tokens->code->len;
}

static SymbolKind kind_of(CXCursor declaration) {
  switch (declaration.kind) {
  case CXCursor_VarDecl: return SYMBOL_VARIABLE;
  case CXCursor_ParmDecl:
  case CXCursor_TemplateTypeParameter:
  case CXCursor_NonTypeTemplateParameter: return SYMBOL_PARAMETER;
  case CXCursor_FieldDecl: return SYMBOL_FIELD;
  case CXCursor_FunctionDecl:
  case CXCursor_FunctionTemplate:
  case CXCursor_CXXMethod: return SYMBOL_FUNCTION;
  case CXCursor_StructDecl:
  case CXCursor_ClassDecl:
  case CXCursor_UnionDecl:
  case CXCursor_EnumDecl:
  case CXCursor_ClassTemplate:
  case CXCursor_TypedefDecl:
  case CXCursor_TypeAliasDecl: return SYMBOL_TYPE;
  case CXCursor_EnumConstantDecl: return SYMBOL_ENUMERATOR;
  case CXCursor_Namespace: return SYMBOL_NAMESPACE;
  default: return SYMBOL_OTHER;
  }
}

static enum CXChildVisitResult find_alias(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                          CXClientData data) {
  if (cursor.kind == CXCursor_TypeAliasDecl) *(CXCursor *)data = cursor;
  return CXChildVisit_Continue;
}

static Symbol *symbol_of(const Walk *self, CXCursor declaration);

static const Symbol *record_of(const Walk *self, CXType type) {
  type = clang_getCanonicalType(type);
  if (type.kind == CXType_ConstantArray) type = clang_getArrayElementType(type);
  return type.kind == CXType_Record ? symbol_of(self, clang_getTypeDeclaration(type)) : NULL;
}

/* Takes `text`, which may be NULL. */
static void add_text(GPtrArray **texts, char *text) {
  if (text && !*texts) *texts = g_ptr_array_new_with_free_func(g_free);
  if (text && !g_ptr_array_find_with_equal_func(*texts, text, g_str_equal, NULL))
    g_ptr_array_add(*texts, text);
  else
    g_free(text);
}

static void note_instantiated(Symbol *symbol, TokenRef ref) {
  if (!symbol->instantiated) symbol->instantiated = g_array_new(FALSE, FALSE, sizeof(TokenRef));
  for (guint i = 0; i < symbol->instantiated->len; i++)
    if (token_ref_node(token_ref_at(symbol->instantiated, i)) == token_ref_node(ref)) return;
  g_array_append_val(symbol->instantiated, ref);
}

static void learn_arguments(const Walk *self, CXCursor declaration, TokenRef ref) {
  g_autoptr(GArray) arguments = instance_arguments(declaration);
  for (guint i = 0; i < arguments->len; i++) {
    TemplateArgument *argument = &g_array_index(arguments, TemplateArgument, i);
    /* An explicit specialization has arguments too, but not for the template that it replaces. */
    TokenRef own;
    const Node *pattern = locate(self, argument->parameter, &own)
                              ? node_enclosing(token_ref_node(own), NODE_TEMPLATE)
                              : NULL;
    Symbol *parameter =
        pattern && token_ref_is_in(ref, pattern) ? symbol_of(self, argument->parameter) : NULL;
    if (parameter) add_text(&parameter->arguments, g_steal_pointer(&argument->text));
  }
}

/* Records a symbol's type, value and template arguments from one of its declarations, or an
 * instance of one. */
static void learn(const Walk *self, Symbol *symbol, CXCursor declaration) {
  add_text(&symbol->types, instance_type(declaration));
  add_text(&symbol->values, instance_constant(declaration));
  CXType type = clang_getCanonicalType(clang_getCursorType(declaration));
  if (symbol->type == TYPE_OPAQUE) symbol->type = type_kind_of(type);
  if (symbol->kind >= SYMBOL_VARIABLE && symbol->kind <= SYMBOL_FIELD && !symbol->record) {
    symbol->record =
        record_of(self, type.kind == CXType_Pointer ? clang_getPointeeType(type) : type);
    symbol->count = MAX(clang_getArraySize(type), 1);
  }

  TokenRef ref;
  if (!instance_is_one(declaration) || !locate(self, declaration, &ref)) return;
  note_instantiated(symbol, ref);
  learn_arguments(self, declaration, ref);
}

/* Finds or adds the symbol of a declaration. Its key is the place of its first declaration, which
 * all redeclarations and instances share. */
static Symbol *find_symbol(const Walk *self, CXCursor declaration) {
  for (int depth = 0; depth < 4; depth++) {
    CXCursor pattern = clang_getSpecializedCursorTemplate(declaration);
    if (!clang_Cursor_isNull(pattern)) declaration = pattern;
  }
  if (declaration.kind == CXCursor_TypeAliasTemplateDecl)
    clang_visitChildren(declaration, find_alias, &declaration);
  declaration = clang_getCanonicalCursor(declaration);
  TokenRef ref;
  if (!locate(self, declaration, &ref)) return NULL;
  g_autofree char *name = unit_take_string(clang_getCursorSpelling(declaration));
  g_autofree char *place = g_strdup_printf("%u %u %s", ref.tree->file, ref.token, name);
  Symbol *symbol = g_hash_table_lookup(self->by_place, place);
  if (symbol || !*name) return symbol;
  symbol = add_symbol(self->symbol_table, kind_of(declaration), name);
  g_hash_table_insert(self->by_place, g_steal_pointer(&place), symbol);
  return symbol;
}

static Symbol *symbol_of(const Walk *self, CXCursor declaration) {
  gpointer symbol = NULL;
  if (g_hash_table_lookup_extended(self->by_cursor, &declaration, NULL, &symbol)) return symbol;
  g_hash_table_insert(self->by_cursor, g_memdup2(&declaration, sizeof declaration),
                      symbol = find_symbol(self, declaration));
  if (symbol) learn(self, symbol, declaration);
  return symbol;
}

static void note_declaration(const Walk *self, CXCursor cursor, CXCursor parent, TokenRef ref) {
  Symbol *symbol = symbol_of(self, cursor);
  if (!symbol || self->in_instance) return;
  note(self->symbol_table, symbol, ref, TRUE);
  Symbol *owner = symbol->kind == SYMBOL_FIELD && symbol->declarations->len == 1
                      ? symbol_of(self, parent)
                      : NULL;
  if (owner && !owner->fields) owner->fields = g_ptr_array_new();
  if (owner && !g_ptr_array_find(owner->fields, symbol, NULL))
    g_ptr_array_add(owner->fields, symbol);
}

/* If `declaration`, which an expression refers to, is an instance of a function template, queues it
 * to be walked. */
static void note_instance(const Walk *self, CXCursor declaration) {
  if (self->instances->len >= MOST_INSTANCES || !instance_is_function(declaration)) return;
  TokenRef ref;
  if (declaration.kind != CXCursor_Constructor)
    symbol_of(self, declaration);
  else if (locate(self, declaration, &ref))
    learn_arguments(self, declaration, ref);
  /* A method may be all that is seen of its class. */
  if (declaration.kind != CXCursor_FunctionDecl)
    symbol_of(self, clang_getCursorSemanticParent(declaration));
  CXCursor definition = clang_getCursorDefinition(declaration);
  if (!clang_Cursor_isNull(definition) &&
      g_hash_table_add(self->is_listed, g_memdup2(&definition, sizeof definition)))
    g_array_append_val(self->instances, definition);
}

/* The innermost node that has a cursor's extent, or NULL. */
static const Node *node_of(const Walk *self, CXCursor cursor) {
  guint file;
  Range range;
  if (!unit_range(self->unit, cursor, &file, &range)) return NULL;
  const Tree *tree = self->symbol_table->trees->pdata[file];
  guint first = tokens_find(tree->tokens, range.start), end = tokens_find(tree->tokens, range.end);
  const Node *node = first < end ? tree->owners[first] : NULL;
  while (node && node->end < end) node = node->parent;
  return node && node->first == first && node->end == end ? node : NULL;
}

static void note_use(const Walk *self, CXCursor use, CXCursor declaration) {
  TokenRef ref;
  if (!clang_isDeclaration(declaration.kind) || !locate(self, use, &ref)) return;
  Symbol *symbol = symbol_of(self, declaration);
  /* In an instance, only the end of a use of operator() is where it is written. */
  const Node *node =
      symbol && use.kind == CXCursor_DeclRefExpr && g_str_equal(symbol->name, "operator()")
          ? node_of(self, use)
          : NULL;
  if (node) ref = (TokenRef){node->tree, node->end - 1};
  if (symbol)
    note(self->symbol_table, symbol, ref, FALSE);
  else
    meaning_at(self->symbol_table, ref)->resolved = TRUE;
}

static void note_typing(const Walk *self, CXCursor cursor, CXCursor parent) {
  const Node *node = node_of(self, cursor);
  CXType type = clang_getCursorType(cursor);
  /* In an instance, an operator() has the extent of the whole call. */
  if (!node ||
      (node->kind == NODE_CALL &&
       clang_getResultType(type.kind == CXType_Pointer ? clang_getPointeeType(type) : type).kind !=
           CXType_Invalid))
    return;
  typings_note(self->symbol_table->typings, node, cursor, record_of(self, type));
  /* An instance has a literal where its template names a parameter; for an enumeration, cast. */
  Symbol *named = meaning_at(self->symbol_table, (TokenRef){node->tree, node->first})->symbol;
  if (self->in_instance && cursor.kind == CXCursor_IntegerLiteral && named &&
      named->kind == SYMBOL_PARAMETER && node_size(node) == 1 &&
      parent.kind != CXCursor_CStyleCastExpr)
    add_text(&named->arguments, instance_constant(cursor));
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data) {
  const Walk *self = data;
  if (clang_isDeclaration(cursor.kind)) {
    TokenRef ref;
    if (!locate(self, cursor, &ref))
      return self->in_instance || clang_Location_isFromMainFile(clang_getCursorLocation(cursor))
                 ? CXChildVisit_Recurse
                 : CXChildVisit_Continue;
    gboolean named = cursor.kind != CXCursor_Constructor && cursor.kind != CXCursor_Destructor &&
                     cursor.kind != CXCursor_UsingDeclaration &&
                     cursor.kind != CXCursor_UsingDirective &&
                     cursor.kind != CXCursor_TypeAliasTemplateDecl;
    if (named) note_declaration(self, cursor, parent, ref);
  } else if (cursor.kind == CXCursor_OverloadedDeclRef) {
    for (guint i = 0; i < clang_getNumOverloadedDecls(cursor); i++)
      note_use(self, cursor, clang_getOverloadedDecl(cursor, i));
  } else if (clang_isReference(cursor.kind) || cursor.kind == CXCursor_DeclRefExpr ||
             cursor.kind == CXCursor_MemberRefExpr) {
    if (cursor.kind != CXCursor_CXXBaseSpecifier)
      note_use(self, cursor, clang_getCursorReferenced(cursor));
  }
  if (cursor.kind == CXCursor_CallExpr || cursor.kind == CXCursor_DeclRefExpr)
    note_instance(self, clang_getCursorReferenced(cursor));
  if (clang_isExpression(cursor.kind)) note_typing(self, cursor, parent);
  return CXChildVisit_Recurse;
}

/* libclang walks a template as it is written. An instance is reached only from a use of it. */
static void walk_unit(SymbolTable *symbol_table, const Unit *unit) {
  g_autoptr(GHashTable) by_cursor = cursor_table_new(NULL);
  g_autoptr(GHashTable) is_listed = cursor_table_new(NULL);
  g_autoptr(GHashTable) by_place = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GArray) instances = g_array_new(FALSE, FALSE, sizeof(CXCursor));
  Walk self = {symbol_table, unit, by_cursor, by_place, instances, is_listed, FALSE};
  clang_visitChildren(clang_getTranslationUnitCursor(unit_translation(unit)), visit, &self);
  self.in_instance = TRUE;
  for (guint i = 0; i < instances->len; i++) {
    typings_next_instance(symbol_table->typings);
    clang_visitChildren(g_array_index(instances, CXCursor, i), visit, &self);
  }
  typings_next_instance(symbol_table->typings);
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

SymbolTable *symbol_table_new(const GPtrArray *trees, const Unit *unit) {
  SymbolTable *self = g_new(SymbolTable, 1);
  *self = (SymbolTable){trees, g_ptr_array_new_with_free_func(symbol_free),
                        g_hash_table_new(g_str_hash, g_str_equal),
                        g_ptr_array_new_with_free_func(g_free), typings_new(trees)};
  for (guint i = 0; i < trees->len; i++) {
    const Tree *tree = trees->pdata[i];
    g_ptr_array_add(self->meanings, g_new0(Meaning, tree->tokens->code->len + 1));
    note_macros(self, tree);
  }
  if (unit) walk_unit(self, unit);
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
