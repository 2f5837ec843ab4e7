/* What users see of bad input, of scripts that misbehave, and of the result folder. */
#include "tests/support/user.h"

#define KERNEL                                                                                     \
  "__global__ void flux(const double *in, double *out, int n) { out[0] = in[0] + n; }\n"
#define FITS "--launch 'flux<<<1, 1>>>({1}, out(1), 2)'"
#define TWO_LINES "int keep;\nint drop;\n"
#define REDUCE "cureduce k.cu --no-report --oracle check.sh"

static const struct {
  const char *name, *code, *script, *command;
  int status;
  const char *said;
} CASES[] = {
    {"no-file", "", NULL, "cureduce", 2, "no file to reduce"},
    {"missing-file", "", NULL, "cureduce other.cu", 2, "other.cu: No such file"},
    {"unknown-option", "", NULL, "cureduce k.cu --frobnicate", 2, "--frobnicate"},
    {"bad-side", KERNEL, NULL, "cureduce k.cu --suspect tpu", 2, "'tpu' is not a side"},
    {"bad-time", KERNEL, NULL, "cureduce k.cu --max-time soon", 2, "write a time"},
    {"bad-flag", KERNEL, NULL, "cureduce k.cu --suspect 'ptx --frobnicate' " FITS, 2, "frobnicate"},
    {"missing-toolkit", KERNEL, NULL, "cureduce k.cu --suspect 'ptx --toolkit=.'", 2,
     "is no CUDA toolkit"},
    {"utf-16", "", NULL, "printf '\\377\\376i\\0' >k.cu; cureduce k.cu", 2, "save it as UTF-8"},
    {"does-not-compile", "\n__global__ void flux(double *, double *, int) { oops; }", NULL,
     "cureduce k.cu " FITS, 2, "oops"},
    {"argument-count", "\n\n// cureduce: flux<<<1, 1>>>({1}, out(1))\n" KERNEL, NULL,
     "cureduce k.cu", 2,
     "k.cu:3: the launch passes 2 arguments, but flux takes 3 (const double *, double *, int)"},
    {"missing-data", "// cureduce: flux<<<1, 1>>>(file(\"u.bin\"), out(1), 1)\n" KERNEL, NULL,
     "cureduce k.cu", 2, "u.bin: No such file"},
    {"note-cannot-run-a-script", "// cureduce: --oracle evil.sh\n" KERNEL, NULL, "cureduce k.cu", 2,
     "in its cureduce comment"},
    {"no-kernel", "int x;", NULL, "cureduce k.cu", 2, "no __global__ function"},
    {"several-kernels", KERNEL "__global__ void other() {}", NULL, "cureduce k.cu", 2,
     "several kernels (flux, other)"},
    {"no-failure", KERNEL, NULL,
     "cureduce k.cu " FITS " || { s=$?; test -e k.reduced || exit $s; }", 1,
     "no failure to reduce"},
    {"guess", KERNEL, NULL, "cureduce check k.cu", 1, "tried flux<<<2, 64>>>(random("},
    {"guess-overruns", "__global__ void k(int *p) { p[threadIdx.x << 20] = 1; }", NULL,
     "cureduce k.cu", 2, "the guessed launch does not fit"},
    {"expect-other", KERNEL, NULL, "cureduce check k.cu --expect race " FITS, 1, "agree"},
    {"error-as-json", "", NULL, "cureduce check other.cu --json", 2, "\"verdict\": \"invalid\""},

    {"example-script", "", NULL,
     "cureduce check \"$ROOT\"/examples/diffusion.cu --oracle \"$ROOT\"/examples/check.sh", 0,
     "accepts the input"},
    {"missing-script", TWO_LINES, NULL, REDUCE, 2, "check.sh: there is no such script"},
    {"script-first", TWO_LINES, "true", "cureduce check.sh k.cu", 2, "--oracle check.sh"},
    {"no-run-bit", TWO_LINES, "true", "chmod -x check.sh; " REDUCE, 2, "chmod +x"},
    {"windows-script", TWO_LINES, "#!/bin/sh\r\ntrue\r\n", REDUCE, 2, "Windows line ends"},
    {"no-interpreter", TWO_LINES, "#! /no/bash -e\n", REDUCE, 2, "there is no program /no/bash;"},
    {"damaged-store", TWO_LINES, "true", "mkdir k.reduced; seq 99 >k.reduced/.cureduce.db; " REDUCE,
     2, "is damaged"},
    {"accepts-anything", TWO_LINES, "true", REDUCE, 2, "tests nothing"},
    {"rejection-shows-output", TWO_LINES, "echo no luck; exit 4", REDUCE, 1, "no luck"},
    {"relative-path", TWO_LINES, "grep -f ./pattern k.cu", "echo keep >pattern; " REDUCE, 1,
     "relative path ./pattern"},
    {"conventions", TWO_LINES,
     "#!/bin/sh\n[ \"$(ls -A)\" = k.cu ] && [ \"$1\" -ef k.cu ] && [ -z \"$(ls -A \"$TMPDIR\")\" ] "
     "|| exit 1\n"
     "mkdir junk \"$TMPDIR/junk\"; touch junk/x; chmod 0 junk; grep -q 'int keep' k.cu",
     REDUCE, 0, "to 3 tokens"},
    {"endless-script", TWO_LINES, "grep -q keep k.cu || sleep 1000", REDUCE " --timeout 2", 0,
     "to 3 tokens"},
    {"flood", TWO_LINES, "yes | head -c 20000000; grep -q keep k.cu", REDUCE " 2>&1 | tail -n 3", 0,
     "to 3 tokens"},
    {"needed-comment-stays", "// magic\nint a; // other\n", "grep -q magic k.cu",
     REDUCE " && ! grep other k.reduced/k.cu", 0, "// magic"},
    {"layout-may-matter", "int  keep;", "grep -q 'int  keep' k.cu", REDUCE, 0,
     "depends on the layout"},
    {"no-undefined-behavior", "__device__ int f(int a) { int b = a; return b; }",
     "grep -q 'int b' k.cu && grep -q 'return b' k.cu", REDUCE, 0, "int b = "},
    {"no-guards", "__device__ int f(int a) { int b = a; return b; }",
     "grep -q 'int b' k.cu && grep -q 'return b' k.cu", REDUCE " --no-guards", 0, "int b;"},
    {"run-time-guards",
     "// cureduce: k<<<1, 2>>>(zeros(2))\n__global__ void k(int *p) { p[threadIdx.x] += 7; }",
     "grep -q '] += 7' k.cu", REDUCE, 0, "p[threadIdx.x] += 7"},
    {"detour",
     "constexpr int f(int x) { return x + 1 + 2 + 3 + 4 + 5 + 6 + 7 + 8; }\nint a = f(1), b = "
     "f(2), c = f(3);",
     "sum='1 + 2 + 3 + 4 + 5 + 6 + 7 + 8'; grep -q \"$sum\" k.cu && grep -q 'a = "
     ".*\\(f(\\|'\"$sum\"'\\).*b = .*\\(f(\\|8\\).*c = .*\\(f(\\|8\\)' k.cu",
     "G_MESSAGES_DEBUG=kept " REDUCE " -j1", 0, ": detour"},
    {"other-text", "", "grep -q gamma k.txt",
     "printf 'alpha\\n  beta\\n  gamma delta\\nend\\n' >k.txt; cureduce k.txt --no-report --oracle "
     "check.sh",
     0, "to 1 tokens"},
    {"header-is-inlined", "#include \"a.h\"\nint b = a;\n",
     "cat k.cu a.h | tr -d '\\n' | grep -q 'int a\\|int b'  && grep -q 'b = a' k.cu",
     "echo 'int a; int c;' >a.h; cureduce k.cu a.h --no-report --oracle check.sh", 0,
     "int a;\nint b = a;"},

    {"resumes", TWO_LINES, "grep -q keep k.cu", REDUCE " && " REDUCE, 0, "Resuming from 3 tokens"},
    {"changed-input", TWO_LINES, "grep -q keep k.cu", REDUCE "; echo 'int more;' >>k.cu; " REDUCE,
     2, "another input"},
    {"changed-script", TWO_LINES, "grep -q keep k.cu", REDUCE "; echo >>check.sh; " REDUCE, 2,
     "another input"},
    {"foreign-folder", TWO_LINES, "grep -q keep k.cu", REDUCE " -o .", 2,
     "is not a result of cureduce"},
    {"second-run", TWO_LINES,
     "grep -q drop k.cu && grep -q keep k.cu || { test -s k.cu && sleep 1; false; }",
     REDUCE " & until test -e k.reduced/k.cu; do sleep 0.1; done; " REDUCE "; s=$?; wait; exit $s",
     2, "another cureduce"},
    {"max-time", TWO_LINES,
     "grep -q drop k.cu && grep -q keep k.cu || { test -s k.cu && sleep 100; false; }",
     REDUCE " --max-time 1 --timeout 200 && cat k.reduced/k.cu", 0, "Stopped early"},
    {"terminated", TWO_LINES,
     "grep -q drop k.cu && grep -q keep k.cu || { test -s k.cu && sleep 100; false; }",
     REDUCE " --timeout 200 & until test -e k.reduced/k.cu; do sleep 0.1; done; kill $!; wait $!",
     143, "carry on"},
    {"live-display", TWO_LINES, "sleep 0.2; grep -q keep k.cu",
     "TERM=xterm script -qec '" REDUCE "' /dev/null", 0, "/s | "},
};

static void test_case(gconstpointer data) {
  guint index = GPOINTER_TO_UINT(data);
  g_autoptr(User) user = user_new();
  user_write(user, "k.cu", CASES[index].code);
  if (CASES[index].script) user_write(user, "check.sh", CASES[index].script);
  user_run(user, "%s", CASES[index].command);
  user_expect(user, CASES[index].status, CASES[index].said);
  g_autofree char *after = user_read(user, "k.cu");
  if (!strstr(CASES[index].command, ">k.cu")) g_assert_cmpstr(after, ==, CASES[index].code);
}

/* A byte order mark, CRLF, Latin-1, tabs, no final newline and an awkward path change nothing. */
static void test_files_as_saved(void) {
  g_autoptr(User) user = user_new();
  user_write(user, "k.cu",
             "// cureduce: k<<<1, 2>>>(zeros(2))\n#define N \\\n 7\n__global__ void k(int *p) {\n  "
             "p[1] = 3;\n  p[2] += N;\n}\n");
  user_write(user, "l'\xc3\xa9t\xc3\xa9 \"x\"/k.cu",
             "\xef\xbb\xbf// cureduce: k<<<1, 2>>>(zeros(2))\r\n#define N \\\r\n 7\r\n__global__ "
             "void k(int *p) { // d\xe9j\xe0\r\n\tp[1] = 3;\r\n\tp[2] += N;\r\n}");
  user_run(user, "cureduce k.cu --no-report -j1 -o clean && cureduce l*/k.cu --no-report -j1 -o "
                 "saved && cmp clean/k.cu saved/k.cu");
  user_expect(user, 0, "out-of-bounds");
}

/* The result carries its headers, macros and data. */
static void test_result_stands_alone(void) {
  g_autoptr(User) user = user_new();
  user_write(user, "in/sub/limit.h",
             "#pragma once\n#include \"one.h\"\n__device__ int limit(int x) { return x + ONE; }\n");
  user_write(user, "in/sub/one.h", "#define ONE 1\n");
  user_write(user, "data/u.bin", "0123456789abcdef");
  user_write(user, "in/k.cu",
             "// cureduce: k<<<1, THREADS>>>(file(\"../data/u.bin\"))\n#include \"sub/limit.h\"\n"
             "__global__ void k(int *p) { p[limit(threadIdx.x)] = VALUE; }\n");
  user_run(user, "cureduce in/k.cu -DTHREADS=4 -D VALUE=2 --no-report --max-time 0.001 -o part && "
                 "cureduce in/k.cu -DTHREADS=4 -D VALUE=2 --no-report -o whole && rm -r in data && "
                 "cureduce check part/k.cu --expect out-of-bounds && cureduce check whole/k.cu "
                 "--expect out-of-bounds");
  user_expect(user, 0, "past its end");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS(CASES); i++) {
    g_autofree char *path = g_strconcat("/command/", CASES[i].name, NULL);
    g_test_add_data_func(path, GUINT_TO_POINTER(i), test_case);
  }
  g_test_add_func("/command/files-as-saved", test_files_as_saved);
  g_test_add_func("/command/result-stands-alone", test_result_stands_alone);
  return g_test_run();
}
