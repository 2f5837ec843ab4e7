/* Properties of edits, changes and origins, on random edits from fixed seeds. */
#include "reducer/edit/keep.h"
#include "reducer/edit/measure.h"
#include "reducer/edit/origins.h"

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

/* An edit that is rebased over a change does what it would have done as part of that change. It
 * cannot be rebased exactly when the change covers it, or overlaps it in part. */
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

/* A case of two sources and a launch, in which each word is unique, and takes a line of four bytes.
 */
enum { TEXTS = 3, PITCH = 4, ROUNDS = 2000 };

static Case *make_texts(void) {
  g_autoptr(GPtrArray) sources = source_array_new();
  for (guint file = 0; file < TEXTS; file++) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < WORDS; i++) g_string_append_printf(text, "%c%02u\n", 'a' + file, i);
    g_ptr_array_add(sources, source_new("k.cu", text->str, text->len));
  }
  g_autoptr(Source) launch = g_ptr_array_steal_index(sources, TEXTS - 1);
  g_autoptr(GHashTable) data = g_hash_table_new(NULL, NULL);
  return case_new(sources, launch, data);
}

/* A few edits, among which replacements that do not overlap are shared at random. `expected`
 * receives the texts that they all make, and `gone` a bit for each word that they replace. */
static GPtrArray *random_disjoint_edits(GRand *random, GPtrArray *expected, guint gone[TEXTS]) {
  GPtrArray *edits = g_ptr_array_new_with_free_func((GDestroyNotify)edit_free);
  for (int i = g_rand_int_range(random, 1, 6); i > 0; i--) g_ptr_array_add(edits, edit_new());
  for (guint file = 0; file < TEXTS; file++) {
    g_autoptr(GString) text = g_string_new(NULL);
    gone[file] = 0;
    for (guint word = 0; word < WORDS;) {
      guint length = g_rand_int_range(random, 0, MIN(4, WORDS - word + 1));
      if (g_rand_boolean(random)) {
        const char *new = g_rand_boolean(random) ? "new words" : NULL;
        Range range = {PITCH * word, PITCH * (word + length) - (length > 0)};
        edit_add(edits->pdata[g_rand_int_range(random, 0, edits->len)], file, range, new);
        g_string_append_printf(text, "%s ", new ? new : "");
        gone[file] |= ((1U << length) - 1) << word;
        word += length;
        if (length) continue;
      }
      g_string_append_printf(text, "%c%02u ", 'a' + file, word++);
    }
    g_ptr_array_add(expected, source_new("k.cu", text->str, text->len));
  }
  return edits;
}

static void assert_same_tokens(const Case *one, const Case *other) {
  if (measure_case(one).identity == measure_case(other).identity) return;
  for (guint file = 0; file < case_text_count(one); file++)
    g_assert_cmpstr(case_text(one, file)->text, ==, case_text(other, file)->text);
}

/* Edits all take effect, whether they are merged, or applied one after another with the rest
 * rebased over each. */
static void test_any_order(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(2);
  g_autoptr(Case) base = make_texts();
  for (int round = 0; round < ROUNDS; round++) {
    g_autoptr(GPtrArray) texts = source_array_new();
    g_autoptr(GPtrArray) edits = random_disjoint_edits(random, texts, (guint[TEXTS]){0});
    g_autoptr(Change) merged = change_new(base, edits);
    g_autoptr(Case) expected = case_with_texts(base, texts), at_once = change_apply(merged, base),
                    stepwise = case_ref(base);
    assert_same_tokens(at_once, expected);
    while (edits->len) {
      g_autoptr(Edit) edit =
          g_ptr_array_steal_index(edits, g_rand_int_range(random, 0, edits->len));
      g_autoptr(Case) before = stepwise;
      g_autoptr(Change) change = change_of(before, edit, NULL);
      stepwise = change_apply(change, before);
      for (guint i = 0; i < edits->len; i++)
        g_assert_true(change_move_edit(change, edits->pdata[i]));
    }
    assert_same_tokens(stepwise, expected);
  }
}

/* A word that is not replaced is found again, and knows the line that it came from. */
static void test_survivors_are_followed(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(3);
  g_autoptr(Case) base = make_texts();
  g_autoptr(GBytes) first = origins_new(base);
  for (int round = 0; round < ROUNDS; round++) {
    guint gone[TEXTS];
    g_autoptr(GPtrArray) texts = source_array_new(),
                         edits = random_disjoint_edits(random, texts, gone);
    g_autoptr(Change) change = change_new(base, edits);
    g_autoptr(Case) changed = change_apply(change, base);
    g_autoptr(GBytes) origins = origins_follow(first, base, change, changed);
    g_autoptr(GArray) line_origins = origins_by_line(origins, changed);
    guint next = 0;
    for (guint i = 0; i < TEXTS * WORDS; i++) {
      guint file = i / WORDS, word = i % WORDS;
      Range old = {PITCH * word, PITCH * word + PITCH - 1}, new = old;
      g_assert_cmpint(change_move_range(change, file, &new), ==, !(gone[file] >> word & 1));
      if (gone[file] >> word & 1) continue;
      g_assert_cmpmem(case_text(changed, file)->text + new.start, new.end - new.start,
                      case_text(base, file)->text + old.start, old.end - old.start);
      if (file == TEXTS - 1) continue;
      g_assert_cmpuint(next, <, line_origins->len);
      LineOrigin wanted = {
          file, source_line(case_text(changed, file), new.start), {file, word + 1}};
      g_assert_cmpmem(&g_array_index(line_origins, LineOrigin, next), sizeof wanted, &wanted,
                      sizeof wanted);
      next++;
    }
    g_assert_cmpuint(next, ==, line_origins->len);
  }
}

/* Whatever is deleted from code without spaces, what is left is the other tokens. */
static void test_no_tokens_join(void) {
  static const char *const TOKENS[] = {"a", "int", "7", "+", "-", "*", "/", "<",  ">",
                                       "=", "&",   "|", "!", ":", "(", ")", "++", "<<"};
  g_autoptr(GRand) random = g_rand_new_with_seed(4);
  for (int round = 0; round < ROUNDS; round++) {
    g_autoptr(GString) text = g_string_new(NULL), left = g_string_new(NULL);
    g_autoptr(Edit) edit = edit_new();
    for (guint i = 0; i < WORDS; i++) {
      const char *token = TOKENS[g_rand_int_range(random, 0, G_N_ELEMENTS(TOKENS))];
      if (text->len && tokens_would_join(text->str[text->len - 1], *token))
        g_string_append_c(text, ' ');
      if (g_rand_boolean(random))
        edit_add(edit, 0, (Range){text->len, text->len + strlen(token)}, NULL);
      else
        g_string_append_printf(left, "%s ", token);
      g_string_append(text, token);
    }
    g_autoptr(Case) base = make_case(text->str), expected = make_case(left->str);
    g_autoptr(Change) change = change_of(base, edit, NULL);
    g_autoptr(Case) changed = change_apply(change, base);
    assert_same_tokens(changed, expected);
  }
}

/* Edits of any bytes at all, once they are filtered, leave each region a region, as it was. */
static void test_regions_survive(void) {
  static const char *const TEXTS_TO_ADD[] = {NULL, NULL, "x", "\n", "\n# cureduce: keep\n"};
  g_autoptr(GRand) random = g_rand_new_with_seed(5);
  g_autoptr(Case) base = make_case(
      "C cureduce: keep\n a\nC cureduce: end\r\nsome words to be edited /* cureduce: keep */ b /* "
      "cureduce: end */ and some more of them\n\n  ! cureduce: keep\n c\n! cureduce: end");
  g_autoptr(GArray) before = keep_regions(case_text(base, 0));
  g_assert_cmpuint(before->len, ==, 3);
  guint length = case_text(base, 0)->length, changes = 0;
  for (int round = 0; round < ROUNDS; round++) {
    g_autoptr(GPtrArray) edits = g_ptr_array_new_with_free_func((GDestroyNotify)edit_free);
    for (guint i = 0; i < 8; i++) {
      if (i % 2 == 0) g_ptr_array_add(edits, edit_new());
      guint start = g_rand_int_range(random, 0, length + 1),
            end = start + g_rand_int_range(random, 0, 6);
      edit_add(edits->pdata[i / 2], 0, (Range){start, MIN(end, length)},
               TEXTS_TO_ADD[g_rand_int_range(random, 0, G_N_ELEMENTS(TEXTS_TO_ADD))]);
    }
    keep_filter(base, edits);
    g_autoptr(Change) change = change_new(base, edits);
    g_autoptr(Case) changed = change_apply(change, base);
    changes += case_text(changed, 0) != case_text(base, 0);
    g_autoptr(GArray) after = keep_regions(case_text(changed, 0));
    g_assert_cmpuint(after->len, ==, before->len);
    for (guint i = 0; i < after->len; i++) {
      g_autofree char *was = source_slice(case_text(base, 0), g_array_index(before, Range, i));
      g_autofree char *is = source_slice(case_text(changed, 0), g_array_index(after, Range, i));
      g_assert_true(g_str_has_suffix(is, was));
    }
  }
  g_assert_cmpuint(changes, >, ROUNDS / 4);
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
  g_autoptr(Case) test_case =
      make_case("k<<<1'000, 0x1p-3>>>(R\"x(a \" b)x\", '\\'') // c \\\r\n d\n/* e */ a>>=b;");
  g_assert_cmpuint(measure_case(test_case).tokens, ==, 15);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/edit/moving-equals-merging", test_moving_equals_merging);
  g_test_add_func("/edit/any-order", test_any_order);
  g_test_add_func("/edit/survivors-are-followed", test_survivors_are_followed);
  g_test_add_func("/edit/no-tokens-join", test_no_tokens_join);
  g_test_add_func("/edit/regions-survive", test_regions_survive);
  g_test_add_func("/edit/tokens-stay-apart", test_tokens_stay_apart);
  g_test_add_func("/edit/counts-tokens", test_counts_tokens);
  return g_test_run();
}
