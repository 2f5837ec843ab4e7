#include "reducer/search/answer_cache.h"

/* Older ones are of cases far larger than the best. */
enum { MOST_ENCODED = 1 << 15 };

struct AnswerCache {
  GMutex lock;
  GHashTable *identities; /* to the Judgement of one that fails, or to NULL */
  GArray *rejections;     /* of guint64, in order */
  guint vouched;
};

#define LOCK(self) G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(self)->lock)

static void forget(gpointer judgement) {
  if (judgement) judgement_unref(judgement);
}

AnswerCache *answer_cache_new(void) {
  AnswerCache *self = g_new0(AnswerCache, 1);
  g_mutex_init(&self->lock);
  self->identities = g_hash_table_new_full(NULL, NULL, NULL, forget);
  self->rejections = g_array_new(FALSE, FALSE, sizeof(guint64));
  return self;
}

void answer_cache_free(AnswerCache *self) {
  g_hash_table_unref(self->identities);
  g_array_unref(self->rejections);
  g_mutex_clear(&self->lock);
  g_free(self);
}

gboolean answer_cache_recall(AnswerCache *self, guint64 identity, Judgement **judgement) {
  LOCK(self);
  gpointer found = NULL;
  gboolean known =
      g_hash_table_lookup_extended(self->identities, GSIZE_TO_POINTER(identity), NULL, &found);
  if (found) *judgement = judgement_ref(found);
  return known;
}

/* The lines of a finding depend on white space, which an identity leaves out. */
void answer_cache_add(AnswerCache *self, guint64 identity, Judgement *judgement) {
  if (judgement && judgement_is_anchored(judgement)) return;
  LOCK(self);
  g_hash_table_insert(self->identities, GSIZE_TO_POINTER(identity),
                      judgement ? judgement_ref(judgement) : NULL);
  if (!judgement) g_array_append_val(self->rejections, identity);
}

guint answer_cache_mark(AnswerCache *self) {
  LOCK(self);
  return self->rejections->len;
}

void answer_cache_vouch(AnswerCache *self, guint mark) {
  LOCK(self);
  self->vouched = MAX(self->vouched, mark);
}

void answer_cache_doubt(AnswerCache *self, gboolean wholly) {
  LOCK(self);
  if (wholly) self->vouched = 0;
  g_array_set_size(self->rejections, self->vouched);
  g_hash_table_remove_all(self->identities);
  for (guint i = 0; i < self->vouched; i++)
    g_hash_table_insert(self->identities,
                        GSIZE_TO_POINTER(g_array_index(self->rejections, guint64, i)), NULL);
}

GBytes *answer_cache_encode(AnswerCache *self) {
  LOCK(self);
  guint count = MIN(self->vouched, MOST_ENCODED);
  return g_bytes_new(count ? &g_array_index(self->rejections, guint64, self->vouched - count)
                           : NULL,
                     count * sizeof(guint64));
}

void answer_cache_decode(AnswerCache *self, GBytes *bytes) {
  gsize size;
  const guint64 *identities = g_bytes_get_data(bytes, &size);
  for (gsize i = 0; i < size / sizeof *identities; i++) answer_cache_add(self, identities[i], NULL);
  answer_cache_vouch(self, answer_cache_mark(self));
}
