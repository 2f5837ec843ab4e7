/* Input files with awkward names, encodings and line ends give the same result as clean ones. */
#include "tests/support/user.h"

#define ODD "l'\xc3\xa9t\xc3\xa9, 2"
#define ODDER ODD " \"x\" $y"

typedef struct {
  const char *folder, *main, *header, *data, *data_in_c, *far, *script, *temporary;
  const char *text, *header_text;
} Layout;

static const Layout CLEAN = {
    "clean",
    "k.cu",
    "a.h",
    "u.bin",
    "u.bin",
    "far",
    "check.sh",
    "tmp",
    "// cureduce: k<<<1, 2>>>(file(\"%s\"))\n#include <far.h>\n#include \"%s\"\n#define N \\\n 7\n"
    "__global__ void k(int *p) {\n  p[0] = N;\n  set(p);\n}\n",
    "#pragma once\n__device__ void set(int *p) {\n  p[p[1]] = FAR;\n}\n"};

static const Layout SAVED = {
    ODDER,
    ODDER ".cu",
    ODD ".h",
    ODDER ".bin",
    ODD " \\\"x\\\" $y.bin",
    ODD,
    ODDER ".sh",
    ODDER,
    "\xef\xbb\xbf// cureduce: k<<<1, 2>>>(file(\"%s\"))\r\n#include <far.h>\r\n#include \"%s\"\r\n"
    "#define N \\\r\n 7\r\n__global__ void k(int *p) { // d\xe9j\xe0\r\n\tp[0] = "
    "N;\r\n\tset(p);\r\n}",
    "\xef\xbb\xbf#pragma once\r\n__device__ void set(int *p) { /* \xff */\r\n\tp[p[1]] = "
    "FAR;\r\n}"};

/* Reduces with options in which $SCRIPT and so on are the layout's paths, and returns the text of
 * `file` in the result. */
static char *run_in(const Layout *layout, const char *options, const char *said, const char *file) {
  g_autoptr(User) user = user_new();
  g_autofree char *text = g_strdup_printf(layout->text, layout->data_in_c, layout->header);
  const char *const FILES[][4] = {
      {"MAIN", layout->folder, layout->main, text},
      {"HEADER", layout->folder, layout->header, layout->header_text},
      {"DATA", layout->folder, layout->data, "abcd\2\1\1\1"},
      {"FAR", layout->far, "far.h", "#define FAR 1\n"},
      {"SCRIPT", ".", layout->script, "grep -q 'set *(p)' \"$1\" && grep -q 'p.p.1' ./*.h"},
  };
  g_autoptr(GString) line = g_string_new(NULL);
  for (guint i = 0; i < G_N_ELEMENTS(FILES); i++) {
    g_autofree char *path = g_build_filename(FILES[i][1], FILES[i][2], NULL),
                    *quoted = g_shell_quote(path);
    user_write(user, path, FILES[i][3]);
    g_string_append_printf(line, "%s=%s; ", FILES[i][0], quoted);
  }
  g_autofree char *temporary = g_shell_quote(layout->temporary);
  user_run(user,
           "%s TMPDIR=$TMPDIR/%s; OUT=$MAIN.out; mkdir \"$TMPDIR\" && cureduce \"$MAIN\" %s -I "
           "\"${FAR%%/*}\" "
           "-j1 -o \"$OUT\" >log 2>&1; cat log; rmdir \"$TMPDIR\"; cat \"$OUT\"/%s >result",
           line->str, temporary, options, file);
  user_expect(user, 0, said);
  return user_read(user, "result");
}

static void expect_same(const char *options, const char *said, const char *file, const char *part) {
  g_autofree char *clean = run_in(&CLEAN, options, said, file),
                  *saved = run_in(&SAVED, options, said, file);
  g_assert_nonnull(strstr(clean, part));
  g_assert_cmpstr(saved, ==, clean);
}

/* nvcc has a syntax of its own for paths. */
static void test_built_in(void) {
  expect_same("--suspect 'ptx --nvcc' --max-time 0.001", "h:3: thread 0 of block 0 writes p[",
              "report/kernel.cu", "p[p[1]] = FAR");
}

static void test_script(void) {
  expect_same("--oracle \"$SCRIPT\" --no-guards --anonymize \"$HEADER\"", "Reduced",
              "report/case/*", "[1]]");
}

static void test_lone_carriage_returns(void) {
  g_autoptr(User) user = user_new();
  user_write(user, "k.cu", "// a comment\r__global__ void k() {}\r");
  user_run(user, "cureduce k.cu");
  user_expect(user, 2, "k.cu ends its lines with CR alone");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/input/built-in", test_built_in);
  g_test_add_func("/input/script", test_script);
  g_test_add_func("/input/lone-carriage-returns", test_lone_carriage_returns);
  return g_test_run();
}
