/* Fuzzes the reader of .npy files. */
#include "oracle/launch/npy.h"
#include "tests/fuzz/target.h"

void target_add_seeds(GPtrArray *seeds) { seeds_add_files(seeds, "tests/npy", ".npy"); }

void target_run(GBytes *input) {
  static const Type TYPES[] = {
      {TYPE_BOOL, "bool", .size = 1},    {TYPE_SIGNED, "short", .size = 2},
      {TYPE_FLOAT, "__half", .size = 2}, {TYPE_FLOAT, "float", .size = 4},
      {TYPE_OPAQUE, "void", .size = 0},
  };
  for (guint i = 0; npy_is(input) && i < G_N_ELEMENTS(TYPES); i++) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) elements = npy_read(input, &TYPES[i], &error);
    g_assert_true(!elements != !error);
    if (!elements) continue;
    g_assert_cmpuint(g_bytes_get_size(elements), <, g_bytes_get_size(input));
    g_assert_cmpuint(g_bytes_get_size(elements) % MAX(TYPES[i].size, 1), ==, 0);
  }
}
