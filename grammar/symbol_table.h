/* What the names in a case mean, and what types its expressions have, tied to the nodes of its
 * trees. libclang resolves what it can; in a template, that is what holds in the instances that the
 * sources use. A word that it does not (in a macro, in a template without instances, after an
 * error) is taken for a use of whatever has that name. In languages that libclang does not read,
 * names come from grammar/scopes.h, and no types are known. */
#pragma once

#include "grammar/typings.h"
#include "grammar/unit.h"

typedef enum {
  SYMBOL_OTHER,
  SYMBOL_VARIABLE,
  SYMBOL_PARAMETER, /* of a function or a template */
  SYMBOL_FIELD,
  SYMBOL_ENUMERATOR,
  SYMBOL_FUNCTION,
  SYMBOL_TYPE,
  SYMBOL_NAMESPACE,
  SYMBOL_MACRO,
  SYMBOL_NAMESAKES, /* stands for several symbols, where a use might mean any */
} SymbolKind;

/* A token. */
typedef struct {
  const Tree *tree;
  guint token;
} TokenRef;

struct Symbol {
  SymbolKind kind;
  char *name;
  TypeKind type;        /* of a variable, parameter or field; a reference counts as a pointer */
  GArray *declarations; /* of Spot; those of a template's specializations too */
  GArray *uses;         /* of Spot, which may be the use of a macro that mentions the symbol */
  GPtrArray *namesakes; /* of Symbol, or NULL */
  const Symbol *record; /* the struct that it is, points to, or is an array of; or NULL */
  guint count;          /* its elements, if it is an array; else 1 */
  GPtrArray *fields;    /* of a struct, as Symbols in order; or NULL */

  /* Each of these has the different texts that instances give it (see grammar/instance.h), or is
   * NULL. Outside a template there is just one. */
  GPtrArray *arguments; /* of a template's parameter */
  GPtrArray *types;
  GPtrArray *values;
  GArray *instantiated; /* the Spots of its declarations that have an instance; or NULL */
};

/* The text, if there is just one and it can be written; else NULL. */
const char *only_text(const GPtrArray *texts);

gboolean symbol_is_operator(const Symbol *self);

/* Whether node_is_written() holds for any of its uses. */
gboolean symbol_is_written(const Symbol *self);

/* Whether a template has an instance that is made from the declaration in `item`. */
gboolean symbol_has_instance_in(const Symbol *self, const Node *item);

typedef struct SymbolTable SymbolTable;

/* `trees` has one Tree for each of the unit's sources; it is borrowed. `unit` may be NULL. The
 * instances that its epilogue asks for count too. */
SymbolTable *symbol_table_new(const GPtrArray *trees, const Unit *unit);
void symbol_table_free(SymbolTable *self);

/* Of Symbol. Only those declared in the sources. */
const GPtrArray *symbol_table_symbols(const SymbolTable *self);

/* The symbol that a token declares or spells, or NULL. */
const Symbol *symbol_table_symbol_at(const SymbolTable *self, TokenRef ref);

/* The symbol that a token declares, or NULL. */
const Symbol *symbol_table_declared_at(const SymbolTable *self, TokenRef ref);

/* The one symbol of a name, or the one that stands for its several; or NULL. */
const Symbol *symbol_table_named(const SymbolTable *self, const char *name);

/* See grammar/typings.h. */
Typing symbol_table_typing(const SymbolTable *self, const Node *expression);
const char *symbol_table_constant(const SymbolTable *self, const Node *expression);

static inline TokenRef token_ref_at(const GArray *refs, guint index) {
  return g_array_index(refs, TokenRef, index);
}

static inline const Node *token_ref_node(TokenRef ref) { return ref.tree->owners[ref.token]; }

static inline Range token_ref_range(TokenRef ref) {
  return tokens_at(ref.tree->tokens, ref.token)->range;
}

static inline gboolean token_ref_is_in(TokenRef ref, const Node *node) {
  return ref.tree == node->tree && ref.token >= node->first && ref.token < node->end;
}
