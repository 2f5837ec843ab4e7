/* Which language a case is in. */
#pragma once

#include "grammar/source.h"

typedef enum {
  LANGUAGE_TEXT, /* none that we can parse */
  LANGUAGE_C,    /* or C++ */
  LANGUAGE_CUDA,
} Language;

/* By the main file's name; C and C++ count as CUDA where any of the sources uses its keywords. */
Language language_of(const GPtrArray *sources);
