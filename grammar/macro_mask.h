/* MacroMask: hides from tree-sitter what it would misread, since it knows neither macros nor type
 * names. It parses a masked copy of the text, exactly as long as the original:
 *
 * - Decorations are blanked: CUDA's qualifiers, attributes, macros that stand for nothing else, and
 *   `#pragma unroll`.
 * - A cast to a typedef, `(u32)`, becomes `(u3*)`, which cannot be taken for a call or a
 *   product. */
#pragma once

#include "grammar/tokens.h"

/* Collects the macros and type names to mask from all files of a case, an array of Tokens. */
MacroMask *macro_mask_new(const GPtrArray *files, const Language *language);
void macro_mask_free(MacroMask *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MacroMask, macro_mask_free)

/* A masked copy of the text. Adds the Range of each decoration to `decorations`. */
char *macro_mask_apply(const MacroMask *self, const Tokens *tokens, GArray *decorations);
