#include "tests/support/fixture.h"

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

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/compiler/lowers-names", test_lowers_names);
  return g_test_run();
}
