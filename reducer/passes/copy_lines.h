/* Copying statements to another place, in a language that is written in lines. */
#pragma once

#include "reducer/passes/pass.h"

/* The bytes before a token on its line. */
char *indentation_of(const Tokens *tokens, guint index);

/* Appends the tokens from `item` up to `end` as whole lines, each after a line end, and indented to
 * stand beside `sibling`. `substitutes` is as for append_tokens(), and may be NULL. */
void append_lines(GString *text, const Node *item, guint end, GHashTable *substitutes,
                  const Node *sibling);

/* Appends a line end, and the indentation of a statement beside `sibling`. */
void append_line_start(GString *text, const Node *sibling);

/* Inserts lines that were made that way before token `index`, which starts a line or is the end. */
void edit_insert_lines(Edit *self, const Tree *tree, guint index, GString *lines);
