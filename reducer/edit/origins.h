/* Where the tokens of a reduced case came from. The origins of a case are a GBytes with one Origin
 * for each token of its sources, in order; so they stay right when only the layout changes. */
#pragma once

#include "reducer/edit/edit.h"

/* A line of the input, by the index of its source. Line 0 stands for text that an edit made up. */
typedef struct {
  guint file, line;
} Origin;

/* The origins of the input itself. */
GBytes *origins_new(const Case *input);

/* The origins of `after`, which `change` made of `before`. Code that the change copied from
 * elsewhere, as inlining does, keeps its origin if it can be recognized. */
GBytes *origins_follow(GBytes *origins, const Case *before, const Change *change,
                       const Case *after);

/* A line of a case, and one of the input's that it has code from. */
typedef struct {
  guint file, line;
  Origin origin;
} LineOrigin;

/* The input lines that each line of a case has code from, as an array of LineOrigin, in order and
 * without repeats. Brackets and separators do not count as code. */
GArray *origins_by_line(GBytes *origins, const Case *test_case);
