/* Drives a target for libFuzzer. $FUZZ_CORPUS names the folder that gets its seeds. */
#include "tests/fuzz/target.h"

size_t LLVMFuzzerMutate(guint8 *data, size_t size, size_t most);

/* The words of the seeds, and numbers at the edges of types. */
static char **words;
static guint word_count;

static gboolean is_word_byte(guint8 byte) {
  return g_ascii_isalnum(byte) || byte == '_' || byte == '%';
}

static void add_words(GHashTable *set, const char *text, gsize size) {
  for (gsize start = 0, end = 0; start < size; start = ++end) {
    while (end < size && is_word_byte(text[end])) end++;
    if (end > start) g_hash_table_add(set, g_strndup(text + start, end - start));
  }
}

int LLVMFuzzerInitialize(G_GNUC_UNUSED int *argc, G_GNUC_UNUSED char ***argv) {
  static const char EDGES[] =
      "0 63 64 255 256 1024 65536 524288 2147483647 2147483648 4294967295 "
      "4294967296 9223372036854775807 9223372036854775808 18446744073709551615";
  g_autoptr(GHashTable) set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  add_words(set, EDGES, strlen(EDGES));
  g_autoptr(GPtrArray) inputs = target_inputs();
  const char *corpus = g_getenv("FUZZ_CORPUS");
  for (guint i = 0; i < inputs->len; i++) {
    gsize size;
    const char *bytes = g_bytes_get_data(inputs->pdata[i], &size);
    add_words(set, bytes, size);
    g_autofree char *name = g_compute_checksum_for_bytes(G_CHECKSUM_SHA1, inputs->pdata[i]);
    g_autofree char *path = corpus ? g_build_filename(corpus, name, NULL) : NULL;
    if (path) g_file_set_contents_full(path, bytes, size, G_FILE_SET_CONTENTS_NONE, 0666, NULL);
  }
  words = (char **)g_hash_table_get_keys_as_array(set, &word_count);
  g_hash_table_steal_all(set);
  return 0;
}

/* A changed byte seldom leaves text readable, so every other mutation swaps a whole word, for a
 * number if it is one. */
size_t LLVMFuzzerCustomMutator(guint8 *data, size_t size, size_t most, unsigned seed) {
  if (!size || seed % 2) return LLVMFuzzerMutate(data, size, most);
  size_t start = seed / 2 % size, end = start;
  while (start && is_word_byte(data[start - 1])) start--;
  while (end < size && is_word_byte(data[end])) end++;
  const char *word;
  do {
    word = words[(seed = seed * 1664525 + 1013904223) / 256 % word_count];
  } while (g_ascii_isdigit(data[start]) && !g_ascii_isdigit(*word));
  size_t length = strlen(word);
  if (start == end || size - (end - start) + length > most)
    return LLVMFuzzerMutate(data, size, most);
  memmove(data + start + length, data + end, size - end);
  memcpy(data + start, word, length); /* NOLINT(bugprone-not-null-terminated-result) */
  return size - (end - start) + length;
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size) {
  target_run_copy(data, size);
  return 0;
}
