#include "tests/fuzz/target.h"

#include <gio/gio.h>
#include <sys/mman.h>
#include <unistd.h>

GPtrArray *target_inputs(void) {
  g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  GPtrArray *inputs = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  target_add_seeds(inputs);
  g_assert_cmpuint(inputs->len, >, 0);
  seeds_add_files(inputs, "tests/fuzz/inputs/" FUZZ_NAME, "");
  return inputs;
}

void target_run_copy(const void *data, gsize size) {
  g_autoptr(GBytes) input = g_bytes_new(data, size);
  target_run(input);
}

void seeds_add_files(GPtrArray *seeds, const char *folder, const char *ending) {
  g_autofree char *path = g_build_filename(CUREDUCE_ROOT, folder, NULL);
  g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
  for (const char *name; entries && (name = g_dir_read_name(entries));) {
    g_autoptr(GFile) file = g_file_new_build_filename(path, name, NULL);
    if (g_str_has_suffix(name, ending))
      g_ptr_array_add(seeds, g_file_load_bytes(file, NULL, NULL, NULL));
  }
}

void seeds_add_choice(GPtrArray *seeds, guint8 choice, GBytes *rest) {
  GByteArray *seed = g_bytes_unref_to_array(rest);
  g_ptr_array_add(seeds, g_byte_array_free_to_bytes(g_byte_array_prepend(seed, &choice, 1)));
}

GBytes *input_choose(GBytes *input, guint choices, guint *choice) {
  gsize size;
  const guint8 *bytes = g_bytes_get_data(input, &size);
  *choice = size ? bytes[0] % choices : 0;
  return size ? g_bytes_new(bytes + 1, size - 1) : g_bytes_ref(input);
}

int file_holding(const void *bytes, gsize size) {
  int file = memfd_create("input", MFD_CLOEXEC);
  g_assert_cmpint(size ? pwrite(file, bytes, size, 0) : 0, ==, size);
  return file;
}

GBytes *bytes_of(GVariant *variant) {
  g_autoptr(GVariant) owned = g_variant_ref_sink(variant);
  return g_variant_get_data_as_bytes(owned);
}
