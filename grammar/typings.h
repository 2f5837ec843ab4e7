/* The types and constant values of a case's expressions, as grammar/symbol_table.c collects them:
 * first from the sources as they are written, and then from one instance of a template after
 * another. */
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

/* Takes in a cursor that has the extent of `node`, outer ones first. */
void typings_note(Typings *self, const Node *node, CXCursor cursor, const Symbol *record);

/* Ends the sources as written, or an instance. What is noted next is of another instance. */
void typings_next_instance(Typings *self);

Typing typings_at(const Typings *self, const Node *node);

/* The integer that a name, a call, a `sizeof` or a condition is in every instance; or NULL. */
const char *typings_constant(const Typings *self, const Node *node);
