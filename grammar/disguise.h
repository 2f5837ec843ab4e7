/* tree-sitter sees neither macros nor type names, and misreads code that depends on them. So it is
 * given a disguised copy of the text, byte for byte as long as the original:
 *
 * - Decorations are blanked: CUDA's qualifiers, attributes, macros that stand for nothing else, and
 *   `#pragma unroll`.
 * - A cast to a typedef, `(u32)`, becomes `(u3*)`, which cannot be taken for a call or a product.
 */
#pragma once

#include "grammar/tokens.h"

/* The words that matter, from all the files of a case. */
typedef struct Disguise Disguise;

/* `files` is an array of Tokens. */
Disguise *disguise_new(const GPtrArray *files, const Language *language);
void disguise_free(Disguise *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Disguise, disguise_free)

/* The disguised text. Adds the Range of each decoration to `decorations`. */
char *disguise_apply(const Disguise *self, const Tokens *tokens, GArray *decorations);
