#include "reducer/edit/origins.h"

#include "grammar/tokens.h"

/* Copied code is recognized from this many tokens on. Fewer are alike by chance. */
enum { SHORTEST_COPY = 3 };

typedef struct {
  Range range;
  guint file, line;
  guint spelling; /* a hash */
  gboolean is_code;
} HashedToken;

/* A HashedToken for each token of the sources. */
static GArray *hash_tokens(const Case *test_case) {
  GArray *hashed = g_array_new(FALSE, FALSE, sizeof(HashedToken));
  for (guint file = 0; file < test_case->sources->len; file++) {
    g_autoptr(Tokens) tokens = tokens_new(case_text(test_case, file));
    const char *text = tokens->source->text;
    for (guint i = 0, line = 1, at = 0; i < tokens->code->len; i++) {
      Range range = tokens_at(tokens, i)->range;
      for (; at < range.start; at++) line += text[at] == '\n';
      HashedToken token = {range, file, line, 0, !strchr("()[]{};,", text[range.start])};
      for (guint j = range.start; j < range.end; j++)
        token.spelling = 33 * token.spelling + (guchar)text[j];
      g_array_append_val(hashed, token);
    }
  }
  return hashed;
}

static const HashedToken *hashed_at(const GArray *hashed, guint index) {
  return &g_array_index(hashed, HashedToken, index);
}

GBytes *origins_new(const Case *input) {
  g_autoptr(GArray) hashed = hash_tokens(input);
  Origin *origins = g_new(Origin, hashed->len);
  for (guint i = 0; i < hashed->len; i++)
    origins[i] = (Origin){hashed_at(hashed, i)->file, hashed_at(hashed, i)->line};
  return g_bytes_new_take(origins, hashed->len * sizeof(Origin));
}

typedef struct {
  const GArray *old, *new;
  const Origin *from;
  Origin *to;
  guint8 *removed, *moved; /* for each old token whether the change removed it, and for each new one
                              whether it is an old one */
  GHashTable *starts;      /* by key_at(), a GArray of the old tokens with that key */
} Matcher;

/* Gives each token that the change left alone its origin. */
static void move_survivors(const Matcher *self, const Change *change) {
  for (guint i = 0, j = 0; i < self->old->len; i++) {
    HashedToken token = *hashed_at(self->old, i);
    if ((self->removed[i] = !change_move_range(change, token.file, &token.range))) continue;
    for (; j < self->new->len; j++) {
      const HashedToken *next = hashed_at(self->new, j);
      if (next->file > token.file ||
          (next->file == token.file && next->range.start >= token.range.start))
        break;
    }
    if (j == self->new->len || hashed_at(self->new, j)->spelling != token.spelling) continue;
    self->to[j] = self->from[i];
    self->moved[j] = TRUE;
  }
}

/* A hash of SHORTEST_COPY tokens. */
static gpointer key_at(const GArray *hashed, guint first) {
  guint key = 0;
  for (guint i = first; i < first + SHORTEST_COPY; i++)
    key = 1000003 * key + hashed_at(hashed, i)->spelling;
  return GUINT_TO_POINTER(key);
}

/* The places in the old case whose tokens may be those at `first` in the new one; or NULL. */
static const GArray *starts_like(Matcher *self, guint first) {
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

/* Looks for the new tokens from `first` on in the old case. The longest match wins, then one that
 * the change removed; a tie gives no origin. Returns how many tokens were given one. */
static guint match_copy(Matcher *self, guint first, guint end) {
  const GArray *starts = starts_like(self, first);
  guint best = 0, best_score = 0, ties = 0;
  for (guint i = 0; starts && i < starts->len; i++) {
    guint start = g_array_index(starts, guint, i), length = 0;
    while (first + length < end && start + length < self->old->len &&
           hashed_at(self->old, start + length)->spelling ==
               hashed_at(self->new, first + length)->spelling)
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
  g_autoptr(GArray) old = hash_tokens(before), new = hash_tokens(after);
  Origin *to = g_new0(Origin, new->len);
  g_autofree guint8 *removed = g_malloc0(old->len), *moved = g_malloc0(new->len + 1);
  Matcher matcher = {old, new, g_bytes_get_data(origins, NULL), to, removed, moved, NULL};
  if (g_bytes_get_size(origins) == old->len * sizeof(Origin)) {
    move_survivors(&matcher, change);
    for (guint first = 0, end = 0; first < new->len;) {
      for (end = MAX(end, first); end < new->len && !moved[end];) end++;
      guint recognized = end - first >= SHORTEST_COPY ? match_copy(&matcher, first, end) : 0;
      first += MAX(recognized, 1);
    }
  }
  g_clear_pointer(&matcher.starts, g_hash_table_unref);
  return g_bytes_new_take(to, new->len * sizeof(Origin));
}

static int compare_line_origins(gconstpointer one, gconstpointer other) {
  const LineOrigin *a = one, *b = other;
  const guint pairs[][2] = {{a->file, b->file},
                            {a->line, b->line},
                            {a->origin.file, b->origin.file},
                            {a->origin.line, b->origin.line}};
  for (guint i = 0; i < G_N_ELEMENTS(pairs); i++)
    if (pairs[i][0] != pairs[i][1]) return pairs[i][0] < pairs[i][1] ? -1 : 1;
  return 0;
}

GArray *origins_by_line(GBytes *origins, const Case *test_case) {
  g_autoptr(GArray) hashed = hash_tokens(test_case);
  GArray *lines = g_array_new(FALSE, FALSE, sizeof(LineOrigin));
  if (g_bytes_get_size(origins) != hashed->len * sizeof(Origin)) return lines;
  const Origin *from = g_bytes_get_data(origins, NULL);
  for (guint i = 0; i < hashed->len; i++) {
    const HashedToken *token = hashed_at(hashed, i);
    /* The origins may come from a damaged store. */
    if (token->is_code && from[i].line && from[i].file < test_case->sources->len)
      g_array_append_vals(lines, &(LineOrigin){token->file, token->line, from[i]}, 1);
  }
  g_array_sort(lines, compare_line_origins);
  LineOrigin *all = (LineOrigin *)lines->data;
  guint count = 0;
  for (guint i = 0; i < lines->len; i++)
    if (!count || compare_line_origins(&all[count - 1], &all[i])) all[count++] = all[i];
  return g_array_set_size(lines, count);
}
