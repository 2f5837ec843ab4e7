#include "tests/support/fixture.h"
#include "tests/support/user.h"

static void test_lowers_names(void) {
  g_autoptr(Fixture) fixture = fixture_new(
      "// cureduce: __constant__ geo::scale = {1, 2}; geo::k<double><<<1, 1>>>(out(1))\n"
      "#include <stdint.h>\n"
      "namespace geo { __constant__ int32_t scale[2];\n"
      "template <class T> __global__ void k(T *out) { *out = scale[1]; } }\n");
  g_autoptr(Module) module = fixture_compile(fixture, "-Xptxas=-O1");
  g_assert_cmpstr(g_hash_table_lookup(module->symbols, "geo::scale"), ==, "_ZN3geo5scaleE");
  g_assert_nonnull(strstr(module->ptx, g_hash_table_lookup(module->symbols, "geo::k<double>")));
  g_assert_cmpuint(g_bytes_get_size(module->cubin), >, 0);
}

/* Each crash and each hang costs a worker, and the reduction goes on. */
static void test_survives(gconstpointer word) {
  g_autoptr(User) user = user_new();
  g_autofree char *text = g_strdup_printf(
      "// cureduce: k<<<1, 1>>>()\nint a, %s, b;\n__global__ void k() { int c = 1; }",
      (const char *)word);
  user_write(user, "k.cu", text);
  user_run(user, "cureduce k.cu --no-report --timeout 2 --suspect \"ptx '--toolkit=$(dirname "
                 "\"$(command -v cureduce)\")/mock'\"");
  user_expect(user, 0,
              g_str_equal(word, "crashes") ? "compiler-crash: NVRTC crashed"
                                           : "compiler-crash: NVRTC did not end");
  g_assert_cmpint(user_stat(user, "k.reduced", "tokens_after"), <=, 10);
}

static void test_blames_back_end(void) {
  if (!require_cuda_13_0()) return;
  g_autoptr(User) user = user_new();
  user_write(user, "k.cu",
             "// cureduce: k<<<1, 1>>>()\n__device__ void *self[]{self};\n__global__ void k() { "
             "*self = 0; }");
  user_run(user, "cureduce check k.cu");
  user_expect(user, 0, "compiler-crash: error: Circular dependency");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/compiler/lowers-names", test_lowers_names);
  g_test_add_data_func("/compiler/survives-crash", "crashes", test_survives);
  g_test_add_data_func("/compiler/survives-hang", "hangs", test_survives);
  g_test_add_func("/compiler/blames-back-end", test_blames_back_end);
  return g_test_run();
}
