/* Symbol: something that the sources declare, with every token that declares or uses it. Symbols
 * are made by, and belong to, a SymbolTable (grammar/symbol_table.h). */
#pragma once

#include "grammar/token_ref.h"
#include "grammar/type.h"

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
  SYMBOL_NAMESAKES, /* stands for all symbols of one name, where a use might mean any */
} SymbolKind;

typedef struct Symbol Symbol;

struct Symbol {
  SymbolKind kind;
  char *name;
  TypeKind type;        /* of a variable, parameter or field; a reference counts as a pointer */
  GArray *declarations; /* of TokenRef; those of a template's specializations too */
  GArray *uses;         /* of TokenRef, which may be the use of a macro that mentions the symbol */
  GPtrArray *namesakes; /* of Symbol, for SYMBOL_NAMESAKES; else NULL */
  const Symbol *record; /* the struct that it is, points to, or is an array of; or NULL */
  guint count;          /* its elements, if it is an array; else 1 */
  GPtrArray *fields;    /* of a struct, as Symbols in order; or NULL */

  /* Each of these has the different texts that instances give it (see grammar/instance.h), or is
   * NULL. Outside a template there is just one. */
  GPtrArray *arguments; /* of a template's parameter */
  GPtrArray *types;
  GPtrArray *values;
  GArray *instantiated; /* the TokenRefs of its declarations that have an instance; or NULL */
};

/* The only element of a symbol's `arguments`, `types` or `values`. NULL if there is not exactly
 * one, or it has no spelling. */
const char *only_text(const GPtrArray *texts);

/* Whether it is an overloaded operator. */
gboolean symbol_is_operator(const Symbol *self);

/* Whether node_is_written() holds for any of its uses. */
gboolean symbol_is_written(const Symbol *self);

/* Whether a template has an instance that is made from the declaration in `item`. */
gboolean symbol_has_instance_in(const Symbol *self, const Node *item);
