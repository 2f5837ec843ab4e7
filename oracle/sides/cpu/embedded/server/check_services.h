/* The functions that shim/checks.h calls. The server provides them on the host, and the emulator in
 * device code. Whoever includes this defines __CUREDUCE_SERVICE. */
#pragma once

/* Each records a finding. */
__CUREDUCE_SERVICE void __cureduce_out_of_bounds(const char *message);
__CUREDUCE_SERVICE void __cureduce_undefined(const char *message);

/* Declares a variable that the kernel must not write to, or with a `size` of 0 ends that. */
__CUREDUCE_SERVICE void __cureduce_protect(const volatile void *address, unsigned long size);

/* Makes a variable without an initializer unset. */
__CUREDUCE_SERVICE void __cureduce_declare(void *address, unsigned long size);

/* Says that the kernel reads a scalar. If `strict`, it is a fault in itself that it is unset. */
__CUREDUCE_SERVICE void __cureduce_read(const volatile void *address, unsigned long size,
                                        int strict);

/* The two halves of a pointer cast whose result is accessed. Each names the scalar type pointed to,
 * or gives NULL for a type that may alias any other. */
__CUREDUCE_SERVICE void __cureduce_cast_from(const char *type);
__CUREDUCE_SERVICE void __cureduce_cast_to(const char *type, const volatile void *address);
