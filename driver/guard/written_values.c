#include "driver/guard/written_values.h"

#include <math.h>

enum { MOST_BYTES = 16 << 20, LARGEST_PLAIN_WORD = 16 };

/* A number's bits in one of the types that can hold it. */
typedef struct {
  guint64 bits;
  guint size;
} Encoding;

enum { MOST_ENCODINGS = 6 };

struct WrittenValues {
  GHashTable *words[sizeof(guint64) + 1]; /* by their size: sets of aligned words */
  guint32 last_change; /* the new value of the last word that changed, if `changed` */
  gboolean changed, computed;
};

static guint encode(Number value, Encoding encodings[MOST_ENCODINGS]) {
  union {
    float single;
    double twice;
    guint64 bits;
  } real = {.bits = 0};
  guint count = 0;
  real.single = (float)value;
  if (number_equals(real.single, value)) encodings[count++] = (Encoding){real.bits, sizeof(float)};
  real.twice = (double)value;
  if (number_equals(real.twice, value)) encodings[count++] = (Encoding){real.bits, sizeof(double)};
  for (guint size = 1; value == floorl(value) && size <= sizeof(guint64); size *= 2)
    if (value >= -ldexpl(1, 8 * (int)size - 1) && value < ldexpl(1, 8 * (int)size)) {
      guint64 bits = value < 0 ? (guint64)(gint64)value : (guint64)value;
      encodings[count++] = (Encoding){bits & G_MAXUINT64 >> (64 - 8 * size), size};
    }
  return count;
}

static guint64 word_at(GBytes *bytes, gsize offset, guint size) {
  guint64 word = 0;
  memcpy(&word, (const char *)g_bytes_get_data(bytes, NULL) + offset, size);
  return word;
}

static void add_allocation(WrittenValues *self, GBytes *before, GBytes *after, gsize bytes) {
  for (guint size = 1; size <= sizeof(guint64); size *= 2)
    for (gsize at = 0; at + size <= bytes; at += size)
      g_hash_table_add(self->words[size], GSIZE_TO_POINTER(word_at(after, at, size)));
  for (gsize at = 0; !self->computed && at + sizeof(guint32) <= bytes; at += sizeof(guint32)) {
    guint32 word = word_at(after, at, sizeof word);
    if (word == word_at(before, at, sizeof word)) continue;
    self->computed = word > LARGEST_PLAIN_WORD || (self->changed && word != self->last_change);
    self->last_change = word;
    self->changed = TRUE;
  }
}

/* g_direct_hash() sees only the low half, which is zero in a double that holds a whole number. */
static guint hash_word(gconstpointer word) {
  return GPOINTER_TO_SIZE(word) * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15) >> 32;
}

WrittenValues *written_values_new(const Recording *recording) {
  WrittenValues *self = g_new0(WrittenValues, 1);
  for (guint size = 1; size <= sizeof(guint64); size *= 2)
    self->words[size] = g_hash_table_new(hash_word, NULL);
  gsize room = MOST_BYTES;
  for (guint i = recording->recorded_launches->len; i-- > 0;) {
    const RecordedLaunch *launch = recording->recorded_launches->pdata[i];
    for (guint j = 0; room && j < launch->allocations->len; j++) {
      if (!recorded_launch_changed(launch, j)) continue;
      /* No allocation takes more than half of what is left, so that others get some too. */
      gsize bytes = MIN(g_bytes_get_size(launch->after->pdata[j]), (room + 1) / 2);
      add_allocation(self, g_array_index(launch->allocations, RecordedMemory, j).before,
                     launch->after->pdata[j], bytes);
      room -= bytes;
    }
  }
  return self;
}

void written_values_free(WrittenValues *self) {
  for (guint size = 1; size <= sizeof(guint64); size *= 2) g_hash_table_unref(self->words[size]);
  g_free(self);
}

gboolean written_values_have(const WrittenValues *self, Number value) {
  Encoding encodings[MOST_ENCODINGS];
  for (guint i = encode(value, encodings); i-- > 0;)
    if (g_hash_table_contains(self->words[encodings[i].size], GSIZE_TO_POINTER(encodings[i].bits)))
      return TRUE;
  return FALSE;
}

gboolean written_values_are_computed(const WrittenValues *self) { return self->computed; }

gboolean launch_wrote_value(const RecordedLaunch *launch, guint index, Number value) {
  Encoding encodings[MOST_ENCODINGS];
  for (guint i = recorded_launch_changed(launch, index) ? encode(value, encodings) : 0; i-- > 0;) {
    GBytes *after = launch->after->pdata[index];
    guint size = encodings[i].size;
    for (gsize at = 0; at + size <= g_bytes_get_size(after); at += size)
      if (word_at(after, at, size) == encodings[i].bits) return TRUE;
  }
  return FALSE;
}
