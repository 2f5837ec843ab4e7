/* Rewrites CUDA as C++ for the shim, line for line. __shared__ variables get their storage from the
 * server, host code and inline PTX are removed, and the checks of checks.h are added. */
#pragma once

#include "grammar/unit.h"

typedef struct {
  gboolean guards;          /* whether to add the checks */
  gboolean is_clang;        /* each compiler's UBSan has gaps of its own */
  gboolean keeps_host_code; /* host functions stay, unless they use CUDA */
} RewriteOptions;

/* The rewritten sources. What lies inside a macro is left alone: see expand.h. */
GPtrArray *rewrite_unit(const Unit *unit, const RewriteOptions *options);
