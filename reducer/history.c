#include "reducer/history.h"

#define NEXT_SHARE 0.8

static Standing *standing_at(const History *self, guint index) {
  return &g_array_index(self->standings, Standing, index);
}

static void put(const History *self, guint index, const Standing *standing) {
  g_autofree char *name = g_strdup_printf("earlier %u", index);
  store_put(self->store, name, standing ? standing_encode(standing) : NULL);
}

History history_load(Store *store, const Witness *input) {
  History self = {store, g_array_new(FALSE, FALSE, sizeof(Standing))};
  g_array_set_clear_func(self.standings, (GDestroyNotify)standing_clear);
  Standing next = standing_start(input->subject);
  next.stats.verdict = input->judgement->verdict;
  next.stats.stage = input->judgement->stage;
  next.stats.tokens_after = next.stats.tokens_before;
  for (gboolean found = TRUE; found;) {
    g_array_append_val(self.standings, next);
    g_autofree char *name = g_strdup_printf("earlier %u", self.standings->len);
    g_autoptr(GBytes) bytes = store_get(store, name);
    next = (Standing){0};
    found = bytes && standing_decode(&next, bytes, input->subject);
  }
  standing_clear(&next);
  return self;
}

void history_clear(History *self) { g_clear_pointer(&self->standings, g_array_unref); }

void history_offer(History *self, const Standing *standing) {
  const Standing *last = standing_at(self, self->standings->len - 1);
  if (standing->stats.tokens_after >= NEXT_SHARE * last->stats.tokens_after) return;
  put(self, self->standings->len, standing);
  Standing copy = standing_copy(standing);
  g_array_append_val(self->standings, copy);
}

GPtrArray *history_cases(const History *self, const Standing *standing) {
  GPtrArray *cases = g_ptr_array_new();
  for (guint i = 0; i < self->standings->len; i++)
    g_ptr_array_add(cases, standing_at(self, i)->best);
  g_ptr_array_add(cases, standing->best);
  return cases;
}

void history_go_back(History *self, guint index, Standing *standing) {
  case_unref(standing->best);
  g_bytes_unref(standing->origins);
  standing->best = case_ref(standing_at(self, index)->best);
  standing->origins = g_bytes_ref(standing_at(self, index)->origins);
  standing->stats.verdict = standing_at(self, index)->stats.verdict;
  standing->stats.stage = standing_at(self, index)->stats.stage;
  for (guint i = index + 1; i < self->standings->len; i++) put(self, i, NULL);
  g_array_set_size(self->standings, index + 1);
}
