/* Small queries on syntax trees that many passes need. */
#pragma once

#include "grammar/symbol_table.h"

/* The nearest statement or item, from this node up; or NULL. */
const Node *enclosing_statement(const Node *node);

/* The declaration of a symbol that has its body, or else the first. */
TokenRef main_declaration(const Symbol *symbol);

/* A node's last child, or NULL if it has none. */
const Node *last_child(const Node *node);

/* Whether an expression is the `a` of `a(...)`, `a[...]` or `a.b`. */
gboolean is_head_of_postfix(const Node *node);

/* The outermost parentheses around a node, or the node itself if there are none. */
const Node *with_parentheses(const Node *node);
