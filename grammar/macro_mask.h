/* tree-sitter sees neither macros nor type names, and misreads code that depends on them. So it is
 * given a disguised copy of the text, byte for byte as long as the original:
 *
 * - Decorations are blanked: CUDA's qualifiers, attributes, macros that stand for nothing else, and
 *   `#pragma unroll`.
 * - A cast to a typedef, `(u32)`, becomes `(u3*)`, which cannot be taken for a call or a product.
 */
#pragma once

#include "grammar/tokens.h"

/* Collects the macros and type names to mask from all files of a case, an array of Tokens. */
MacroMask *macro_mask_new(const GPtrArray *files, const Language *language);
void macro_mask_free(MacroMask *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MacroMask, macro_mask_free)

/* The disguised text. Adds the Range of each decoration to `decorations`. */
char *macro_mask_apply(const MacroMask *self, const Tokens *tokens, GArray *decorations);
