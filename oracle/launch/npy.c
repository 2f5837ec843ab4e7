#include "oracle/launch/npy.h"

#include "base/error.h"
#include "grammar/number.h"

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

gsize npy_header_size(GBytes *file) {
  gsize start = 0;
  if (npy_is(file))
    g_free(read_header(g_bytes_get_data(file, NULL), g_bytes_get_size(file), &start, NULL));
  return start;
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

/* The type of one number of a dtype; of either half, for a complex one. */
static Type number_type(const char *dtype) {
  gsize size = g_ascii_strtoull(dtype + 2, NULL, 10) / (dtype[1] == 'c' ? 2 : 1);
  TypeKind kind = dtype[1] == 'i'          ? TYPE_SIGNED
                  : strchr("fc", dtype[1]) ? TYPE_FLOAT
                                           : TYPE_UNSIGNED;
  return (Type){.kind = kind, .name = "numbers", .size = size};
}

GBytes *npy_convert(GBytes *file, const Type *element, double *epsilon, GError **error) {
  gsize length, start;
  const guint8 *whole = g_bytes_get_data(file, &length);
  g_autofree char *header = read_header(whole, length, &start, error);
  g_autofree char *dtype = header ? read_dtype(header, error) : NULL;
  if (!dtype) return NULL;
  Type stored = number_type(dtype);
  g_autoptr(GArray) leaves = type_leaves(element);
  if (stored.size > sizeof(guint64) || !leaves->len) return npy_read(file, element, error);
  g_autoptr(GBytes) numbers = npy_read(file, &stored, error);
  if (!numbers) return NULL;
  const guint8 *from = g_bytes_get_data(numbers, &length);
  gsize count = length / stored.size, size = count / leaves->len * element->size;
  if (count % leaves->len)
    return FAIL_NULL(error, ERROR_INPUT, "it has %zu numbers, and each %s takes %u", count,
                     element->name, leaves->len);
  g_autofree guint8 *to = g_try_malloc0(size + 1);
  if (!to) return FAIL_NULL(error, ERROR_INPUT, "it is too large for %s", element->name);
  for (gsize i = 0; i < count; i++) {
    const Leaf *leaf = &g_array_index(leaves, Leaf, i % leaves->len);
    Number number = number_load(&(Leaf){.type = &stored}, from + i * stored.size);
    if (!number_fits(number, leaf))
      return FAIL_NULL(error, ERROR_INPUT, "its number %zu is %Lg, which does not fit %s", i,
                       number, leaf->type->name);
    number_store(number, leaf, to + i / leaves->len * element->size);
  }
  *epsilon = number_epsilon(&stored);
  return g_bytes_new_take(g_steal_pointer(&to), size);
}
