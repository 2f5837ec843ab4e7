/* Reading .npy files. Those in npy/ were written by NumPy 1.24. */
#include "oracle/launch/npy.h"
#include "tests/support/user.h"

#include <gio/gio.h>

/* The elements in hexadecimal, or a part of the error. */
static const struct {
  const char *file;
  TypeKind kind;
  gsize size;
  const char *expected;
} CASES[] = {
    {"version-1", TYPE_SIGNED, 2, "01000200"},
    {"version-2", TYPE_SIGNED, 2, "01000200"},
    {"version-3", TYPE_UNSIGNED, 2, "01000200"},
    {"big-endian", TYPE_FLOAT, 4, "0000c03f000000c0"},
    {"fortran-order", TYPE_UNSIGNED, 1, "000301040205"},
    {"no-dimension", TYPE_FLOAT, 8, "0000000000000440"},
    {"empty", TYPE_FLOAT, 4, ""},
    {"bool", TYPE_BOOL, 1, "010001"},
    {"half", TYPE_FLOAT, 2, "003c00c1"},
    {"complex", TYPE_FLOAT, 4, "0000803f00000040"},
    {"half", TYPE_BFLOAT, 2, "its dtype is <f2, but"},
    {"complex", TYPE_FLOAT, 8, "its dtype is >c8, but"},
    {"big-endian", TYPE_SIGNED, 4, "its dtype is >f4, but"},
    {"structured", TYPE_FLOAT, 4, "structured array"},
    {"objects", TYPE_SIGNED, 8, "pickled objects"},
    {"dates", TYPE_SIGNED, 8, "<M8[s], which holds no plain numbers"},
};

static GBytes *load(const char *name) {
  g_autofree char *path = g_strdup_printf(CUREDUCE_ROOT "/tests/npy/%s.npy", name);
  g_autoptr(GFile) file = g_file_new_for_path(path);
  return g_file_load_bytes(file, NULL, NULL, NULL);
}

static void test_cases(void) {
  for (guint i = 0; i < G_N_ELEMENTS(CASES); i++) {
    g_autoptr(GBytes) file = load(CASES[i].file);
    g_assert_true(npy_is(file));
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes =
        npy_read(file, &(Type){CASES[i].kind, "T", .size = CASES[i].size}, &error);
    g_autoptr(GString) text = g_string_new(error ? error->message : "");
    for (gsize j = 0; bytes && j < g_bytes_get_size(bytes); j++)
      g_string_append_printf(text, "%02x", ((const guint8 *)g_bytes_get_data(bytes, NULL))[j]);
    if (!error || !strchr(CASES[i].expected, ' ') || !strstr(text->str, CASES[i].expected))
      g_assert_cmpstr(text->str, ==, CASES[i].expected);
  }
}

/* A truncated file is refused, and never taken for raw numbers. */
static void test_cut_off(void) {
  g_autoptr(GBytes) file = load("version-2");
  for (gsize size = 6; size < g_bytes_get_size(file); size++) {
    g_autoptr(GBytes) start = g_bytes_new(g_bytes_get_data(file, NULL), size);
    g_autoptr(GError) error = NULL;
    g_assert_true(npy_is(start));
    g_assert_null(npy_read(start, &(Type){TYPE_SIGNED, "short", .size = 2}, &error));
    g_assert_nonnull(strstr(error->message, "cut off"));
  }
}

static void test_in_a_launch(void) {
  g_autoptr(User) user = user_new();
  user_write(user, "k.cu", "__global__ void k(float2 *z) { z[(int)z->y].x = 0; }");
  user_run(user,
           "cp \"$ROOT\"/tests/npy/complex.npy z.npy; cureduce check k.cu --suspect ptx --launch "
           "'k<<<1, 1>>>(file(\"z.npy\"))'");
  user_expect(user, 0, "z[2]");
  user_write(user, "z.npz", "PK\3\4more");
  user_run(user, "cureduce check k.cu --launch 'k<<<1, 1>>>(file(\"z.npz\"))'");
  user_expect(user, 2, "z.npz, an archive; unzip it");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/npy/cases", test_cases);
  g_test_add_func("/npy/cut-off", test_cut_off);
  g_test_add_func("/npy/in-a-launch", test_in_a_launch);
  return g_test_run();
}
