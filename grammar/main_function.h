/* Tells whether a C, C++ or CUDA source has a program's main(), from its tokens alone. */
#pragma once

#include "grammar/tokens.h"

/* Whether there is an `int main(`, or outside all braces a `main(` with another result or none. */
gboolean has_main_function(const Tokens *tokens);

/* The same for any of an array of Source. */
gboolean sources_have_main(const GPtrArray *sources);
