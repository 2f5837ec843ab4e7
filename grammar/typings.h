/* Typings: the types and constant values of a case's expressions, as grammar/symbol_table.c
 * collects them: first from the sources as they are written, and then from one instance of a
 * template after another. */
#pragma once

#include "grammar/symbol.h"

typedef struct {
  guint8 known;  /* it has one type; or in a template's instances, only types of numbers */
  guint8 kind;   /* a TypeKind */
  guint8 size;   /* of a number */
  guint8 rvalue; /* a number whose value is all that is used, so that any equal one can stand in */
  guint8 bit_field;
  const Symbol *record; /* the struct that it is, or is an array of; or NULL */
} Typing;

typedef struct Typings Typings;

/* `trees` is an array of Tree. */
Typings *typings_new(const GPtrArray *trees);
void typings_free(Typings *self);

/* Records the type of a cursor that has the extent of `node`. Of several such cursors, the outer
 * ones must come first. */
void typings_note(Typings *self, const Node *node, CXCursor cursor, const Symbol *record);

/* Ends the walk of the sources as written, or of an instance. Later calls of typings_note() are for
 * the next instance. */
void typings_next_instance(Typings *self);

/* An expression's type; `known` is FALSE if it has none, or instances disagree. */
Typing typings_at(const Typings *self, const Node *node);

/* The integer value of a name, a call, a `sizeof` or a condition, if it is the same in every
 * instance; or NULL. */
const char *typings_constant(const Typings *self, const Node *node);
