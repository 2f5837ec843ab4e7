/* The values that a trace has for expressions, and how they are written in source. */
#pragma once

#include "reducer/passes/pass.h"

/* The sample of a node, or of what its parentheses hold; or NULL. */
const Sample *sample_within(const View *view, const Node *node);

typedef struct {
  Number number;
  Type type;
  const char *type_name;
  double risk; /* higher if it had other values too */
} Known;

/* What a sample of an expression says. FALSE if there is none, or the expression never ran. */
gboolean known_from(const View *view, const Node *node, const Sample *sample, Known *known);

/* The same for the value that it had in the thread, or at the first moment, in question. */
gboolean find_known(const View *view, const Node *node, Known *known);

/* A literal of its type, or NULL if it is not finite. */
char *known_literal(const Known *self);

/* The name of a type of numbers of up to 8 bytes. */
const char *typing_name(Typing typing);

/* A statement that prints an expression of that type in full. */
char *print_statement(Typing typing, const char *expression);

/* What print_statement() needs. It does not clash with <stdio.h>. */
const char *printf_declaration(const View *view);

/* Whether the case is C, and not C++. */
gboolean is_c(const View *view);

/* A name that the case does not have. `serial` starts at 0, and counts those handed out. */
char *fresh_name(const View *view, guint *serial);
