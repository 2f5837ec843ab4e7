/* The shape of a line: its tokens, with each word replaced by the position at which that word first
 * occurs.
 *
 *   if (g >= n) g = n - 2;        $0 ( $2 >= $4 ) $2 = $4 - 2 ;
 *
 * A reduction of `differs` keeps the shape of the line at fault. Unlike the line's number or its
 * text, that outlasts a new layout, a resumed run and renaming. */
#pragma once

#include "grammar/tokens.h"

/* The tokens from `*first` up to `*end` are those of a line. FALSE if it has none. */
gboolean shape_line_tokens(const Tokens *tokens, guint line, guint *first, guint *end);

/* The shape of a line, without braces or an `else` at its ends. NULL if that leaves nothing, or too
 * much to be worth keeping. */
char *shape_of_line(Source *source, guint line);

/* Returns each Range of the source that has a shape. */
GArray *shape_find(Source *source, const char *shape);
