/* min, max, abs and the integer intrinsics. */
#pragma once

#include "base.h"

__CUREDUCE_LIBC(int abs(int) noexcept __CUREDUCE_RENAME(abs))
__CUREDUCE_LIBC(long labs(long) noexcept __CUREDUCE_RENAME(labs))
__CUREDUCE_LIBC(long long llabs(long long) noexcept __CUREDUCE_RENAME(llabs))

/* A template, like the overloads in math.h, so that it yields to the one in <cstdlib>. */
template <class Ty>
__CUREDUCE_ANYWHERE typename __cureduce::When<
    __cureduce::Same<Ty, long>::value || __cureduce::Same<Ty, long long>::value, Ty>::Type
abs(Ty x) {
  return llabs(x);
}

#define __CUREDUCE_EXTREMES(prefix, Result, A, B)                                                  \
  __CUREDUCE_ANYWHERE Result prefix##min(A a, B b) { return (Result)a < (Result)b ? a : b; }       \
  __CUREDUCE_ANYWHERE Result prefix##max(A a, B b) { return (Result)a > (Result)b ? a : b; }
#define __CUREDUCE_EXTREMES_OF(Ty)                                                                 \
  __CUREDUCE_EXTREMES(, Ty, Ty, Ty)                                                                \
  __CUREDUCE_EXTREMES(, unsigned Ty, unsigned Ty, unsigned Ty)                                     \
  __CUREDUCE_EXTREMES(, unsigned Ty, Ty, unsigned Ty)                                              \
  __CUREDUCE_EXTREMES(, unsigned Ty, unsigned Ty, Ty)
__CUREDUCE_EXTREMES_OF(int)
__CUREDUCE_EXTREMES_OF(long)
__CUREDUCE_EXTREMES_OF(long long)
__CUREDUCE_EXTREMES(u, unsigned, unsigned, unsigned)
__CUREDUCE_EXTREMES(ll, long long, long long, long long)
__CUREDUCE_EXTREMES(ull, unsigned long long, unsigned long long, unsigned long long)

__CUREDUCE_VALUE int __popc(unsigned x) { return __builtin_popcount(x); }
__CUREDUCE_VALUE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__CUREDUCE_VALUE int __clz(int x) { return x ? __builtin_clz(x) : 32; }
__CUREDUCE_VALUE int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
__CUREDUCE_VALUE int __ffs(int x) { return __builtin_ffs(x); }
__CUREDUCE_VALUE int __ffsll(long long x) { return __builtin_ffsll(x); }

__CUREDUCE_VALUE unsigned long long __brevll(unsigned long long x) {
  x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
  x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
  return __builtin_bswap64((x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f));
}
__CUREDUCE_VALUE unsigned __brev(unsigned x) { return __brevll(x) >> 32; }

__CUREDUCE_VALUE unsigned __fns(unsigned mask, unsigned base, int offset) {
  if (base > 31) __cureduce_undefined("searches from a bit beyond 31");
  if (offset == 0) return mask >> base % 32 & 1 ? base : ~0u;
  for (int step = offset > 0 ? 1 : -1; base < 32; base += step)
    if ((mask >> base & 1) && (offset -= step) == 0) return base;
  return ~0u;
}

__CUREDUCE_VALUE unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  unsigned long long bytes = (unsigned long long)high << 32 | low;
  unsigned result = 0;
  for (int i = 0; i < 4; i++) result |= (bytes >> 8 * (selector >> 4 * i & 7) & 255) << 8 * i;
  return result;
}

__CUREDUCE_VALUE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned count) {
  return ((unsigned long long)high << 32 | low) << (count < 32 ? count : 32) >> 32;
}
__CUREDUCE_VALUE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned count) {
  return ((unsigned long long)high << 32 | low) >> (count < 32 ? count : 32);
}
__CUREDUCE_VALUE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned count) {
  return __funnelshift_lc(low, high, count % 32);
}
__CUREDUCE_VALUE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned count) {
  return __funnelshift_rc(low, high, count % 32);
}

__CUREDUCE_VALUE int __mulhi(int a, int b) { return (long long)a * b >> 32; }
__CUREDUCE_VALUE unsigned __umulhi(unsigned a, unsigned b) {
  return (unsigned long long)a * b >> 32;
}
__CUREDUCE_VALUE long long __mul64hi(long long a, long long b) { return (__int128)a * b >> 64; }
__CUREDUCE_VALUE unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return (unsigned __int128)a * b >> 64;
}
__CUREDUCE_VALUE int __mul24(int a, int b) {
  return (long long)((int)((unsigned)a << 8) >> 8) * ((int)((unsigned)b << 8) >> 8);
}
__CUREDUCE_VALUE unsigned __umul24(unsigned a, unsigned b) {
  return (a & 0xffffff) * (b & 0xffffff);
}

__CUREDUCE_VALUE int __hadd(int a, int b) { return ((long long)a + b) >> 1; }
__CUREDUCE_VALUE int __rhadd(int a, int b) { return ((long long)a + b + 1) >> 1; }
__CUREDUCE_VALUE unsigned __uhadd(unsigned a, unsigned b) { return ((long long)a + b) >> 1; }
__CUREDUCE_VALUE unsigned __urhadd(unsigned a, unsigned b) { return ((long long)a + b + 1) >> 1; }
__CUREDUCE_VALUE unsigned __sad(int a, int b, unsigned sum) {
  return sum + (a > b ? (unsigned)a - b : (unsigned)b - a);
}
__CUREDUCE_VALUE unsigned __usad(unsigned a, unsigned b, unsigned sum) {
  return sum + (a > b ? a - b : b - a);
}

__CUREDUCE_ANYWHERE unsigned short __nv_bswap16(unsigned short x) { return __builtin_bswap16(x); }
__CUREDUCE_ANYWHERE unsigned __nv_bswap32(unsigned x) { return __builtin_bswap32(x); }
__CUREDUCE_ANYWHERE unsigned long long __nv_bswap64(unsigned long long x) {
  return __builtin_bswap64(x);
}
