/* The functions that the server provides to the shim. The server reads this as C, and the shim as
 * C++. */
#pragma once

#ifndef __CUREDUCE_SERVICE
#define __CUREDUCE_SERVICE
#endif

#include "check_services.h"

/* The suffixes of the intrinsics that round, as numbers. */
enum { __cureduce_rn, __cureduce_rz, __cureduce_ru, __cureduce_rd };

/* `a + b`, `a * b`, `a / b`, `sqrt(a)` or `fma(a, b, c)` for an operation of + * / r f, rounded
 * once to a float or a double of `size` bytes. */
__CUREDUCE_SERVICE double __cureduce_compute(int operation, int size, int rounding, double a,
                                             double b, double c);

/* Rounds to a float or a double of `size` bytes. */
__CUREDUCE_SERVICE double __cureduce_round(int size, int rounding, double value);
__CUREDUCE_SERVICE double __cureduce_from_integer(int size, int rounding, int is_signed,
                                                  unsigned long long value);

/* Rounds to an integer of `size` bytes, and saturates. `from_size` decides what NaN becomes. */
__CUREDUCE_SERVICE unsigned long long __cureduce_to_integer(int size, int rounding, int is_signed,
                                                            int from_size, double value);

/* To and from the 16-bit formats, which have 10 (half) or 7 (bfloat16) bits of fraction. */
__CUREDUCE_SERVICE unsigned short __cureduce_narrow(int fraction, int rounding, double value);
__CUREDUCE_SERVICE float __cureduce_widen(int fraction, unsigned short bits);

/* Waits for the live threads of the block. Returns how many of them gave a true `vote`. */
__CUREDUCE_SERVICE unsigned __cureduce_barrier(int vote);

/* Waits for the live lanes of `*mask`, and leaves those in it. Returns the value that each lane of
 * the warp gave, which is unset for the others. */
__CUREDUCE_SERVICE const unsigned long long *__cureduce_gather(unsigned *mask,
                                                               unsigned long long value);

/* The lanes that reach this same call, once no lane of the warp can run. */
__CUREDUCE_SERVICE unsigned __cureduce_converge(void);

/* Says that this thread may be waiting for another, which then gets its turn. */
__CUREDUCE_SERVICE void __cureduce_poll(void);

/* The same before an atomic operation, whose address must be global or shared. */
__CUREDUCE_SERVICE void __cureduce_atomic(const void *address);

/* Each ends the run: with a finding, or because the kernel cannot be run here. */
__CUREDUCE_SERVICE __attribute__((noreturn)) void __cureduce_fault(const char *message);
__CUREDUCE_SERVICE __attribute__((noreturn)) void __cureduce_unsupported(const char *message);

/* Storage for a __shared__ variable, unset at the start of each block. A `size` of 0 asks for the
 * launch's dynamic shared memory. */
__CUREDUCE_SERVICE void *__cureduce_shared(const char *name, unsigned long size,
                                           unsigned long element_size);

/* The state space of an address: g(lobal), s(hared), c(onstant) or l(ocal). */
__CUREDUCE_SERVICE int __cureduce_space(const volatile void *address);
