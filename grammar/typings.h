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

/* What libclang takes an expression for, as far as that tells whether it is an rvalue. */
typedef enum {
  FORM_OTHER,
  FORM_VALUE, /* an implicit conversion, of an lvalue to its value too; or a call that gives a
                 number */
  FORM_NAMED_CAST,
  FORM_C_CAST,
  FORM_BINARY,
  FORM_UNARY,
} ExpressionForm;

/* Whether a node's constant value is of use. To evaluate every operator too would take time
 * quadratic in the depth. */
gboolean typings_want_constant(const Node *node);

/* Records an expression that has the extent of `node`: its typing, of which `rvalue` is not read,
 * and its value or NULL. Of several such expressions, the outer ones must come first. */
void typings_note(Typings *self, const Node *node, Typing found, ExpressionForm form,
                  const char *constant);

/* Ends the walk of the sources as written, or of an instance. Later calls of typings_note() are for
 * the next instance. */
void typings_next_instance(Typings *self);

/* An expression's type; `known` is FALSE if it has none, or instances disagree. */
Typing typings_at(const Typings *self, const Node *node);

/* The integer value of a name, a call, a `sizeof` or a condition, if it is the same in every
 * instance; or NULL. */
const char *typings_constant(const Typings *self, const Node *node);
