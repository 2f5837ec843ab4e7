/* The toolkit's own declarations of the runtime API, without its device functions and types, which
 * the shim has; then the API's C++ overloads, and the standard headers that nvcc includes unasked.
 */
#pragma once

#include <initializer_list>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <utility>

#define __CUDA_RUNTIME_H__
#if __has_include(<driver_types.h>)
#include <cuda_runtime_api.h>
#include <driver_functions.h>
#include <library_types.h>

template <class Ty> cudaError_t cudaMalloc(Ty **, size_t);
template <class Ty> cudaError_t cudaMallocAsync(Ty **, size_t, cudaStream_t);
template <class Ty> cudaError_t cudaMallocHost(Ty **, size_t, unsigned = 0);
template <class Ty> cudaError_t cudaMallocManaged(Ty **, size_t, unsigned = cudaMemAttachGlobal);
template <class Ty> cudaError_t cudaMallocPitch(Ty **, size_t *, size_t, size_t);
template <class Ty> cudaError_t cudaHostAlloc(Ty **, size_t, unsigned);
template <class Ty> cudaError_t cudaHostGetDevicePointer(Ty **, void *, unsigned);
template <class Ty> cudaError_t cudaGetSymbolAddress(void **, const Ty &);
template <class Ty>
cudaError_t cudaMemcpyToSymbol(const Ty &, const void *, size_t, size_t = 0,
                               cudaMemcpyKind = cudaMemcpyHostToDevice);
template <class Ty>
cudaError_t cudaMemcpyToSymbolAsync(const Ty &, const void *, size_t, size_t = 0,
                                    cudaMemcpyKind = cudaMemcpyHostToDevice, cudaStream_t = 0);
template <class Ty>
cudaError_t cudaMemcpyFromSymbol(void *, const Ty &, size_t, size_t = 0,
                                 cudaMemcpyKind = cudaMemcpyDeviceToHost);
template <class Ty> cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *, Ty *);
template <class Ty> cudaError_t cudaFuncSetAttribute(Ty *, cudaFuncAttribute, int);
template <class Ty> cudaError_t cudaFuncSetCacheConfig(Ty *, cudaFuncCache);
template <class Ty>
cudaError_t cudaLaunchKernel(Ty *, dim3, dim3, void **, size_t = 0, cudaStream_t = 0);
template <class Ty>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *, Ty, int, size_t);
template <class Ty>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int *, int *, Ty, size_t = 0, int = 0);
template <class Ty> cudaChannelFormatDesc cudaCreateChannelDesc();
cudaError_t cudaEventCreate(cudaEvent_t *, unsigned);
#endif
