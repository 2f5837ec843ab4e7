/* Parsing: from the tokens of a case's files to their syntax trees, each by the reader that its
 * Language names. */
#pragma once

#include "grammar/tree.h"

/* A new array with a Tree for each Tokens in `files`, which are borrowed. `language` is that of the
 * whole case. Any tokens give a tree. */
GPtrArray *tree_array_new(const GPtrArray *files, const Language *language);
