/* Tells the host code of a CUDA program from its device code, by syntax alone. A function or a
 * variable belongs to the host unless it has a CUDA qualifier or `constexpr`, directly or through a
 * macro of the sources. That can be wrong, so callers check what they build from it. */
#pragma once

#include "grammar/tree.h"

/* Returns the Nodes of all host functions in an array of Tree, in order. Those that lie within
 * another function are not listed. */
GPtrArray *host_functions_find(const GPtrArray *trees);

/* Whether a node defines a function, or a template of one, that only the device can run. */
gboolean is_device_function(const Node *node);

/* Returns the sources without their host functions, host variables and the system headers that only
 * those need, so that NVRTC has a chance to compile them. All other code keeps its line. */
GPtrArray *device_code_only(const GPtrArray *sources);

/* Whether any of the sources has the word `__global__`. */
gboolean sources_have_kernel(const GPtrArray *sources);
