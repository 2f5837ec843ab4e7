#include "oracle/npy.h"

#include "grammar/error.h"

#define MAGIC "\x93NUMPY"

gboolean npy_is(GBytes *file) {
  return g_bytes_get_size(file) >= 12 && memcmp(g_bytes_get_data(file, NULL), MAGIC, 6) == 0;
}

/* The first group of `pattern` in the header, or NULL. */
static char *find(const char *header, const char *pattern) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  return g_regex_match(regex, header, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* A struct of mixed members can only be taken on trust. */
static gboolean suits(const Type *element, char letter, gsize size) {
  g_autoptr(GArray) leaves = type_leaves(element);
  if (!leaves->len) return TRUE;
  const Type *type = g_array_index(leaves, Leaf, 0).type;
  for (guint i = 1; i < leaves->len; i++)
    if (g_array_index(leaves, Leaf, i).type != type) return TRUE;
  return type->size == size && (type->kind == TYPE_FLOAT) == (letter == 'f' || letter == 'c');
}

GBytes *npy_read(GBytes *file, const Type *element, GError **error) {
  gsize length;
  const guint8 *bytes = g_bytes_get_data(file, &length);
  gsize start = bytes[6] == 1 ? 10 : 12, header_length = 0;
  for (gsize i = start; i-- > 8;) header_length = header_length << 8 | bytes[i];
  if (header_length > length - start) return FAIL_NULL(error, ERROR_INPUT, "its header is cut off");
  g_autofree char *header = g_strndup((const char *)bytes + start, header_length);
  start += header_length;

  g_autofree char *dtype = find(header, "'descr': *'([<>|=][biufc][1-9][0-9]?)'");
  g_autofree char *shape = find(header, "'shape': *\\(([0-9L, ]*)\\)");
  if (!dtype || !shape)
    return FAIL_NULL(error, ERROR_INPUT, "it is no array of plain numbers; save it with tofile()");
  gsize size = g_ascii_strtoull(dtype + 2, NULL, 10), part = dtype[1] == 'c' ? size / 2 : size;
  if (!part || !suits(element, dtype[1], part))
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
