/* The user's data in a report. Each run is stopped at once, so that the search has cut nothing. */
#include "tests/support/user.h"

enum { RECORDS = 2001, FIRST_RECORD = 700000 };

/* Records that are easy to recognize, and two at the end that make the kernels fail. */
static void write_records(const User *user, const char *header, gsize header_size) {
  g_autoptr(GByteArray) bytes = g_byte_array_new();
  g_byte_array_append(bytes, (const guint8 *)header, header_size);
  for (gint32 i = 0; i < RECORDS; i++) {
    gint32 record = i < RECORDS - 2    ? FIRST_RECORD + i
                    : i == RECORDS - 2 ? -2000000001
                                       : 2000000002;
    g_byte_array_append(bytes, (const guint8 *)&record, sizeof record);
  }
  g_autofree char *path = g_build_filename(user->folder, "records", NULL);
  g_assert_true(g_file_set_contents(path, (const char *)bytes->data, bytes->len, NULL));
}

#define REPORT                                                                                     \
  "cureduce k.cu --suspect ptx -o out --max-time 0.001 --no-report && cureduce report out && "     \
  "zcat out/report.tar.gz >sent && ! grep -a '\\b70[0-9]\\{4\\}\\b' sent && "
#define HOLDS(numbers) "tr -d ' \\n' <out/report/repro.cu | grep -qF '" numbers "'"

static void test_wrong_result(void) {
  if (!require_cuda_13_0()) return;
  g_autoptr(User) user = user_new();
  write_records(user, "", 0);
  user_write(user, "k.cu",
             "// cureduce: k<<<1, 1>>>(file(\"records\"), zeros(1))\n"
             "__global__ void k(const int *in, unsigned *out) {\n  while (*in >= 0) in++;\n"
             "  long long s = 0;\n  for (int j = 0; j < 4; j++) s += (long long)in[0] - in[1];\n"
             "  *out = s >> 2;\n}\n");
  user_run(user, REPORT HOLDS("0,0,-2000000001,2000000002}"));
  user_expect(user, 0, "holds 2 of the numbers in your data.");
}

/* A NumPy file whose records must not be 0, a list in the launch, and a table in the code. */
static void test_all_places(void) {
  g_autoptr(User) user = user_new();
  static const char HEADER[] = "\x93NUMPY\1\0\x3a\0{'descr': '<i4', 'fortran_order': False, "
                               "'shape': (2001,)}";
  write_records(user, HEADER, sizeof HEADER - 1);
  user_write(user, "k.cu",
             "// cureduce: k<<<1, 1>>>(file(\"records\"), {700001, 700002, 4321}, zeros(1))\n"
             "__device__ int table[] = {700003, -700004, 1234, 700005};\n"
             "__global__ void k(const int *in, const int *list, int *out) {\n"
             "  while (*in > 0) in++;\n"
             "  out[*in < -9 && list[2] == 4321 && table[2] == 1234] = 1;\n}\n");
  user_run(user, REPORT HOLDS("1,1,-2000000001}"));
  user_expect(user, 0, "holds 3 of the numbers in your data.");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/zeroing/wrong-result", test_wrong_result);
  g_test_add_func("/zeroing/all-places", test_all_places);
  return g_test_run();
}
