/* The bytes of a launch as C++. The device's copy of an allocation is called `d_NAME`. */
#pragma once

#include "grammar/number.h"
#include "oracle/launch/launch.h"

/* An identifier for an allocation that no other of the launch has. */
char *literal_name(const Launch *launch, guint allocation);

/* Whether this is a number whose type is built into the language. */
gboolean literal_is_plain(const Type *type);

/* Whether literal_value() can write values of a type, as far as its layout tells. A struct with
 * constructors or private members will still not compile. */
gboolean literal_is_possible(const Type *type);

char *literal_number(Number number, const Type *type);

/* The address that a pointer of the launch holds, as an expression of the pointer type `type`, or
 * of any pointer type if that is NULL. */
char *literal_pointer(const Launch *launch, const Pointer *pointer, const Type *type);

/* A kernel argument. */
char *literal_value(const Launch *launch, const Data *data, const Type *type);

/* What goes between the braces of an array of `element` with these bytes, less the zeros at its
 * end. Pointers are null. */
char *literal_elements(GBytes *bytes, const Type *element);
