#include "reducer/search/answer_cache.h"

/* Only this many rejections are stored. Older ones are of cases far larger than the best. */
enum { MOST_ENCODED = 1 << 15 };

struct AnswerCache {
  GMutex lock;
  GHashTable *identities; /* to the Judgement of an interesting case, or to NULL */
  GArray *rejections;     /* of guint64, in order */
  guint trusted;          /* how many of the rejections, from the first */
};

#define LOCK(self) G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(self)->lock)

static void release_judgement(gpointer judgement) {
  if (judgement) judgement_unref(judgement);
}

AnswerCache *answer_cache_new(void) {
  AnswerCache *self = g_new0(AnswerCache, 1);
  g_mutex_init(&self->lock);
  self->identities = g_hash_table_new_full(NULL, NULL, NULL, release_judgement);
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

/* A judgement that is tied to lines is not cached: they depend on white space, which an identity
 * leaves out. */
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

void answer_cache_trust(AnswerCache *self, guint mark) {
  LOCK(self);
  self->trusted = MAX(self->trusted, mark);
}

/* The caller holds the lock. */
static void keep_only_trusted(AnswerCache *self) {
  g_array_set_size(self->rejections, self->trusted);
  g_hash_table_remove_all(self->identities);
  for (guint i = 0; i < self->trusted; i++)
    g_hash_table_insert(self->identities,
                        GSIZE_TO_POINTER(g_array_index(self->rejections, guint64, i)), NULL);
}

void answer_cache_forget_untrusted(AnswerCache *self) {
  LOCK(self);
  keep_only_trusted(self);
}

void answer_cache_forget_all(AnswerCache *self) {
  LOCK(self);
  self->trusted = 0;
  keep_only_trusted(self);
}

GBytes *answer_cache_encode(AnswerCache *self) {
  LOCK(self);
  guint count = MIN(self->trusted, MOST_ENCODED);
  return g_bytes_new(count ? &g_array_index(self->rejections, guint64, self->trusted - count)
                           : NULL,
                     count * sizeof(guint64));
}

void answer_cache_decode(AnswerCache *self, GBytes *bytes) {
  gsize size;
  const guint64 *identities = g_bytes_get_data(bytes, &size);
  for (gsize i = 0; i < size / sizeof *identities; i++) answer_cache_add(self, identities[i], NULL);
  answer_cache_trust(self, answer_cache_mark(self));
}
