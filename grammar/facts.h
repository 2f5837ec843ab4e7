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
} Spot;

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

typedef struct Facts Facts;

/* `trees` has one Tree for each of the unit's sources; it is borrowed. `unit` may be NULL. The
 * instances that its epilogue asks for count too. */
Facts *facts_new(const GPtrArray *trees, const Unit *unit);
void facts_free(Facts *self);

/* Of Symbol. Only those declared in the sources. */
const GPtrArray *facts_symbols(const Facts *self);

/* The symbol that a token declares or spells, or NULL. */
const Symbol *facts_symbol_at(const Facts *self, Spot spot);

/* The symbol that a token declares, or NULL. */
const Symbol *facts_declared_at(const Facts *self, Spot spot);

/* The one symbol of a name, or the one that stands for its several; or NULL. */
const Symbol *facts_named(const Facts *self, const char *name);

/* See grammar/typings.h. */
Typing facts_typing(const Facts *self, const Node *expression);
const char *facts_constant(const Facts *self, const Node *expression);

static inline Spot spot_at(const GArray *spots, guint index) {
  return g_array_index(spots, Spot, index);
}

static inline const Node *spot_node(Spot spot) { return spot.tree->owners[spot.token]; }

static inline Range spot_range(Spot spot) {
  return tokens_at(spot.tree->tokens, spot.token)->range;
}

static inline gboolean spot_is_in(Spot spot, const Node *node) {
  return spot.tree == node->tree && spot.token >= node->first && spot.token < node->end;
}
