#include "oracle/launch/npy.h"

#include "base/error.h"

#define MAGIC "\x93NUMPY"

gboolean npy_is(GBytes *file) {
  return g_bytes_get_size(file) >= 6 && memcmp(g_bytes_get_data(file, NULL), MAGIC, 6) == 0;
}

/* The first group of `pattern` in the header, or NULL. */
static char *find(const char *header, const char *pattern) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  return g_regex_match(regex, header, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* Whether a dtype's letter and size match the element. A struct of mixed members cannot be checked,
 * and is accepted. */
static gboolean matches_dtype(const Type *element, char letter, gsize size) {
  g_autoptr(GArray) leaves = type_leaves(element);
  if (!leaves->len) return TRUE;
  const Type *type = g_array_index(leaves, Leaf, 0).type;
  for (guint i = 1; i < leaves->len; i++)
    if (g_array_index(leaves, Leaf, i).type != type) return TRUE;
  return type->size == size && (type->kind == TYPE_FLOAT) == (letter == 'f' || letter == 'c');
}

/* `start` receives where the data begin. */
static char *read_header(const guint8 *bytes, gsize length, gsize *start, GError **error) {
  guint version = length > 6 ? bytes[6] : 1;
  if (version < 1 || version > 3)
    return FAIL_NULL(error, ERROR_INPUT, "it has format version %u, and only 1 to 3 are known",
                     version);
  gsize first = version == 1 ? 10 : 12, size = 0;
  for (gsize i = first; first <= length && i-- > 8;) size = size << 8 | bytes[i];
  if ((*start = first + size) > length)
    return FAIL_NULL(error, ERROR_INPUT, "its header is cut off");
  return g_strndup((const char *)bytes + first, size);
}

static char *read_dtype(const char *header, GError **error) {
  g_autofree char *dtype = find(header, "'descr': *(\\[|'[!-&(-~]*)");
  if (!dtype) return FAIL_NULL(error, ERROR_INPUT, "its header names no dtype");
  if (*dtype == '[')
    return FAIL_NULL(error, ERROR_INPUT,
                     "it is a structured array; lay it out as the kernel's struct is (align=True), "
                     "and save it with tofile()");
  if (g_regex_match_simple("^'[<>|=](b1|[iu][1248]|f([248]|16)|c(8|16|32))$", dtype, G_REGEX_RAW,
                           0))
    return g_strdup(dtype + 1);
  return FAIL_NULL(error, ERROR_INPUT,
                   "its dtype is %.20s, which holds %s; convert it with astype() or view()",
                   dtype + 1, strchr(dtype, 'O') ? "pickled objects" : "no plain numbers");
}

GBytes *npy_read(GBytes *file, const Type *element, GError **error) {
  gsize length, start;
  const guint8 *bytes = g_bytes_get_data(file, &length);
  g_autofree char *header = read_header(bytes, length, &start, error);
  g_autofree char *dtype = header ? read_dtype(header, error) : NULL;
  if (!dtype) return NULL;
  g_autofree char *shape = find(header, "'shape': *\\(([0-9L, ]*)\\)");
  if (!shape) return FAIL_NULL(error, ERROR_INPUT, "its header has no shape");
  gsize size = g_ascii_strtoull(dtype + 2, NULL, 10), part = dtype[1] == 'c' ? size / 2 : size;
  if (!matches_dtype(element, dtype[1], part))
    return FAIL_NULL(error, ERROR_INPUT,
                     "its dtype is %s, but the kernel reads %s; convert it with astype()", dtype,
                     element->name);

  g_auto(GStrv) extents = g_strsplit(shape, ",", -1);
  for (char **extent = extents; *extent; extent++)
    if (*g_strstrip(*extent) &&
        !g_size_checked_mul(&size, size, g_ascii_strtoull(*extent, NULL, 10)))
      size = G_MAXSIZE;
  if (size > length - start) return FAIL_NULL(error, ERROR_INPUT, "its data are cut off");
  if (dtype[0] != '>') return g_bytes_new_from_bytes(file, start, size);
  guint8 *swapped = g_malloc(size);
  for (gsize i = 0; i < size; i++)
    swapped[i] = bytes[start + i / part * part + part - 1 - i % part];
  return g_bytes_new_take(swapped, size);
}
