/* SymbolTable: what the names in a case mean, and what types its expressions have, tied to the
 * nodes of its trees. libclang resolves what it can; in a template, it goes by the instances that
 * the sources use. A word that libclang leaves unresolved (in a macro, in a template without
 * instances, after an error) counts as a use of whatever has that name. In languages that libclang
 * does not read, names come from grammar/scopes.h, and no types are known. */
#pragma once

#include "grammar/parser.h"
#include "grammar/symbol.h"
#include "grammar/typings.h"

typedef struct SymbolTable SymbolTable;

/* `trees` has one Tree for each of the unit's sources; it is borrowed. `unit` may be NULL. The
 * instances that its epilogue asks for count too. */
SymbolTable *symbol_table_new(const GPtrArray *trees, UnitHandle *unit);
void symbol_table_free(SymbolTable *self);

/* Whether libclang has had its say. If not, the table is as if it had been given no unit. */
gboolean symbol_table_is_resolved(const SymbolTable *self);

/* The Symbols that the sources declare; borrowed. */
const GPtrArray *symbol_table_symbols(const SymbolTable *self);

/* The symbol that a token declares or spells, or NULL. */
const Symbol *symbol_table_symbol_at(const SymbolTable *self, TokenRef ref);

/* The symbol that a token declares, or NULL. */
const Symbol *symbol_table_declared_at(const SymbolTable *self, TokenRef ref);

/* The symbol with a name; a SYMBOL_NAMESAKES if several have it; NULL if none does. */
const Symbol *symbol_table_named(const SymbolTable *self, const char *name);

/* The type and the constant value of an expression: typings_at() and typings_constant(). */
Typing symbol_table_typing(const SymbolTable *self, const Node *expression);
const char *symbol_table_constant(const SymbolTable *self, const Node *expression);
