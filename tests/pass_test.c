/* Runs the cases in passes.txt. */
#include "grammar/notes.h"
#include "oracle/builtin/builtin.h"
#include "oracle/precheck/clang_precheck.h"
#include "oracle/script/script.h"
#include "reducer/edit/format.h"
#include "reducer/passes/table.h"
#include "tests/support/fixture.h"

static Case *read_case(const char *name, const char *text) {
  g_autoptr(Source) source = source_new(name, text, -1);
  g_autoptr(Notes) notes = notes_read(source);
  g_autoptr(GPtrArray) sources = source_array_new();
  g_autoptr(GHashTable) data = g_hash_table_new(g_str_hash, g_str_equal);
  g_ptr_array_add(sources, source_ref(notes->rest));
  return case_new(sources, notes->launch, data);
}

/* An edit may add no error to those that libclang finds in the case before it. */
static void check_compiles(const Oracle *oracle, const char *name, const Case *before,
                           const Case *changed) {
  g_autoptr(UnitHandle) input = unit_handle_new(oracle->parser, before->sources, (UnitOptions){0});
  g_autoptr(UnitHandle) candidate =
      unit_handle_new(oracle->parser, changed->sources, (UnitOptions){0});
  g_autoptr(ClangPrecheck) precheck = clang_precheck_new(input, NULL);
  gboolean rejected = TRUE;
  g_assert_true(precheck && clang_precheck_run(precheck, candidate, FALSE, &rejected, NULL));
  if (!rejected) return;
  g_autofree char *error = unit_handle_first_error(candidate);
  g_test_message("%s makes\n%s\nwhich does not compile: %s", name, case_text(changed, 0)->text,
                 error ? error : "an error in a header");
  g_test_fail();
}

/* One edit of the pass `name` must make `after` of `before`, and must compile. */
static void check_pass(Oracle *oracle, const char *name, Case *before, const Case *after) {
  g_autoptr(Judgement) judgement = before->launch || oracle->traces_host
                                       ? oracle->examine(oracle, before, NULL, NULL)
                                       : judgement_new(VERDICT_INTERESTING);
  InterestingCase base = {before, judgement, measure_case(before)};
  g_autoptr(GString) tried = g_string_new(NULL);
  for (gboolean traced = FALSE; traced <= TRUE; traced++) {
    g_autoptr(GPtrArray) proposals = passes_propose(&base, oracle, traced, TRUE, 0, NULL);
    for (guint pass = 0; pass < proposals->len; pass++) {
      const GPtrArray *edits = g_str_equal(passes_name(pass), name) ? proposals->pdata[pass] : NULL;
      for (guint i = 0; edits && i < edits->len; i++) {
        g_autoptr(GPtrArray) one = g_ptr_array_new();
        g_ptr_array_add(one, edits->pdata[i]);
        g_autoptr(Change) change = change_new(before, one);
        g_autoptr(Case) changed = change_apply(change, before);
        if (measure_case(changed).identity == measure_case(after).identity) {
          check_compiles(oracle, name, before, changed);
          return;
        }
        g_string_append_printf(tried, "%s\n", case_text(changed, 0)->text);
      }
    }
  }
  g_test_message("%s does not make\n%s\nbut only\n%s", name, case_text(after, 0)->text, tried->str);
  g_test_fail();
}

static void test_passes(void) {
  OracleSettings settings = {CUREDUCE_PROGRAM, (const char *[]){NULL}, .suspect = "ptx",
                             .timeout = 100, .tolerance = {-1, 0}};
  g_autoptr(Toolchain) toolchain = toolchain_new(&settings, FALSE, NULL);
  g_autoptr(Oracle) oracle = builtin_oracle_new(toolchain);
  g_autofree char *text = NULL;
  g_assert_true(g_file_get_contents(CUREDUCE_ROOT "/tests/passes.txt", &text, NULL, NULL));
  g_auto(GStrv) cases = g_strsplit(text, "\n== ", -1);
  g_assert_cmpuint(g_strv_length(cases), >, 1);
  for (char **next = cases + 1; *next; next++) {
    g_auto(GStrv) head = g_strsplit(*next, "\n", 2), sides = g_strsplit(head[1], "->\n", 2);
    g_auto(GStrv) words = g_strsplit(head[0], " ", 3);
    const char *file = words[1] ? words[1] : "k.cu";
    g_autoptr(Case) before = read_case(file, sides[0]), after = read_case(file, sides[1]);
    Script script = {.command = words[1] ? words[2] : NULL, .guards = TRUE, .folder = "."};
    g_autoptr(Oracle) scripted =
        script.command ? script_oracle_new(&script, &settings, before, NULL) : NULL;
    g_autoptr(Case) formatted = g_str_equal(head[0], "format") ? format_case(before) : NULL;
    if (formatted)
      g_assert_cmpstr(case_text(formatted, 0)->text, ==, sides[1]);
    else
      check_pass(scripted ? scripted : oracle, words[0], before, after);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/pass/cases", test_passes);
  return g_test_run();
}
