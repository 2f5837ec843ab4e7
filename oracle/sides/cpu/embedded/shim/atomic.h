/* The atomic functions. The server switches threads only where it is called, so a plain read and
 * write after __cureduce_atomic() are one step. */
#pragma once

#include "vector.h"

#define __CUREDUCE_ATOMIC_IN(scope, Ty, name, result, ...)                                         \
  __CUREDUCE_ACCESS Ty name##scope(Ty *address, __VA_ARGS__) {                                     \
    __cureduce_atomic(address);                                                                    \
    Ty old = *address;                                                                             \
    *address = result;                                                                             \
    return old;                                                                                    \
  }
#define __CUREDUCE_ATOMIC_OF(...)                                                                  \
  __CUREDUCE_ATOMIC_IN(, __VA_ARGS__)                                                              \
  __CUREDUCE_ATOMIC_IN(_block, __VA_ARGS__)                                                        \
  __CUREDUCE_ATOMIC_IN(_system, __VA_ARGS__)
#define __CUREDUCE_ATOMIC(Ty, name, result) __CUREDUCE_ATOMIC_OF(Ty, name, result, Ty value)

#define __CUREDUCE_ATOMIC_CAS(Ty)                                                                  \
  __CUREDUCE_ATOMIC_OF(Ty, atomicCAS, old == expected ? value : old, Ty expected, Ty value)

#define __CUREDUCE_ATOMIC_LOGIC(Ty)                                                                \
  __CUREDUCE_ATOMIC(Ty, atomicMin, value < old ? value : old)                                      \
  __CUREDUCE_ATOMIC(Ty, atomicMax, value > old ? value : old)                                      \
  __CUREDUCE_ATOMIC(Ty, atomicAnd, (old & value))                                                  \
  __CUREDUCE_ATOMIC(Ty, atomicOr, old | value)                                                     \
  __CUREDUCE_ATOMIC(Ty, atomicXor, old ^ value)

#define __CUREDUCE_ATOMIC_INTEGER(Ty)                                                              \
  __CUREDUCE_ATOMIC_LOGIC(Ty)                                                                      \
  __CUREDUCE_ATOMIC_CAS(Ty)                                                                        \
  __CUREDUCE_ATOMIC(Ty, atomicAdd, (Ty)((__cureduce::u64)old + value))                             \
  __CUREDUCE_ATOMIC(Ty, atomicExch, value)

__CUREDUCE_ATOMIC_INTEGER(int)
__CUREDUCE_ATOMIC_INTEGER(unsigned)
__CUREDUCE_ATOMIC_INTEGER(unsigned long long)
__CUREDUCE_ATOMIC_LOGIC(long long)
__CUREDUCE_ATOMIC_CAS(unsigned short)
__CUREDUCE_ATOMIC(int, atomicSub, (int)((unsigned)old - value))
__CUREDUCE_ATOMIC(unsigned, atomicSub, old - value)
__CUREDUCE_ATOMIC(unsigned, atomicInc, old >= value ? 0 : old + 1)
__CUREDUCE_ATOMIC(unsigned, atomicDec, old == 0 || old > value ? value : old - 1)
__CUREDUCE_ATOMIC(float, atomicExch, value)
__CUREDUCE_ATOMIC(double, atomicAdd, old + value)

namespace __cureduce {
__CUREDUCE_VALUE float flush(float x) {
  return __builtin_fabsf(x) < __FLT_MIN__ ? __builtin_copysignf(0, x) : x;
}

/* In global memory the device adds floats without subnormals. */
__CUREDUCE_VALUE float atomic_sum(const void *address, float a, float b) {
  return __cureduce_space(address) == 's' ? a + b : flush(flush(a) + flush(b));
}
} // namespace __cureduce

__CUREDUCE_ATOMIC(float, atomicAdd, __cureduce::atomic_sum(address, old, value))
__CUREDUCE_ATOMIC(float2, atomicAdd,
                  make_float2(__cureduce::atomic_sum(address, old.x, value.x),
                              __cureduce::atomic_sum(address, old.y, value.y)))
__CUREDUCE_ATOMIC(float4, atomicAdd,
                  make_float4(__cureduce::atomic_sum(address, old.x, value.x),
                              __cureduce::atomic_sum(address, old.y, value.y),
                              __cureduce::atomic_sum(address, old.z, value.z),
                              __cureduce::atomic_sum(address, old.w, value.w)))
