/* Finding the way about a tree, as many passes must. */
#pragma once

#include "grammar/symbol_table.h"

/* The nearest statement or item, from this node up; or NULL. */
const Node *enclosing_statement(const Node *node);

/* The declaration of a symbol that has its body, or else the first. */
TokenRef main_declaration(const Symbol *symbol);

/* NULL if it has no children. */
const Node *last_child(const Node *node);

/* Whether an expression is what a call, a subscript or a member follows. */
gboolean is_head_of_postfix(const Node *node);
