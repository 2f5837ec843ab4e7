/* C++ literals for the arguments and buffers of a launch, as repro.cu has them. The device's copy
 * of an allocation is called `d_NAME`. The caller owns the results. */
#pragma once

#include "grammar/number.h"
#include "oracle/launch/launch.h"

/* The NAME of an allocation: an identifier that no other allocation of the launch has. */
char *literal_name(const Launch *launch, guint allocation);

/* Whether a type is one of C++'s built-in arithmetic types. */
gboolean literal_is_plain(const Type *type);

/* Whether literal_value() can write values of a type, as far as its layout tells. A struct with
 * constructors or private members will still not compile. */
gboolean literal_is_possible(const Type *type);

/* A number as an expression of `type`. */
char *literal_number(Number number, const Type *type);

/* The address that a pointer of the launch holds, as an expression of the pointer type `type`, or
 * of any pointer type if that is NULL. */
char *literal_pointer(const Launch *launch, const Pointer *pointer, const Type *type);

/* A kernel argument as an expression or a braced initializer. */
char *literal_value(const Launch *launch, const Data *data, const Type *type);

/* The initializers, without braces, of an array of `element` that holds these bytes. Zeros at the
 * end are left out, and pointers are null. */
char *literal_elements(GBytes *bytes, const Type *element);
