#include "reducer/edit/origins.h"

#include "grammar/tokens.h"

/* Fewer tokens than this are alike by chance. */
enum { SHORTEST_COPY = 3 };

typedef struct {
  Range range;
  guint file, line;
  guint spelling; /* a hash */
  gboolean is_code;
} Piece;

/* A Piece for each token of the sources. */
static GArray *pieces_of(const Case *subject) {
  GArray *pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
  for (guint file = 0; file < subject->sources->len; file++) {
    g_autoptr(Tokens) tokens = tokens_new(case_text(subject, file));
    const char *text = tokens->source->text;
    for (guint i = 0, line = 1, at = 0; i < tokens->code->len; i++) {
      Range range = tokens_at(tokens, i)->range;
      for (; at < range.start; at++) line += text[at] == '\n';
      Piece piece = {range, file, line, 0, !strchr("()[]{};,", text[range.start])};
      for (guint j = range.start; j < range.end; j++)
        piece.spelling = 33 * piece.spelling + (guchar)text[j];
      g_array_append_val(pieces, piece);
    }
  }
  return pieces;
}

static const Piece *piece_at(const GArray *pieces, guint index) {
  return &g_array_index(pieces, Piece, index);
}

GBytes *origins_new(const Case *input) {
  g_autoptr(GArray) pieces = pieces_of(input);
  Origin *origins = g_new(Origin, pieces->len);
  for (guint i = 0; i < pieces->len; i++)
    origins[i] = (Origin){piece_at(pieces, i)->file, piece_at(pieces, i)->line};
  return g_bytes_new_take(origins, pieces->len * sizeof(Origin));
}

typedef struct {
  const GArray *old, *new;
  const Origin *from;
  Origin *to;
  guint8 *removed, *moved; /* of each old piece, and of each new one */
  GHashTable *starts;      /* by the key of its first pieces, a GArray of where old code begins */
} Step;

static void move_survivors(const Step *self, const Change *change) {
  for (guint i = 0, j = 0; i < self->old->len; i++) {
    Piece piece = *piece_at(self->old, i);
    if ((self->removed[i] = !change_move_range(change, piece.file, &piece.range))) continue;
    for (; j < self->new->len; j++) {
      const Piece *next = piece_at(self->new, j);
      if (next->file > piece.file ||
          (next->file == piece.file && next->range.start >= piece.range.start))
        break;
    }
    if (j == self->new->len || piece_at(self->new, j)->spelling != piece.spelling) continue;
    self->to[j] = self->from[i];
    self->moved[j] = TRUE;
  }
}

static gpointer key_at(const GArray *pieces, guint first) {
  guint key = 0;
  for (guint i = first; i < first + SHORTEST_COPY; i++)
    key = 1000003 * key + piece_at(pieces, i)->spelling;
  return GUINT_TO_POINTER(key);
}

static const GArray *starts_like(Step *self, guint first) {
  if (!self->starts) {
    self->starts = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i + SHORTEST_COPY <= self->old->len; i++) {
      gpointer key = key_at(self->old, i);
      GArray *starts = g_hash_table_lookup(self->starts, key);
      if (!starts)
        g_hash_table_insert(self->starts, key, starts = g_array_new(FALSE, FALSE, sizeof(guint)));
      g_array_append_val(starts, i);
    }
  }
  return g_hash_table_lookup(self->starts, key_at(self->new, first));
}

/* Looks for the new pieces from `first` on in the old case. The longest match wins, then one that
 * the change removed; a tie settles nothing. Returns how many pieces were given an origin. */
static guint recognize(Step *self, guint first, guint end) {
  const GArray *starts = starts_like(self, first);
  guint best = 0, best_score = 0, ties = 0;
  for (guint i = 0; starts && i < starts->len; i++) {
    guint start = g_array_index(starts, guint, i), length = 0;
    while (first + length < end && start + length < self->old->len &&
           piece_at(self->old, start + length)->spelling ==
               piece_at(self->new, first + length)->spelling)
      length++;
    guint score = 2 * length + self->removed[start];
    ties += score == best_score && self->from[start].line != self->from[best].line;
    if (score <= best_score) continue;
    best = start;
    best_score = score;
    ties = 0;
  }
  guint length = ties || best_score / 2 < SHORTEST_COPY ? 0 : best_score / 2;
  for (guint i = 0; i < length; i++) self->to[first + i] = self->from[best + i];
  return length;
}

GBytes *origins_follow(GBytes *origins, const Case *before, const Change *change,
                       const Case *after) {
  g_autoptr(GArray) old = pieces_of(before), new = pieces_of(after);
  Origin *to = g_new0(Origin, new->len);
  g_autofree guint8 *removed = g_malloc0(old->len), *moved = g_malloc0(new->len + 1);
  Step step = {old, new, g_bytes_get_data(origins, NULL), to, removed, moved, NULL};
  if (g_bytes_get_size(origins) == old->len * sizeof(Origin)) {
    move_survivors(&step, change);
    for (guint first = 0, end = 0; first < new->len;) {
      for (end = MAX(end, first); end < new->len && !moved[end];) end++;
      guint recognized = end - first >= SHORTEST_COPY ? recognize(&step, first, end) : 0;
      first += MAX(recognized, 1);
    }
  }
  g_clear_pointer(&step.starts, g_hash_table_unref);
  return g_bytes_new_take(to, new->len * sizeof(Origin));
}

static int compare_descents(gconstpointer one, gconstpointer other) {
  const LineOrigin *a = one, *b = other;
  const guint pairs[][2] = {{a->file, b->file},
                            {a->line, b->line},
                            {a->origin.file, b->origin.file},
                            {a->origin.line, b->origin.line}};
  for (guint i = 0; i < G_N_ELEMENTS(pairs); i++)
    if (pairs[i][0] != pairs[i][1]) return pairs[i][0] < pairs[i][1] ? -1 : 1;
  return 0;
}

GArray *origins_by_line(GBytes *origins, const Case *subject) {
  g_autoptr(GArray) pieces = pieces_of(subject);
  GArray *descents = g_array_new(FALSE, FALSE, sizeof(LineOrigin));
  if (g_bytes_get_size(origins) != pieces->len * sizeof(Origin)) return descents;
  const Origin *from = g_bytes_get_data(origins, NULL);
  for (guint i = 0; i < pieces->len; i++) {
    const Piece *piece = piece_at(pieces, i);
    /* They may come from a damaged store. */
    if (piece->is_code && from[i].line && from[i].file < subject->sources->len)
      g_array_append_vals(descents, &(LineOrigin){piece->file, piece->line, from[i]}, 1);
  }
  g_array_sort(descents, compare_descents);
  LineOrigin *all = (LineOrigin *)descents->data;
  guint count = 0;
  for (guint i = 0; i < descents->len; i++)
    if (!count || compare_descents(&all[count - 1], &all[i])) all[count++] = all[i];
  return g_array_set_size(descents, count);
}
