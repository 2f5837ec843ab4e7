/* What device code may use but the host cannot imitate. It is declared so that such code parses,
 * and so that the other kernels of its file run. */
#pragma once

#include "vector.h"

#define __CUREDUCE_UNSUPPORTED(what, ...)                                                          \
  __CUREDUCE_VALUE __VA_ARGS__ { __cureduce_unsupported("it uses " what); }

typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;

#define __CUREDUCE_READER(name)                                                                    \
  template <class Texel, class... Place>                                                           \
  __CUREDUCE_UNSUPPORTED(#name, Texel name(cudaTextureObject_t, Place...))                         \
  template <class Texel, class... Place>                                                           \
  __CUREDUCE_UNSUPPORTED(#name, void name(Texel *, cudaTextureObject_t, Place...))
#define __CUREDUCE_IMAGE(shape)                                                                    \
  __CUREDUCE_READER(tex##shape)                                                                    \
  __CUREDUCE_READER(tex##shape##Lod)                                                               \
  __CUREDUCE_READER(tex##shape##Grad)                                                              \
  __CUREDUCE_READER(surf##shape##read)                                                             \
  template <class Texel, class... Place>                                                           \
  __CUREDUCE_UNSUPPORTED("a surface",                                                              \
                         void surf##shape##write(Texel, cudaSurfaceObject_t, Place...))
__CUREDUCE_IMAGE(1D)
__CUREDUCE_IMAGE(2D)
__CUREDUCE_IMAGE(3D)
__CUREDUCE_IMAGE(Cubemap)
__CUREDUCE_IMAGE(1DLayered)
__CUREDUCE_IMAGE(2DLayered)
__CUREDUCE_IMAGE(CubemapLayered)
__CUREDUCE_READER(tex1Dfetch)
__CUREDUCE_READER(tex2Dgather)

#define __CUREDUCE_CLUSTER(...) __CUREDUCE_UNSUPPORTED("a cluster", __VA_ARGS__)
__CUREDUCE_CLUSTER(dim3 __clusterDim())
__CUREDUCE_CLUSTER(dim3 __clusterGridDimInClusters())
__CUREDUCE_CLUSTER(dim3 __clusterIdx())
__CUREDUCE_CLUSTER(dim3 __clusterRelativeBlockIdx())
__CUREDUCE_CLUSTER(unsigned __clusterDimIsSpecified())
__CUREDUCE_CLUSTER(unsigned __clusterRelativeBlockRank())
__CUREDUCE_CLUSTER(unsigned __clusterSizeInBlocks())
__CUREDUCE_CLUSTER(unsigned __cluster_query_shared_rank(const void *))
__CUREDUCE_CLUSTER(unsigned __isClusterShared(const void *))
__CUREDUCE_CLUSTER(unsigned __isCtaShared(const void *))
__CUREDUCE_CLUSTER(void *__cluster_map_shared_rank(const void *, unsigned))
__CUREDUCE_CLUSTER(void __cluster_barrier_arrive())
__CUREDUCE_CLUSTER(void __cluster_barrier_arrive_relaxed())
__CUREDUCE_CLUSTER(void __cluster_barrier_wait())
__CUREDUCE_CLUSTER(void __threadfence_cluster())

#define __CUREDUCE_WINDOW(space)                                                                   \
  __CUREDUCE_UNSUPPORTED("an address within a state space",                                        \
                         size_t __cvta_generic_to_##space(const void *))                           \
  __CUREDUCE_UNSUPPORTED("an address within a state space",                                        \
                         void *__cvta_##space##_to_generic(size_t))
__CUREDUCE_WINDOW(global)
__CUREDUCE_WINDOW(shared)
__CUREDUCE_WINDOW(constant)
__CUREDUCE_WINDOW(local)
__CUREDUCE_WINDOW(grid_constant)

__CUREDUCE_UNSUPPORTED("__isGridConstant", unsigned __isGridConstant(const void *))
__CUREDUCE_UNSUPPORTED("a named barrier", void __barrier_sync(unsigned))
__CUREDUCE_UNSUPPORTED("a named barrier", void __barrier_sync_count(unsigned, unsigned))
__CUREDUCE_UNSUPPORTED("an aligned heap block", void *__nv_aligned_device_malloc(size_t, size_t))
