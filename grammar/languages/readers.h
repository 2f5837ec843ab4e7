/* What the rows of grammar/languages/table.c point to. */
#pragma once

#include "grammar/tree_builder.h"

/* Each fills the empty arrays of the tokens. Any bytes can be scanned. */
void fortran_scan(Tokens *tokens);
void julia_scan(Tokens *tokens);
void python_scan(Tokens *tokens);

/* Whether a line has code where fixed form has none, or goes on as only free form can. */
gboolean fortran_is_free(const char *text);

/* Each adds children to the root of the sketch. */
void blocks_parse(TreeBuilder *builder);
void fortran_parse(TreeBuilder *builder);
void julia_parse(TreeBuilder *builder);
void python_parse(TreeBuilder *builder);

/* For the rows that have no reader. Fills in the nodes and the decorations. */
void cuda_parse(Tree *self, const MacroMask *mask);
