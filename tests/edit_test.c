/* Seeded properties of edits. */
#include "reducer/edit.h"
#include "reducer/measure.h"

enum { WORDS = 12 };

static Case *make_case(const char *text) {
  g_autoptr(GPtrArray) sources = source_array_new();
  g_autoptr(GHashTable) data = g_hash_table_new(NULL, NULL);
  g_ptr_array_add(sources, source_new("k.cu", text, -1));
  return case_new(sources, NULL, data);
}

static Change *change_of(const Case *base, Edit *first, Edit *second) {
  g_autoptr(GPtrArray) edits = g_ptr_array_new();
  g_ptr_array_add(edits, first);
  if (second) g_ptr_array_add(edits, second);
  return change_new(base, edits);
}

/* Word i of the text is bytes 2i to 2i + 1. */
static Edit *random_edit(GRand *random, const char *text) {
  guint first = g_rand_int_range(random, 0, WORDS), last = g_rand_int_range(random, first, WORDS);
  Edit *edit = edit_new();
  edit_add(edit, 0, (Range){2 * first, 2 * last + 1}, g_rand_boolean(random) ? text : NULL);
  return edit;
}

/* An edit that is moved over a change does what it would have done as part of that change. It
 * cannot be moved exactly when the other covers or tears it. */
static void test_moving_equals_merging(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(Case) base = make_case("a b c d e f g h i j k l");
  for (int round = 0; round < 5000; round++) {
    g_autoptr(Edit) first = random_edit(random, "x y"), second = random_edit(random, "z"),
                    moved = edit_copy(second);
    Range a = edit_at(first, 0)->range, b = edit_at(second, 0)->range;
    gboolean apart = a.end <= b.start || b.end <= a.start;
    g_autoptr(Change) change = change_of(base, first, NULL);
    gboolean movable = change_move_edit(change, moved);
    g_assert_cmpint(movable, ==, apart || (range_contains(b, a) && !range_contains(a, b)));
    if (!movable) continue;
    g_autoptr(Case) middle = change_apply(change, base);
    g_autoptr(Change) then = change_of(middle, moved, NULL),
                      merged = change_of(base, second, first);
    g_autoptr(Case) stepwise = change_apply(then, middle), at_once = change_apply(merged, base);
    g_assert_cmpuint(measure_case(stepwise).identity, ==, measure_case(at_once).identity);
  }
}

static void test_tokens_stay_apart(void) {
  g_autoptr(Case) base = make_case("a-(-b)+sizeof(c)");
  g_autoptr(Edit) edit = edit_new();
  const guint parentheses[] = {2, 5, 13, 15};
  for (guint i = 0; i < G_N_ELEMENTS(parentheses); i++)
    edit_add(edit, 0, (Range){parentheses[i], parentheses[i] + 1}, NULL);
  g_autoptr(Change) change = change_of(base, edit, NULL);
  g_autoptr(Case) changed = change_apply(change, base);
  g_assert_cmpstr(case_text(changed, 0)->text, ==, "a- -b+sizeof c");
}

static void test_counts_tokens(void) {
  g_autoptr(Case) subject =
      make_case("k<<<1'000, 0x1p-3>>>(R\"x(a \" b)x\", '\\'') // c \\\r\n d\n/* e */ a>>=b;");
  g_assert_cmpuint(measure_case(subject).tokens, ==, 15);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/edit/moving-equals-merging", test_moving_equals_merging);
  g_test_add_func("/edit/tokens-stay-apart", test_tokens_stay_apart);
  g_test_add_func("/edit/counts-tokens", test_counts_tokens);
  return g_test_run();
}
