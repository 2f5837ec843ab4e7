/* A thread's place in the launch, and the ways that threads meet: barriers, shuffles and votes. */
#pragma once

#include "vector.h"

extern "C" {
extern const __device__ uint3 threadIdx, blockIdx;
extern const __device__ dim3 blockDim, gridDim;
extern const __device__ int warpSize;
}

#ifdef __CUDA__
/* Clang turns <<<...>>> into a call of one of these, depending on the toolkit that it finds. */
extern "C" int cudaConfigureCall(dim3, dim3, size_t = 0, struct CUstream_st * = 0);
extern "C" unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0, struct CUstream_st * = 0);
#endif

namespace __cureduce {
__CUREDUCE_VALUE unsigned thread_rank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

/* `kind` is i(ndex), u(p), d(own) or x(or). A lane whose source is out of range keeps its value. */
__CUREDUCE_ACCESS u64 shuffle(int kind, unsigned mask, u64 value, unsigned operand, int width) {
  if (width < 1 || width > 32 || (width & (width - 1)))
    __cureduce_undefined("shuffles with a width that is not a power of two up to 32");
  int lane = thread_rank() % 32, step = operand % 32, within = (width - 1) & 31;
  int first = lane & ~within, last = first + within;
  int source = kind == 'i'   ? first + (step & within)
               : kind == 'u' ? lane - step
               : kind == 'd' ? lane + step
                             : lane ^ step;
  if (kind == 'u' ? source < first : source > last) source = lane;
  return __cureduce_gather(&mask, value)[source];
}

/* The lanes that gave `wanted`. Leaves those that took part in `mask`. */
__CUREDUCE_VALUE unsigned lanes_with(unsigned &mask, u64 value, u64 wanted) {
  const u64 *values = __cureduce_gather(&mask, value);
  unsigned lanes = 0;
  for (unsigned lane = 0; lane < 32; lane++) lanes |= unsigned(values[lane] == wanted) << lane;
  return lanes & mask;
}

/* `kind` is one of + < > & | ^. */
__CUREDUCE_VALUE i64 reduce(int kind, unsigned mask, i64 value) {
  const u64 *values = __cureduce_gather(&mask, value);
  i64 total = values[__builtin_ctz(mask)];
  while (mask &= mask - 1) {
    i64 next = values[__builtin_ctz(mask)];
    switch (kind) {
    case '+': total += next; break;
    case '<': total = next < total ? next : total; break;
    case '>': total = next > total ? next : total; break;
    case '&': total &= next; break;
    case '|': total |= next; break;
    default: total ^= next;
    }
  }
  return total;
}
} // namespace __cureduce

#ifndef __CUDA__ /* where it is a builtin */
__CUREDUCE_VALUE void __syncthreads() { __cureduce_barrier(0); }
#endif
__CUREDUCE_VALUE int __syncthreads_count(int vote) { return __cureduce_barrier(vote); }
__CUREDUCE_VALUE int __syncthreads_or(int vote) { return __cureduce_barrier(vote) != 0; }
__CUREDUCE_VALUE int __syncthreads_and(int vote) { return __cureduce_barrier(!vote) == 0; }
__CUREDUCE_VALUE void __syncwarp(unsigned mask = ~0u) { __cureduce_gather(&mask, 0); }
__CUREDUCE_VALUE unsigned __activemask() { return __cureduce_converge(); }

__CUREDUCE_VALUE void __threadfence() { __cureduce_poll(); }
__CUREDUCE_VALUE void __threadfence_block() { __cureduce_poll(); }
__CUREDUCE_VALUE void __threadfence_system() { __cureduce_poll(); }
__CUREDUCE_VALUE void __nanosleep(unsigned) { __cureduce_poll(); }

/* These order a launch after the one before it. Here there is only one launch, so they do
 * nothing. */
__CUREDUCE_VALUE void cudaGridDependencySynchronize() {}
__CUREDUCE_VALUE void cudaTriggerProgrammaticLaunchCompletion() {}

__CUREDUCE_VALUE unsigned __ballot_sync(unsigned mask, int vote) {
  return __cureduce::lanes_with(mask, vote != 0, 1);
}
__CUREDUCE_VALUE int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
__CUREDUCE_VALUE int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }
__CUREDUCE_VALUE int __uni_sync(unsigned mask, int vote) {
  unsigned alike = __cureduce::lanes_with(mask, vote != 0, vote != 0);
  return alike == mask;
}

#define __CUREDUCE_SHUFFLE(Ty, name, kind, Operand)                                                \
  __CUREDUCE_VALUE Ty name(unsigned mask, Ty value, Operand operand, int width = 32) {             \
    return __cureduce::bits<Ty>(__cureduce::shuffle(                                               \
        kind, mask, __cureduce::bits<__cureduce::u64>(value), operand, width));                    \
  }
#define __CUREDUCE_SHUFFLES(Ty)                                                                    \
  __CUREDUCE_SHUFFLE(Ty, __shfl_sync, 'i', int)                                                    \
  __CUREDUCE_SHUFFLE(Ty, __shfl_up_sync, 'u', unsigned)                                            \
  __CUREDUCE_SHUFFLE(Ty, __shfl_down_sync, 'd', unsigned)                                          \
  __CUREDUCE_SHUFFLE(Ty, __shfl_xor_sync, 'x', int)

#define __CUREDUCE_EXCHANGES(Ty)                                                                   \
  __CUREDUCE_SHUFFLES(Ty)                                                                          \
  __CUREDUCE_VALUE unsigned __match_any_sync(unsigned mask, Ty value) {                            \
    __cureduce::u64 mine = __cureduce::bits<__cureduce::u64>(value);                               \
    return __cureduce::lanes_with(mask, mine, mine);                                               \
  }                                                                                                \
  __CUREDUCE_ACCESS unsigned __match_all_sync(unsigned mask, Ty value, int *all) {                 \
    __cureduce::u64 mine = __cureduce::bits<__cureduce::u64>(value);                               \
    unsigned alike = __cureduce::lanes_with(mask, mine, mine);                                     \
    *all = alike == mask;                                                                          \
    return alike == mask ? mask : 0;                                                               \
  }
__CUREDUCE_EXCHANGES(int)
__CUREDUCE_EXCHANGES(unsigned)
__CUREDUCE_EXCHANGES(long)
__CUREDUCE_EXCHANGES(unsigned long)
__CUREDUCE_EXCHANGES(long long)
__CUREDUCE_EXCHANGES(unsigned long long)
__CUREDUCE_EXCHANGES(float)
__CUREDUCE_EXCHANGES(double)

#define __CUREDUCE_REDUCE(Ty, name, kind)                                                          \
  __CUREDUCE_VALUE Ty __reduce_##name##_sync(unsigned mask, Ty value) {                            \
    return (Ty)__cureduce::reduce(kind, mask, value);                                              \
  }
__CUREDUCE_REDUCE(int, add, '+')
__CUREDUCE_REDUCE(int, min, '<')
__CUREDUCE_REDUCE(int, max, '>')
__CUREDUCE_REDUCE(unsigned, add, '+')
__CUREDUCE_REDUCE(unsigned, min, '<')
__CUREDUCE_REDUCE(unsigned, max, '>')
__CUREDUCE_REDUCE(unsigned, and, '&')
__CUREDUCE_REDUCE(unsigned, or, '|')
__CUREDUCE_REDUCE(unsigned, xor, '^')
