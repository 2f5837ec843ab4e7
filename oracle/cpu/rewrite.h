/* Turns CUDA into C++ for the shim, line for line: __shared__ variables get their storage from the
 * server, host code and inline PTX go, and the checks are added. */
#pragma once

#include "grammar/unit.h"

typedef struct {
  gboolean guards;
  gboolean is_clang; /* each compiler's UBSan has gaps of its own */
} RewriteOptions;

/* The rewritten sources. What lies inside a macro is left alone: see expand.h. With guards, device
 * code that libclang cannot read cannot be checked; that gives NULL and a `refusal`. */
GPtrArray *rewrite_unit(const Unit *unit, const RewriteOptions *options, char **refusal);
