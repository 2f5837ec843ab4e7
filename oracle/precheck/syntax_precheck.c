#include "oracle/precheck/syntax_precheck.h"

#include "grammar/parse.h"
#include "grammar/scopes.h"
#include "oracle/precheck/fortran_unset.h"

/* What may be wrong with a name. A diagnostic is one of these letters and then the name. */
enum { UNDECLARED = 'd', NO_MEMBER = 'm', UNTYPED = 't', READ_FIRST = 'f', NEVER_SET = 'n' };

struct SyntaxPrecheck {
  const Language *language;
  gboolean undefined;
  guint errors;
  GHashTable *known;   /* the diagnostics that the input's names could have */
  GHashTable *allowed; /* those that the input has */
};

typedef struct {
  GPtrArray *tokens, *trees;
  SymbolTable *symbol_table;
  GPtrArray *diagnostics;
  guint errors;
} Analysis;

static void analysis_clear(Analysis *self) {
  symbol_table_free(self->symbol_table);
  g_ptr_array_unref(self->trees);
  g_ptr_array_unref(self->tokens);
  g_ptr_array_unref(self->diagnostics);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Analysis, analysis_clear)

static char *diagnostic_new(char letter, const char *name) {
  return g_strdup_printf("%c%s", letter, name);
}

static void diagnose(const Analysis *self, char letter, const char *name) {
  g_ptr_array_add(self->diagnostics, diagnostic_new(letter, name));
}

static void check_fortran(const Analysis *self, const Symbol *symbol, gboolean undefined) {
  const Node *name = token_ref_node(token_ref_at(symbol->declarations, 0));
  if (!name->tree->language->is_fortran || symbol->kind == SYMBOL_MACRO) return;
  if (node_is_field(name, "target")) diagnose(self, UNDECLARED, symbol->name);
  gboolean typed = symbol->kind != SYMBOL_PARAMETER;
  for (guint i = 0; i < symbol->uses->len; i++)
    typed |= node_is_field(token_ref_node(token_ref_at(symbol->uses, i)), "declarator");
  if (!typed) diagnose(self, UNTYPED, symbol->name);
  UnsetRead unset = undefined ? fortran_find_unset(self->symbol_table, symbol) : (UnsetRead){0};
  if (unset.always) diagnose(self, NEVER_SET, symbol->name);
  if (unset.at_first) diagnose(self, READ_FIRST, symbol->name);
}

static void check_node(Analysis *self, const Node *node) {
  self->errors += node->kind == NODE_ERROR;
  if (!node_is_mention(node) ||
      symbol_table_symbol_at(self->symbol_table, (TokenRef){node->tree, node->first}) ||
      node_is_field(node, "key"))
    return;
  g_autofree char *name = tokens_name(node->tree->tokens, node->first);
  diagnose(self, node_is_field(node, "field") ? NO_MEMBER : UNDECLARED, name);
}

static Analysis analyze(const SyntaxPrecheck *precheck, const GPtrArray *sources) {
  Analysis self = {tokens_array_new(sources),
                   .diagnostics = g_ptr_array_new_with_free_func(g_free)};
  self.trees = tree_array_new(self.tokens, precheck->language);
  self.symbol_table = symbol_table_new(self.trees, NULL);
  for (guint file = 0; file < self.trees->len; file++) {
    const Tree *tree = self.trees->pdata[file];
    for (const Node *node = tree->nodes + 1; node < tree->end; node++) check_node(&self, node);
  }
  const GPtrArray *symbols = symbol_table_symbols(self.symbol_table);
  for (guint i = 0; i < symbols->len; i++)
    if (((const Symbol *)symbols->pdata[i])->declarations->len)
      check_fortran(&self, symbols->pdata[i], precheck->undefined);
  return self;
}

static GHashTable *set_new(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

SyntaxPrecheck *syntax_precheck_new(const GPtrArray *input, const Language *language,
                                    gboolean undefined) {
  SyntaxPrecheck *self = g_new(SyntaxPrecheck, 1);
  *self = (SyntaxPrecheck){language, undefined, 0, set_new(), set_new()};
  g_auto(Analysis) analysis = analyze(self, input);
  self->errors = analysis.errors;
  const GPtrArray *symbols = symbol_table_symbols(analysis.symbol_table);
  for (guint i = 0; i < symbols->len; i++) {
    const Symbol *symbol = symbols->pdata[i];
    const char letters[] = {symbol->kind == SYMBOL_FIELD ? NO_MEMBER : UNDECLARED, UNTYPED,
                            READ_FIRST, NEVER_SET};
    for (guint j = 0; j < sizeof letters; j++)
      g_hash_table_add(self->known, diagnostic_new(letters[j], symbol->name));
  }
  for (guint i = 0; i < analysis.diagnostics->len; i++)
    g_hash_table_add(self->allowed, g_strdup(analysis.diagnostics->pdata[i]));
  return self;
}

void syntax_precheck_free(SyntaxPrecheck *self) {
  g_hash_table_unref(self->known);
  g_hash_table_unref(self->allowed);
  g_free(self);
}

/* Whether a candidate's diagnostic counts against it. A name that the input lacks has an underscore
 * if a pass made it. Without one it comes from anonymizing, and has only the faults that it had
 * under its old name. */
static gboolean is_new(const SyntaxPrecheck *self, const char *diagnostic) {
  gboolean unset = *diagnostic == READ_FIRST || *diagnostic == NEVER_SET;
  return !g_hash_table_contains(self->allowed, diagnostic) &&
         (g_hash_table_contains(self->known, diagnostic) || (unset && strchr(diagnostic, '_')));
}

gboolean syntax_precheck_admits(const SyntaxPrecheck *self, const GPtrArray *sources) {
  g_auto(Analysis) analysis = analyze(self, sources);
  for (guint i = 0; i < analysis.diagnostics->len; i++)
    if (is_new(self, analysis.diagnostics->pdata[i])) return FALSE;
  return analysis.errors <= self->errors;
}
