#include "reducer/edit/edit.h"

#include "grammar/splice.h"
#include "grammar/tokens.h"

static void replacement_clear(gpointer data) {
  g_clear_pointer(&((Replacement *)data)->text, g_ref_string_release);
}

static GArray *replacement_array_new(guint reserved) {
  GArray *array = g_array_sized_new(FALSE, FALSE, sizeof(Replacement), reserved);
  g_array_set_clear_func(array, replacement_clear);
  return array;
}

static void append_shared(GArray *array, Replacement replacement) {
  if (replacement.text) g_ref_string_acquire(replacement.text);
  g_array_append_val(array, replacement);
}

Edit *edit_new(void) {
  Edit *self = g_new0(Edit, 1);
  self->replacements = replacement_array_new(1);
  return self;
}

Edit *edit_copy(const Edit *self) {
  Edit *copy = g_memdup2(self, sizeof *self);
  copy->replacements = replacement_array_new(self->replacements->len);
  for (guint i = 0; i < self->replacements->len; i++)
    append_shared(copy->replacements, *edit_at(self, i));
  return copy;
}

void edit_free(Edit *self) {
  g_array_unref(self->replacements);
  g_free(self);
}

void edit_add(Edit *self, guint file, Range range, const char *text) {
  Replacement replacement = {file, range, text && *text ? g_ref_string_new(text) : NULL};
  if (replacement.text || range.start < range.end)
    g_array_append_val(self->replacements, replacement);
}

gboolean edit_covers(const Edit *self, const Edit *inner) {
  for (guint i = 0; i < inner->replacements->len; i++) {
    const Replacement *part = edit_at(inner, i);
    gboolean covered = FALSE;
    for (guint j = 0; j < self->replacements->len && !covered; j++)
      covered = edit_at(self, j)->file == part->file &&
                range_contains(edit_at(self, j)->range, part->range);
    if (!covered) return FALSE;
  }
  return TRUE;
}

struct Change {
  GArray *replacements; /* disjoint and in order */
  GArray *growth;       /* of gint64: the bytes that each adds, with those before it in its file */
};

/* Insertions come before what starts at their place, and outer ranges before inner ones. The sort
 * is stable, so insertions at one place keep the order of their edits. */
static int compare_replacements(gconstpointer one, gconstpointer other) {
  const Replacement *a = one, *b = other;
  if (a->file != b->file) return a->file < b->file ? -1 : 1;
  if (a->range.start != b->range.start) return a->range.start < b->range.start ? -1 : 1;
  gboolean a_inserts = a->range.start == a->range.end, b_inserts = b->range.start == b->range.end;
  if (a_inserts != b_inserts) return a_inserts ? -1 : 1;
  return (a->range.end < b->range.end) - (a->range.end > b->range.end);
}

static Replacement *replacement_at(const Change *self, guint index) {
  return &g_array_index(self->replacements, Replacement, index);
}

/* Gives each replacement the spaces that keep it apart from what comes before and after it. */
static void add_spaces(Change *self, const Case *base) {
  char last = ' ';
  for (guint i = 0; i < self->replacements->len; i++) {
    Replacement *current = replacement_at(self, i);
    const Replacement *previous = i ? current - 1 : NULL;
    const Replacement *next = i + 1 < self->replacements->len ? current + 1 : NULL;
    const char *source = case_text(base, current->file)->text;
    if (!previous || previous->file != current->file || previous->range.end < current->range.start)
      last = current->range.start ? source[current->range.start - 1] : ' ';

    const char *text = current->text ? current->text : "";
    gboolean before = tokens_would_join(last, *text);
    if (*text) last = text[strlen(text) - 1];
    gboolean abuts = next && next->file == current->file && next->range.start == current->range.end;
    gboolean after = !abuts && tokens_would_join(last, source[current->range.end]);
    if (!before && !after) continue;
    g_autofree char *spaced = g_strconcat(before ? " " : "", text, after ? " " : "", NULL);
    replacement_clear(current);
    current->text = g_ref_string_new(spaced);
  }
}

Change *change_new(const Case *base, const GPtrArray *edits) {
  g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Replacement));
  for (guint i = 0; i < edits->len; i++) {
    const GArray *replacements = ((const Edit *)edits->pdata[i])->replacements;
    g_array_append_vals(all, replacements->data, replacements->len);
  }
  g_array_sort(all, compare_replacements);

  Change *self = g_new(Change, 1);
  self->replacements = replacement_array_new(all->len);
  const Replacement *kept = NULL;
  for (guint i = 0; i < all->len; i++) {
    const Replacement *next = &g_array_index(all, Replacement, i);
    if (kept && kept->file == next->file && next->range.start < kept->range.end) continue;
    append_shared(self->replacements, *(kept = next));
  }
  add_spaces(self, base);

  self->growth = g_array_sized_new(FALSE, FALSE, sizeof(gint64), self->replacements->len);
  gint64 growth = 0;
  for (guint i = 0; i < self->replacements->len; i++) {
    const Replacement *current = replacement_at(self, i);
    if (i && current[-1].file != current->file) growth = 0;
    growth += (gint64)(current->text ? strlen(current->text) : 0) -
              (current->range.end - current->range.start);
    g_array_append_val(self->growth, growth);
  }
  return self;
}

void change_free(Change *self) {
  g_array_unref(self->replacements);
  g_array_unref(self->growth);
  g_free(self);
}

Case *change_apply(const Change *self, const Case *base) {
  g_autoptr(GPtrArray) texts = source_array_new();
  guint next = 0, count = self->replacements->len;
  for (guint file = 0; file < case_text_count(base); file++) {
    Source *source = case_text(base, file);
    if (next == count || replacement_at(self, next)->file != file) {
      g_ptr_array_add(texts, source_ref(source));
      continue;
    }
    Splicer splicer = splicer_start(source);
    for (; next < count && replacement_at(self, next)->file == file; next++)
      splicer_replace(&splicer, replacement_at(self, next)->range,
                      replacement_at(self, next)->text);
    g_ptr_array_add(texts, splicer_finish(&splicer));
  }
  return case_with_texts(base, texts);
}

/* How many replacements are in earlier files, or in this one and end at or before `offset`. */
static guint count_before(const Change *self, guint file, guint offset) {
  guint low = 0, high = self->replacements->len;
  while (low < high) {
    guint middle = (low + high) / 2;
    const Replacement *replacement = replacement_at(self, middle);
    if (replacement->file < file || (replacement->file == file && replacement->range.end <= offset))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static gint64 growth_before(const Change *self, guint file, guint count) {
  return count && replacement_at(self, count - 1)->file == file
             ? g_array_index(self->growth, gint64, count - 1)
             : 0;
}

typedef enum { RANGE_MOVED, RANGE_REPLACED, RANGE_PARTLY_REPLACED } RangeMove;

static RangeMove move_range(const Change *self, guint file, Range *range) {
  guint first = count_before(self, file, range->start), last = count_before(self, file, range->end);
  for (int side = 0; side < 2; side++) {
    guint index = side ? last : first, offset = side ? range->end : range->start;
    if (index == self->replacements->len || replacement_at(self, index)->file != file) continue;
    Range other = replacement_at(self, index)->range;
    if (other.start < range->end && range_contains(other, *range)) return RANGE_REPLACED;
    if (other.start < offset) return RANGE_PARTLY_REPLACED;
  }
  /* What is inserted right after a range stays outside it. */
  while (last > first && replacement_at(self, last - 1)->range.start == range->end) last--;
  range->start += growth_before(self, file, first);
  range->end += growth_before(self, file, last);
  return RANGE_MOVED;
}

gboolean change_move_range(const Change *self, guint file, Range *range) {
  return move_range(self, file, range) == RANGE_MOVED;
}

gboolean change_move_edit(const Change *self, Edit *edit) {
  for (guint i = edit->replacements->len; i-- > 0;) {
    Replacement *replacement = &g_array_index(edit->replacements, Replacement, i);
    RangeMove move = move_range(self, replacement->file, &replacement->range);
    if (move == RANGE_PARTLY_REPLACED || (move == RANGE_REPLACED && i == 0)) return FALSE;
    if (move == RANGE_REPLACED) g_array_remove_index_fast(edit->replacements, i);
  }
  return TRUE;
}

Case *edit_apply(const Edit *self, const Case *base) {
  g_autoptr(GPtrArray) edits = g_ptr_array_new();
  g_ptr_array_add(edits, (Edit *)self);
  g_autoptr(Change) change = change_new(base, edits);
  return change_apply(change, base);
}
