/* The part of the C and C++ libraries, other than math, that device code has without a header. */
#pragma once

#include "base.h"

__CUREDUCE_LIBC(int printf(const char *, ...) __CUREDUCE_RENAME(printf))
__CUREDUCE_LIBC(void *malloc(size_t) noexcept __CUREDUCE_RENAME(malloc))
__CUREDUCE_LIBC(void free(void *) noexcept __CUREDUCE_RENAME(free))
__CUREDUCE_LIBC(void *memcpy(void *, const void *, size_t) noexcept __CUREDUCE_RENAME(memcpy))
__CUREDUCE_LIBC(void *memset(void *, int, size_t) noexcept __CUREDUCE_RENAME(memset))
__CUREDUCE_LIBC(clock_t clock() noexcept __CUREDUCE_RENAME(clock))
__CUREDUCE_LIBC(__attribute__((noreturn)) void __assert_fail(
    const char *, const char *, unsigned, const char *) noexcept __CUREDUCE_RENAME(assert_fail))

#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, ""))
#endif
/* Tells <assert.h> to undefine the macro before it defines its own. */
#define _ASSERT_H 1

__device__ void *operator new(size_t, void *) noexcept;
__device__ void *operator new[](size_t, void *) noexcept;

#define alloca(size) __builtin_alloca(size)

__CUREDUCE_VALUE long long clock64() { return clock(); }
__CUREDUCE_VALUE __attribute__((noreturn)) void __trap() { __cureduce_fault("traps"); }
__CUREDUCE_VALUE void __brkpt() { __cureduce_fault("hits a breakpoint"); }
__CUREDUCE_VALUE void __prof_trigger(int) {}

#ifndef __CUDA__
#define __builtin_trap() __trap()
#define __builtin_assume(...)                                                                      \
  ((__VA_ARGS__) ? (void)0 : __cureduce_undefined("assumes something that is false"))
#endif
#define __assume(...) __builtin_assume(__VA_ARGS__)
