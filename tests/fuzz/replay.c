/* Runs a fuzz target as a test: on each of its inputs, and on the same few mutations of each every
 * time. */
#include "tests/fuzz/target.h"

enum { MUTATIONS = 2000 };

static void test_inputs(void) {
  g_autoptr(GPtrArray) inputs = target_inputs();
  for (guint i = 0; i < inputs->len; i++) {
    g_autoptr(GRand) random = g_rand_new_with_seed(g_bytes_hash(inputs->pdata[i]));
    gsize size;
    const guint8 *original = g_bytes_get_data(inputs->pdata[i], &size);
    target_run_copy(original, size);
    for (guint round = 0; size && round < MUTATIONS / inputs->len; round++) {
      g_autofree guint8 *bytes = g_memdup2(original, size);
      int at = g_rand_int_range(random, 0, size);
      bytes[at] = round % 2 ? g_rand_int(random) : original[g_rand_int_range(random, 0, size)];
      target_run_copy(bytes, round % 8 ? size : (gsize)at);
    }
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/fuzz/" FUZZ_NAME, test_inputs);
  return g_test_run();
}
