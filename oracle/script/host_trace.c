#include "oracle/script/host_trace.h"

#include "grammar/device_code.h"
#include "grammar/main_function.h"
#include "oracle/script/embedded/host_trace_file.h"

#include <unistd.h>

#define HOST_PROBES "oracle/script/embedded/host_probe.h"

typedef struct __cureduce_host_trace Records;
typedef struct __cureduce_slot Slot;

struct HostTrace {
  Folder *folder;
  char *path;
  guint probes;
  Case *instrumented;
};

gboolean host_trace_suits(const GPtrArray *sources) {
  return sources_have_main(sources) && !sources_have_kernel(sources);
}

/* The source's lines keep their numbers, for a script that looks for one in a message. */
static Source *instrument(Source *source, guint file, const GArray *probes, const char *prelude) {
  gboolean probed = file == 0;
  for (guint i = 0; i < probes->len; i++) probed |= g_array_index(probes, Probe, i).file == file;
  g_autoptr(Tokens) tokens = tokens_new(source);
  if (!probed || !tokens->code->len) return source_ref(source);
  guint start = tokens_at(tokens, 0)->range.start;
  g_autofree char *numbered = g_strdup_printf("%s#line %u\n", prelude, source_line(source, start));
  return trace_instrument_source(source, file, probes, start, numbered);
}

/* The file is sparse: only what the runs write takes room. */
static gboolean create_records(const HostTrace *self) {
  char head[offsetof(Records, running)] = {0};
  memcpy(head + offsetof(Records, probes), &self->probes, sizeof self->probes);
  return g_file_set_contents_full(self->path, head, sizeof head, G_FILE_SET_CONTENTS_NONE, 0600,
                                  NULL) &&
         truncate(self->path, sizeof(Records)) == 0;
}

HostTrace *host_trace_new(const Scratch *scratch, const Case *original, const GArray *probes) {
  if (!probes->len || probes->len > __CUREDUCE_MOST_PROBES) return NULL;
  g_autoptr(HostTrace) self = g_new0(HostTrace, 1);
  self->probes = probes->len;
  if (!(self->folder = scratch_folder(scratch, NULL))) return NULL;
  self->path = g_build_filename(self->folder, "trace", NULL);
  if (!create_records(self)) return NULL;

  g_autofree char *header = scratch_path(scratch, HOST_PROBES),
                  *quoted = g_strescape(self->path, NULL);
  g_autofree char *prelude =
      g_strdup_printf("\n#define __CUREDUCE_HOST_TRACE \"%s\"\n#include \"%s\"\n", quoted, header);
  g_autoptr(GPtrArray) texts = source_array_new();
  for (guint i = 0; i < original->sources->len; i++)
    g_ptr_array_add(texts, instrument(case_text(original, i), i, probes, prelude));
  self->instrumented = case_new(texts, original->launch, original->data);
  return g_steal_pointer(&self);
}

void host_trace_free(HostTrace *self) {
  g_clear_pointer(&self->instrumented, case_unref);
  g_clear_pointer(&self->folder, folder_remove);
  g_free(self->path);
  g_free(self);
}

const Case *host_trace_case(const HostTrace *self) { return self->instrumented; }

static int latest_first(gconstpointer one, gconstpointer other) {
  const Slot *a = *(const Slot *const *)one, *b = *(const Slot *const *)other;
  return (a->when < b->when) - (a->when > b->when);
}

/* `slots` are those of a moment, or NULL for none. The latest of them gets the age `youngest`. */
static void append_samples(GArray *samples, const HostTrace *self, const Records *records,
                           const Slot *slots, guint youngest) {
  guint first = samples->len;
  g_autoptr(GPtrArray) passed = g_ptr_array_new();
  for (guint i = 0; i < self->probes; i++) {
    gboolean then = slots && slots[i].when;
    const Slot *slot = then ? &slots[i] : &records->now[i];
    Sample sample = {slot->bits,
                     records->was_zero[i] != 0,
                     records->was_nonzero[i] != 0,
                     records->was_zero[i] || records->was_nonzero[i],
                     records->varies[i] != 0,
                     .kind = slot->kind};
    g_array_append_val(samples, sample);
    if (then) g_ptr_array_add(passed, (gpointer)slot);
  }
  g_ptr_array_sort(passed, latest_first);
  for (guint i = 0; i < passed->len; i++)
    g_array_index(samples, Sample, first + ((const Slot *)passed->pdata[i] - slots)).age =
        youngest + i;
}

/* The program may have written anything there, so no count or index is taken from the file. */
GBytes *host_trace_read(HostTrace *self) {
  g_autoptr(GMappedFile) file = g_mapped_file_new(self->path, TRUE, NULL);
  if (!file || g_mapped_file_get_length(file) != sizeof(Records)) return NULL;
  Records *records = (Records *)g_mapped_file_get_contents(file);
  if (!records->clock) return NULL;
  records->probes = self->probes;
  if (records->running) __cureduce_keep_moment(records, __CUREDUCE_DEATH);

  GArray *samples = g_array_new(FALSE, FALSE, sizeof(Sample));
  for (int i = 0; i < __CUREDUCE_MOMENTS; i++)
    if (records->moments[i] && (!i || records->moments[i] != records->moments[i - 1]))
      append_samples(samples, self, records, records->then[i], 1);
  if (!samples->len)
    append_samples(samples, self, records, records->runs > 1 ? records->now : NULL, 2);
  gsize size = samples->len * sizeof(Sample);
  return g_bytes_new_take(g_array_free(samples, FALSE), size);
}
