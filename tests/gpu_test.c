/* The tests that need a real GPU. They skip where there is none. */
#include "oracle/sides/gpu/device.h"
#include "tests/support/fixture.h"
#include "tests/support/user.h"

static gboolean require_gpu(void) {
  if (machine_has_gpu()) return TRUE;
  g_test_skip("there is no GPU");
  return FALSE;
}

static Outcome *run(Device *device, const char *text, double timeout) {
  g_autoptr(Fixture) fixture = fixture_new(text);
  g_autoptr(Module) module = fixture_compile(fixture, "");
  g_autoptr(GError) error = NULL;
  Outcome *outcome = device_run(device, module, fixture->launch, timeout, NULL, &error);
  g_assert_no_error(error);
  return outcome;
}

static void assert_works(Device *device) {
  g_autoptr(Outcome) outcome =
      run(device,
          "// cureduce: a = {1, 2}; __constant__ scale = {10}; k<<<1, 1>>>({a + 1, 5}, a)\n"
          "struct View { int *at; int add; }; __constant__ int scale[1];\n"
          "__global__ void k(View v, int *a) { *a = *v.at * *scale + v.add; }",
          20);
  g_assert_nonnull(outcome->memory);
  g_assert_cmpmem(g_bytes_get_data(outcome->memory->pdata[0], NULL), 8, ((int[]){25, 2}), 8);
}

static void test_survives_fault(void) {
  if (!require_gpu()) return;
  g_autoptr(Device) device = device_new(CUREDUCE_PROGRAM);
  device_prepare_spare(device);
  for (int i = 0; i < 2; i++) {
    g_autoptr(Outcome) outcome =
        run(device, "// cureduce: k<<<1, 1>>>(nullptr)\n__global__ void k(int *p) { *p = 1; }", 20);
    g_assert_nonnull(outcome_find(outcome, VERDICT_DEVICE_FAULT));
    assert_works(device);
  }
}

/* The kernel ends by itself after a second or two, so the GPU is safe whatever happens here. */
static void test_survives_timeout(void) {
  if (!require_gpu()) return;
  g_autoptr(Device) device = device_new(CUREDUCE_PROGRAM);
  g_autoptr(Outcome) outcome = run(device,
                                   "// cureduce: k<<<1, 1>>>()\n__global__ void k() { for (int i = "
                                   "0; i < 1500; i++) __nanosleep(1000000); }",
                                   0.2);
  g_assert_nonnull(outcome_find(outcome, VERDICT_HANG));
  assert_works(device);
}

static void test_reduces_fault_of_ptxas(void) {
  if (!require_gpu() || !require_cuda_13_0()) return;
  g_autoptr(User) user = user_new();
  user_run(user, "cureduce \"$ROOT\"/bench/cases/wrong-result/clamp_eq-small.cu --reference 'gpu "
                 "-G' --no-report -o result && "
                 "cureduce check result/*.cu --suspect 'gpu -Xptxas -O0' --expect agree && "
                 "cureduce check result/*.cu");
  user_expect(user, 0, "the fault lies in ptxas");
}

static void test_device_is_last_reference(void) {
  if (!require_gpu()) return;
  g_autoptr(User) user = user_new();
  user_write(user, "k.cu",
             "// cureduce: k<<<1, 1>>>(zeros(1))\n"
             "__global__ void k(unsigned *o) { asm(\"mov.u32 %0, %%nsmid;\" : \"=r\"(*o)); }");
  user_run(user, "cureduce check k.cu");
  user_expect(user, 4, "gpu and gpu -G give the same results");
}

/* The second launch prints far more than the driver's buffer holds. */
static void test_compares_printing(void) {
  if (!require_gpu()) return;
  g_autoptr(User) user = user_new();
  user_write(user, "k.cu",
             "// cureduce: k<<<4, 64>>>(random(1))\n__global__ void k(float *x) {\n"
             "  printf(\"%3d %s %.2f %g %p %llx\\n\", blockIdx.x * 64 + threadIdx.x, \"is\", *x * "
             "*x + 1, *x, x, 1ull << 40);\n}");
  user_run(user, "cureduce check k.cu --expect agree && cureduce check k.cu --expect agree "
                 "--launch 'k<<<200, 64>>>(random(1))'");
  user_expect(user, 0, "gpu and cpu give the same results");
  if (!require_cuda_13_0()) return;
  user_run(user, "cureduce \"$ROOT\"/tests/verdicts/wrong-result.printf-only.cu -o result");
  user_expect(user, 0, "was built and run, and shows the failure");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/gpu/survives-fault", test_survives_fault);
  g_test_add_func("/gpu/survives-timeout", test_survives_timeout);
  g_test_add_func("/gpu/reduces-fault-of-ptxas", test_reduces_fault_of_ptxas);
  g_test_add_func("/gpu/device-is-last-reference", test_device_is_last_reference);
  g_test_add_func("/gpu/compares-printing", test_compares_printing);
  return g_test_run();
}
