/* Known values: those that a trace has for expressions, and how they are written in source. */
#pragma once

#include "reducer/passes/pass.h"

/* The sample of a node, or of what its parentheses hold; or NULL. */
const Sample *sample_within(const View *view, const Node *node);

typedef struct {
  Number number;
  Type type;
  const char *type_name;
  double risk; /* higher if it had other values too */
} KnownValue;

/* Fills in `known` from a sample of an expression. FALSE if there is none, or the expression never
 * ran. */
gboolean known_value_from(const View *view, const Node *node, const Sample *sample,
                          KnownValue *known);

/* The same for the value that it had in the thread at fault, or at a host program's first
 * moment. */
gboolean known_value_find(const View *view, const Node *node, KnownValue *known);

/* A literal of the value's type, or NULL if the value is not finite. */
char *known_value_literal(const KnownValue *self);

/* The C literal of a finite floating-point number, such as `1.0` or `2.5f`. */
char *real_literal(Number number, const Type *type);

/* The C name of a numeric type of up to 8 bytes. */
const char *typing_name(Typing typing);

/* A statement that prints an expression of that type in full. */
char *print_statement(Typing typing, const char *expression);

/* The declaration that print_statement() needs. It does not clash with <stdio.h>. */
const char *printf_declaration(const View *view);

/* Whether the case is C, and not C++. */
gboolean is_c(const View *view);

/* A name that the case does not have. `serial` starts at 0, and counts those handed out. */
char *fresh_name(const View *view, guint *serial);
