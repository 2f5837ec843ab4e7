#include "reducer/store/history.h"

/* A checkpoint is kept if it has less than this share of the last one's tokens. */
#define NEXT_SHARE 0.8

static Checkpoint *checkpoint_at(const History *self, guint index) {
  return &g_array_index(self->checkpoints, Checkpoint, index);
}

static void put(const History *self, guint index, const Checkpoint *checkpoint) {
  g_autofree char *name = g_strdup_printf("earlier %u", index);
  store_put(self->store, name, checkpoint ? checkpoint_encode(checkpoint) : NULL);
}

History history_load(Store *store, const InterestingCase *input) {
  History self = {store, g_array_new(FALSE, FALSE, sizeof(Checkpoint))};
  g_array_set_clear_func(self.checkpoints, (GDestroyNotify)checkpoint_clear);
  Checkpoint next = checkpoint_start(input->test_case);
  next.stats.verdict = input->judgement->verdict;
  next.stats.stage = input->judgement->stage;
  next.stats.tokens_after = next.stats.tokens_before;
  for (gboolean found = TRUE; found;) {
    g_array_append_val(self.checkpoints, next);
    g_autofree char *name = g_strdup_printf("earlier %u", self.checkpoints->len);
    g_autoptr(GBytes) bytes = store_get(store, name);
    next = (Checkpoint){0};
    found = bytes && checkpoint_decode(&next, bytes, input->test_case);
  }
  checkpoint_clear(&next);
  return self;
}

void history_clear(History *self) { g_clear_pointer(&self->checkpoints, g_array_unref); }

void history_offer(History *self, const Checkpoint *checkpoint) {
  const Checkpoint *last = checkpoint_at(self, self->checkpoints->len - 1);
  if (checkpoint->stats.tokens_after >= NEXT_SHARE * last->stats.tokens_after) return;
  put(self, self->checkpoints->len, checkpoint);
  Checkpoint copy = checkpoint_copy(checkpoint);
  g_array_append_val(self->checkpoints, copy);
}

GPtrArray *history_cases(const History *self, const Checkpoint *checkpoint) {
  GPtrArray *cases = g_ptr_array_new();
  for (guint i = 0; i < self->checkpoints->len; i++)
    g_ptr_array_add(cases, checkpoint_at(self, i)->best);
  g_ptr_array_add(cases, checkpoint->best);
  return cases;
}

void history_go_back(History *self, guint index, Checkpoint *checkpoint) {
  case_unref(checkpoint->best);
  g_bytes_unref(checkpoint->origins);
  checkpoint->best = case_ref(checkpoint_at(self, index)->best);
  checkpoint->origins = g_bytes_ref(checkpoint_at(self, index)->origins);
  checkpoint->stats.verdict = checkpoint_at(self, index)->stats.verdict;
  checkpoint->stats.stage = checkpoint_at(self, index)->stats.stage;
  for (guint i = index + 1; i < self->checkpoints->len; i++) put(self, i, NULL);
  g_array_set_size(self->checkpoints, index + 1);
}
