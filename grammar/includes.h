/* Preprocessor directives among a source's tokens, and #include lines above all. Conditions are not
 * evaluated, so an #include in a branch that is switched off counts too.
 *
 *   for (Include include = {0}; include_next(tokens, &include);) ...
 *
 * To read only the top of a file, scan it with tokens_new_leading_directives(). */
#pragma once

#include "grammar/tokens.h"

typedef enum {
  INCLUDE_QUOTED, /* #include "name" */
  INCLUDE_ANGLED, /* #include <name> */
  INCLUDE_OTHER,  /* a macro gives the name, or the line is malformed */
} IncludeForm;

typedef struct {
  IncludeForm form;
  guint first, end; /* its tokens: the #, and the first one after its line */
  Range range;      /* its bytes, from the # to the end of its last token */
  Range name;       /* the bytes between the quotes or brackets; empty only for INCLUDE_OTHER */
} Include;

/* Whether token `index` is the # that begins one of the space-separated directives in `names`. */
gboolean directive_is(const Tokens *tokens, guint index, const char *names);

/* Whether an #include begins at token `index`. Fills in `include` if so. */
gboolean include_at(const Tokens *tokens, guint index, Include *include);

/* Moves `include`, which starts as zeros, to the next #include. FALSE if there is none. */
gboolean include_next(const Tokens *tokens, Include *include);

/* A copy of the header's name as it is written, or NULL for INCLUDE_OTHER. */
char *include_name(const Tokens *tokens, const Include *include);
