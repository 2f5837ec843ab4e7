/* The small tools of grammar/: reading #include lines, splicing text, and finding main(). */
#include "grammar/device_code.h"
#include "grammar/includes.h"
#include "grammar/main_function.h"
#include "grammar/splice.h"

/* Expects the source's #include lines to be `expected`: each name in its quotes or brackets, or the
 * whole line if it has no name, and then a bar. */
static void expect_includes(Tokens *(*scan)(Source *), const char *text, const char *expected) {
  g_autoptr(Source) source = source_new("k.cu", text, -1);
  g_autoptr(Tokens) tokens = scan(source);
  g_autoptr(GString) found = g_string_new(NULL);
  for (Include include = {0}; include_next(tokens, &include);) {
    g_autofree char *name = include_name(tokens, &include);
    g_autofree char *line = source_slice(source, include.range);
    if (name)
      g_string_append_printf(found, include.form == INCLUDE_QUOTED ? "\"%s\"|" : "<%s>|", name);
    else
      g_string_append_printf(found, "%s|", line);
  }
  g_assert_cmpstr(found->str, ==, expected);
}

static void test_includes(void) {
  expect_includes(tokens_new, "#include <a/b.h> // c\nint x;\n  # include /* d */ \"e f.h\"\r\n",
                  "<a/b.h>|\"e f.h\"|");
  expect_includes(tokens_new, "#include \\\n<a>\n#if 0\n#include \"b\" c\n#endif", "<a>|\"b\"|");
  expect_includes(tokens_new, "#include NAME\n#include \"\"\n#include <a\n>\n#include",
                  "#include NAME|#include \"\"|#include <a|#include|");
  expect_includes(tokens_new, "// #include <a>\n#define S(include) #include\n#\ninclude <b>\n#",
                  "");
}

static void test_leading_includes(void) {
  expect_includes(tokens_new_leading_directives,
                  "/* a */\n#include <b>\n#define C 1\n#include \"d\"\nint e;\n#include <f>\n",
                  "<b>|\"d\"|");
  expect_includes(tokens_new_leading_directives, "", "");
}

static void test_splice(void) {
  g_autoptr(Source) source = source_new("k.cu", "a + b\0c", 7);
  g_auto(Splicer) splicer = splicer_start(source);
  splicer_insert(&splicer, 0, "(");
  g_string_append_c(splicer_replace(&splicer, (Range){0, 1}, "x"), ')');
  splicer_replace(&splicer, (Range){3, 4}, NULL);
  g_autoptr(Source) result = splicer_finish(&splicer);
  g_assert_cmpstr(result->name, ==, "k.cu");
  g_assert_cmpmem(result->text, result->length, "(x) +b\0c", 8);

  g_auto(Splicer) unfinished = splicer_start(source);
  g_assert_cmpstr(splicer_insert(&unfinished, 1, "!")->str, ==, "a!");
}

static void test_main_function(void) {
  static const struct {
    const char *name, *text;
    gboolean has_main;
  } CASES[] = {
      {"a.cu", "int main() {}", TRUE},
      {"a.c", "main() {}", TRUE},
      {"a.cpp", "void f() {}\nauto main() -> int {}", TRUE},
      {"a.c", "#if A\nvoid f(int) {\n#else\nvoid f() {\n#endif\n}\nint main() {}", TRUE},
      {"a.cpp", "struct S { void main(); };\nvoid S::main() { s.main(); }", FALSE},
      {"a.c", "/* int main() */ int main; char *s = \"int main()\";", FALSE},
      {"a.py", "def main():\n    pass\n", FALSE},
  };
  for (guint i = 0; i < G_N_ELEMENTS(CASES); i++) {
    g_autoptr(Source) source = source_new(CASES[i].name, CASES[i].text, -1);
    g_autoptr(Tokens) tokens = tokens_new(source);
    if (has_main_function(tokens) != CASES[i].has_main) g_error("wrong for %s", CASES[i].text);
  }
}

static void test_device_code_only(void) {
  g_autoptr(GPtrArray) sources = source_array_new();
  g_ptr_array_add(sources,
                  source_new("a.cu",
                             "#include <cmath>\n"
                             "#include <vector>\n"
                             "#define BOTH __host__ __device__\n"
                             "const int n = 4; int calls; void fill(int *);\n"
                             "struct Log { std::vector<int> lines; };\n"
                             "struct P { int x; void print() {} };\n"
                             "BOTH int twice(int a) { return 2 * a; }\n"
                             "template <class T> T *upload(T *p) {\n"
                             "#ifdef A\n  calls++;\n#endif\n}\n"
                             "extern \"C\" int run() { return 0; }\n"
                             "extern \"C\" __global__ void k(P *p) {}\n"
                             "#include <cfloat>\nusing namespace std;\nconst string title;\n"
                             "struct Matrix { vector<float> cells; };",
                             -1));
  g_autoptr(GPtrArray) device = device_code_only(sources);
  g_assert_cmpstr(((const Source *)device->pdata[0])->text, ==,
                  "#include <cmath>\n\n#define BOTH __host__ __device__\nconst int n = 4;  \n\n"
                  "struct P { int x;  };\nBOTH int twice(int a) { return 2 * a; }\n"
                  "\n#ifdef A\n  \n#endif\n\n\nextern \"C\" __global__ void k(P *p) {}\n"
                  "#include <cfloat>\n\n\n");
  g_assert_true(sources_have_kernel(device));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/grammar/includes", test_includes);
  g_test_add_func("/grammar/leading-includes", test_leading_includes);
  g_test_add_func("/grammar/splice", test_splice);
  g_test_add_func("/grammar/main-function", test_main_function);
  g_test_add_func("/grammar/device-code-only", test_device_code_only);
  return g_test_run();
}
