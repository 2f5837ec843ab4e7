/* The readers: the scanner and parser of each language, which the rows of grammar/languages/table.c
 * point to. */
#pragma once

#include "grammar/tree_builder.h"

/* Each fills the empty arrays of the tokens. Any bytes can be scanned. */
void fortran_scan(Tokens *tokens);
void julia_scan(Tokens *tokens);
void python_scan(Tokens *tokens);

/* Whether Fortran is in free form: some line has code in the margin of fixed form, or is continued
 * as only free form allows. */
gboolean fortran_is_free(const char *text);

/* Each adds children to the builder's root. */
void fallback_parse(TreeBuilder *builder);
void fortran_parse(TreeBuilder *builder);
void julia_parse(TreeBuilder *builder);
void python_parse(TreeBuilder *builder);

/* The `parse_c` of C, C++, CUDA and OpenCL. Fills in the tree's nodes and decorations. */
void cuda_parse(Tree *self, const MacroMask *mask);
