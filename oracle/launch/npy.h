/* NumPy's .npy files, format versions 1 to 3. */
#pragma once

#include "grammar/type.h"

/* Whether a file begins with the format's magic bytes. */
gboolean npy_is(GBytes *file);

/* How many bytes precede the elements; 0 for another kind of file. */
gsize npy_header_size(GBytes *file);

/* The array's elements in the order in which they are stored, little-endian. Fails unless they are
 * numbers of the kind and size that `element` is made of; a complex one is two. */
GBytes *npy_read(GBytes *file, const Type *element, GError **error);

/* Like npy_read(), but takes numbers of any type, and converts each to the member of `element` that
 * it stands for. Fails if one does not fit. `epsilon` receives that of the file's type. */
GBytes *npy_convert(GBytes *file, const Type *element, double *epsilon, GError **error);
