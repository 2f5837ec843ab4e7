/* The limits on size and nesting: code just within them is reduced, and code past them refused. */
#include "tests/support/user.h"

#define REDUCE "cureduce k.cu --no-report -j1 --oracle check.sh"
#define HEAD "int f(int x) {\n"
#define TAIL ";\n}\nint needed;\n"
#define KERNEL "\nstruct L { L *next; };\n__global__ void k(L *p) { p[1].next = p; }\n"

/* The text is `head`, `opening` so many times with its number in place of each %u, `core`,
 * `closing` as many times, and `tail`. */
static const struct {
  const char *name, *head, *opening;
  gsize count;
  const char *core, *closing, *tail, *command;
  int status;
  const char *said;
} CASES[] = {
    {"brackets", HEAD "x = ", "(x + ", 999, "x", ")", TAIL, REDUCE, 0, "to 3 tokens"},
    {"too-many-brackets", HEAD, "{", 1000, "x++;", "}", TAIL, REDUCE, 2,
     "k.cu:3: brackets nest more than 1000 deep"},
    {"unclosed-brackets", HEAD, "(", 1000000, "", "", TAIL, REDUCE, 2, "k.cu:2: brackets nest"},
    {"brackets-of-branches", "", "#if A\nvoid f%u(int) {\n#else\nvoid f%u() {\n#endif\n}\n", 1100,
     "", "", "int needed;", "cureduce check k.cu --oracle check.sh", 0, "accepts the input"},
    {"casts", HEAD "x = ", "(int)", 19990, "x", "", TAIL, REDUCE, 0, "to 3 tokens"},
    {"too-long-chain", HEAD "x = x", " + x", 20000, "", "", TAIL, REDUCE, 2,
     "k.cu:2: operators or statements nest more than 20000 deep"},
    {"too-long-ladder", HEAD, "if (x == %u) x++; else ", 10000, "", "", TAIL, REDUCE, 2,
     "k.cu:2: operators or statements nest"},
    {"ladder", HEAD, "if (x == %u) return 1; else ", 1300, "if (x) { int needed; return 0; } else ",
     "if (x) return 2; else ", "return 3; }", REDUCE " --max-time 600", 0, "Reduced from"},
    {"text-has-no-limit", "", "(", 30000, "\nint needed;", "", "",
     "cp k.cu k.txt; cureduce check k.txt --oracle check.sh", 0, "accepts the input"},
    {"too-large", "", "", 0, "", "", "", "truncate -s 65M k.cu; " REDUCE, 2, "larger than 64 MiB"},
    {"too-many-files", "", "", 0, "", "", "",
     "mkdir h; cd h; seq -f %g.h 10000 | xargs touch; cd ..; " REDUCE " h", 2, "or 10000 files"},
    {"include-cycle", "// cureduce: k<<<1, 1>>>(zeros(1))\n#include \"a.h\"", "", 0, "", "", KERNEL,
     "yes '#include \"a.h\"' | head -n 2 >a.h; cureduce check k.cu --suspect ptx", 2,
     "need #pragma once"},
    {"launch-nesting", "// cureduce: k<<<1, 1>>>(", "{", 200, "", "}", ")" KERNEL, "cureduce k.cu",
     2, "more than 200 levels of nesting"},
    {"launch-expression", "// cureduce: k<<<1, ", "~", 10001, "1", "", ">>>(zeros(1))" KERNEL,
     "cureduce k.cu", 2, "more than 10000 tokens"},
    {"launch-definitions", "// cureduce: ", "a%u = {}; ", 20001, "", "", "k<<<1, 1>>>(a0)" KERNEL,
     "cureduce k.cu", 2, "more than 20000 definitions"},
    {"launch-data", "// cureduce: k<<<1, 1>>>({", "", 0, "", "",
     "})\nstruct B { char bytes[1LL << 40]; };\n__global__ void k(B *p) {}", "cureduce check k.cu",
     2, "is for more than 4 GiB"},
};

static void append_times(GString *text, const char *part, guint count) {
  for (guint i = 0; i < count; i++) {
    g_autoptr(GString) copy = g_string_new(part);
    g_autofree char *number = g_strdup_printf("%u", i);
    g_string_replace(copy, "%u", number, 0);
    g_string_append(text, copy->str);
  }
}

static void test_case(gconstpointer data) {
  guint index = GPOINTER_TO_UINT(data);
  g_autoptr(GString) text = g_string_new(CASES[index].head);
  append_times(text, CASES[index].opening, CASES[index].count);
  g_string_append(text, CASES[index].core);
  append_times(text, CASES[index].closing, CASES[index].count);
  g_string_append(text, CASES[index].tail);
  g_autoptr(User) user = user_new();
  user_write(user, "k.cu", text->str);
  user_write(user, "check.sh", "grep -q 'int needed' \"$1\"");
  user_run(user, "%s", CASES[index].command);
  user_expect(user, CASES[index].status, CASES[index].said);
}

/* Each header includes all those before it. The report of an unfinished run must have each header's
 * text only once. */
static void test_web_of_headers(void) {
  enum { HEADERS = 12 };
  g_autoptr(User) user = user_new();
  g_autoptr(GString) includes = g_string_new(NULL);
  for (guint i = 0; i < HEADERS; i++) {
    g_autofree char *name = g_strdup_printf("%u.h", i);
    g_autofree char *text =
        g_strdup_printf("#ifndef H%u\n#define H%u\n%s#if 1\nstruct S%u;\n#else\n#endif\n#endif\n",
                        i, i, includes->str, i);
    user_write(user, name, text);
    g_string_append_printf(includes, "#include \"%s\"\n", name);
  }
  user_write(user, "k.cu",
             g_string_append(includes, "// cureduce: k<<<1, 1>>>(zeros(1))" KERNEL)->str);
  user_run(user, "cureduce k.cu --suspect ptx --max-time 0.001 && echo $(grep -c 'struct S0' "
                 "k.reduced/report/kernel.cu) copy");
  user_expect(user, 0, "\n1 copy");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS(CASES); i++) {
    g_autofree char *path = g_strconcat("/nesting/", CASES[i].name, NULL);
    g_test_add_data_func(path, GUINT_TO_POINTER(i), test_case);
  }
  g_test_add_func("/nesting/web-of-headers", test_web_of_headers);
  return g_test_run();
}
