#include "reducer/search/pool.h"

#include "reducer/edit/measure.h"

#include <math.h>

/* The risk of an edit that was uninteresting before, or that removes all that such an edit did. */
#define REJECTED_RISK 3.0

/* An edit with no more exposure than this is taken to keep the meaning. */
#define REWRITE_EXPOSURE 0.1

/* The risk that a group of edits which was interesting no longer is when it is merged with
 * others. */
#define MERGE_RISK 0.05

Entry *entry_ref(Entry *self) { return g_rc_box_acquire(self); }

static void entry_clear(gpointer data) {
  Entry *self = data;
  edit_free(self->edit);
  g_array_unref(self->spans);
}

void entry_unref(Entry *self) { g_rc_box_release_full(self, entry_clear); }

GPtrArray *entry_array_new(void) {
  return g_ptr_array_new_with_free_func((GDestroyNotify)entry_unref);
}

static int compare_spans(gconstpointer one, gconstpointer other) {
  const TokenSpan *a = one, *b = other;
  if (a->first != b->first) return a->first < b->first ? -1 : 1;
  return (a->end < b->end) - (a->end > b->end);
}

/* Sets an entry's spans and its key. The key depends neither on the order of the replacements nor
 * on their text. */
static void entry_locate(Entry *self, const RiskModel *risk_model) {
  g_array_set_size(self->spans, 0);
  self->key = (guint64)self->pass << 32 | self->edit->alternative;
  for (guint i = 0; i < self->edit->replacements->len; i++) {
    const Replacement *replacement = edit_at(self->edit, i);
    TokenSpan span = risk_model_span(risk_model, replacement);
    if (i == 0) self->primary = span;
    if (span.first < span.end) g_array_append_val(self->spans, span);
    guint64 place =
        (guint64)span.first << 32 | (span.first < span.end ? span.end : ~replacement->range.end);
    place *= G_GUINT64_CONSTANT(0x9e3779b97f4a7c15);
    self->key += (place ^ place >> 29) * G_GUINT64_CONSTANT(0xbf58476d1ce4e5b9);
  }
  if (self->spans->len < 2) return;
  g_array_sort(self->spans, compare_spans);
  TokenSpan *spans = &g_array_index(self->spans, TokenSpan, 0);
  guint kept = 1;
  for (guint i = 1; i < self->spans->len; i++)
    if (spans[i].first >= spans[kept - 1].end) spans[kept++] = spans[i];
  g_array_set_size(self->spans, kept);
}

static double weigh_added(const Edit *edit, const RiskModel *risk_model) {
  double weight = 0;
  for (guint i = 0; i < edit->replacements->len; i++) {
    const Replacement *replacement = edit_at(edit, i);
    if (replacement->text && replacement->file < risk_model->sources)
      weight += measure_weigh_text(replacement->text);
  }
  return weight;
}

double *running_sums(const double *values, guint count) {
  double *sums = g_new(double, count + 1);
  sums[0] = 0;
  for (guint i = 0; i < count; i++) sums[i + 1] = sums[i] + values[i];
  return sums;
}

double entry_removal_risk(const Entry *self, const double *sums) {
  double removed = 0;
  for (guint i = 0; i < self->spans->len; i++) {
    TokenSpan span = g_array_index(self->spans, TokenSpan, i);
    removed += sums[span.end] - sums[span.first];
  }
  return self->edit->risk + self->edit->exposure * (removed + self->superset_risk);
}

Pool *pool_new(const Case *test_case) {
  Pool *self = g_new(Pool, 1);
  *self = (Pool){entry_array_new(), risk_model_new(test_case), 0};
  return self;
}

void pool_free(Pool *self) {
  g_ptr_array_unref(self->entries);
  risk_model_free(self->risk_model);
  g_free(self);
}

/* Whether an entry is a plain removal that was uninteresting. Only that says anything about other
 * removals. */
static gboolean is_rejected_removal(const Entry *self) {
  return self->state == ENTRY_UNINTERESTING && self->edit->exposure >= 1;
}

static void add_superset_risk(Entry *self, const Entry *rejected) {
  if (self->state == ENTRY_OPEN && !self->superset_risk && edit_covers(self->edit, rejected->edit))
    self->superset_risk = REJECTED_RISK;
}

static void drop_gone(Pool *self) {
  GPtrArray *kept = entry_array_new();
  for (guint i = 0; i < self->entries->len; i++) {
    Entry *entry = self->entries->pdata[i];
    if (entry->state != ENTRY_GONE) g_ptr_array_add(kept, entry_ref(entry));
  }
  g_ptr_array_unref(self->entries);
  self->entries = kept;
}

/* Reopens an invalid entry early if it keeps the program's meaning. Such a rewrite often failed the
 * precheck only because of the edits beside it, or of code that has gone since. Another precheck
 * costs no test. The number of versions to wait doubles each time. */
static void revive(const Pool *self, Entry *entry) {
  if (entry->state != ENTRY_INVALID || entry->edit->exposure > REWRITE_EXPOSURE ||
      self->version - entry->version < 1U << entry->revivals)
    return;
  entry->state = ENTRY_OPEN;
  entry->revivals++;
}

void pool_refill(Pool *self, guint pass, GPtrArray *edits) {
  g_autoptr(GHashTable) known = g_hash_table_new(g_int64_hash, g_int64_equal);
  g_autoptr(GPtrArray) rejections = g_ptr_array_new();
  for (guint i = 0; i < self->entries->len; i++) {
    Entry *entry = self->entries->pdata[i];
    if (is_rejected_removal(entry)) g_ptr_array_add(rejections, entry);
    if (entry->pass != pass) continue;
    g_hash_table_insert(known, &entry->key, entry);
    entry->proposed = FALSE;
  }
  gsize count;
  g_autofree Edit **taken = (Edit **)g_ptr_array_steal(edits, &count);
  for (gsize i = 0; i < count; i++) {
    Entry *entry = g_rc_box_new(Entry);
    *entry =
        (Entry){taken[i], pass, .proposed = TRUE, .added = weigh_added(taken[i], self->risk_model),
                .spans = g_array_new(FALSE, FALSE, sizeof(TokenSpan))};
    entry_locate(entry, self->risk_model);
    Entry *older = g_hash_table_lookup(known, &entry->key);
    if (!older) {
      for (guint j = 0; j < rejections->len; j++) add_superset_risk(entry, rejections->pdata[j]);
      g_ptr_array_add(self->entries, entry);
      g_hash_table_insert(known, &entry->key, entry);
      continue;
    }
    /* The text that the older edit puts in may be out of date. */
    if (!older->tests && older->state != ENTRY_INTERESTING) {
      GArray *replacements = older->edit->replacements;
      older->edit->replacements = entry->edit->replacements;
      entry->edit->replacements = replacements;
      older->added = entry->added;
    }
    older->proposed = TRUE;
    revive(self, older);
    entry_unref(entry);
  }
  for (guint i = 0; i < self->entries->len; i++) {
    Entry *entry = self->entries->pdata[i];
    if (!entry->proposed && !entry->tests && entry->state != ENTRY_INTERESTING)
      entry->state = ENTRY_GONE;
  }
  drop_gone(self);
}

void pool_follow(Pool *self, const Change *change, const Case *changed) {
  RiskModel *older = self->risk_model;
  self->risk_model = risk_model_move(older, change, changed);
  risk_model_free(older);
  self->version++;
  for (guint i = 0; i < self->entries->len; i++) {
    Entry *entry = self->entries->pdata[i];
    if (entry->state != ENTRY_GONE && change_move_edit(change, entry->edit))
      entry_locate(entry, self->risk_model);
    else
      entry->state = ENTRY_GONE;
  }
  drop_gone(self);
}

/* Applies Bayes' rule after an uninteresting test: to each edit's own risk, and to its tokens as
 * far as its exposure goes. */
static void raise_removal_risks(Pool *self, const GPtrArray *entries) {
  double *removal_risks = self->risk_model->removal_risks;
  g_autofree double *sums = running_sums(removal_risks, self->risk_model->count);
  g_autofree double *exposures = g_new0(double, self->risk_model->count + 1);
  double total = 0;
  for (guint i = 0; i < entries->len; i++) total += entry_removal_risk(entries->pdata[i], sums);
  double growth = 1 / -expm1(-MAX(total, 1e-9)) - 1;
  for (guint i = 0; i < entries->len; i++) {
    const Entry *entry = entries->pdata[i];
    entry->edit->risk *= 1 + growth;
    for (guint j = 0; j < entry->spans->len; j++) {
      TokenSpan span = g_array_index(entry->spans, TokenSpan, j);
      for (guint k = span.first; k < span.end; k++) exposures[k] = entry->edit->exposure;
    }
  }
  for (guint i = 0; i < self->risk_model->count; i++)
    removal_risks[i] *= 1 + growth * MIN(exposures[i], 1);
}

void pool_learn_uninteresting(Pool *self, const GPtrArray *entries, guint version) {
  for (guint i = 0; i < entries->len; i++) ((Entry *)entries->pdata[i])->state = ENTRY_OPEN;
  raise_removal_risks(self, entries);
  if (entries->len != 1) return;
  Entry *rejected = entries->pdata[0];
  rejected->state = ENTRY_UNINTERESTING;
  rejected->version = version;
  for (guint i = 0; is_rejected_removal(rejected) && i < self->entries->len; i++)
    add_superset_risk(self->entries->pdata[i], rejected);
}

void pool_learn_interesting(const GPtrArray *entries) {
  for (guint i = 0; i < entries->len; i++) {
    Entry *entry = entries->pdata[i];
    if (entry->state == ENTRY_INTERESTING) continue;
    entry->state = ENTRY_INTERESTING;
    entry->edit->risk = MERGE_RISK / entries->len;
    entry->edit->exposure = 0;
  }
}

gboolean pool_is_exhausted(const Pool *self) {
  for (guint i = 0; i < self->entries->len; i++) {
    const Entry *entry = self->entries->pdata[i];
    gboolean rejected = entry->state == ENTRY_UNINTERESTING || entry->state == ENTRY_INVALID;
    if (!rejected || entry->version != self->version || entry->tests) return FALSE;
  }
  return TRUE;
}

gboolean pool_reopen(Pool *self) {
  gboolean any = FALSE;
  for (guint i = 0; i < self->entries->len; i++) {
    Entry *entry = self->entries->pdata[i];
    if (entry->state < ENTRY_UNINTERESTING || entry->version == self->version) continue;
    if (entry->state == ENTRY_UNINTERESTING)
      entry->edit->risk = MAX(entry->edit->risk, REJECTED_RISK);
    entry->state = ENTRY_OPEN;
    any = TRUE;
  }
  return any;
}
