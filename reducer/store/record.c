#include "reducer/store/record.h"

#include "grammar/device_code.h"
#include "reducer/edit/origins.h"

/* The GVariant types of the stored format. */
#define SOURCES SOURCES_TYPE

/* (directory; options; folder; sources; the case's launch, if any; the guards' launch, if any; data
 * files) */
#define RUN_CONFIG "(ayayay" SOURCES SOURCES SOURCES SOURCES ")"

/* (texts; origins; sizes; stats) */
#define STATS "(uutttttdb)"
#define CHECKPOINT "(" SOURCES "a(uu)a(dt)" STATS ")"

void run_config_clear(RunConfig *self) {
  g_clear_pointer(&self->directory, g_free);
  g_clear_pointer(&self->options, g_free);
  g_clear_pointer(&self->folder, g_free);
  g_clear_pointer(&self->input, case_unref);
  g_clear_pointer(&self->launch, source_unref);
  g_clear_pointer(&self->companions, g_variant_unref);
}

void checkpoint_clear(Checkpoint *self) {
  g_clear_pointer(&self->best, case_unref);
  g_clear_pointer(&self->origins, g_bytes_unref);
  g_clear_pointer(&self->sizes, g_array_unref);
}

void run_record_clear(RunRecord *self) {
  run_config_clear(&self->config);
  checkpoint_clear(&self->checkpoint);
}

gboolean run_record_lost_kernel(const RunRecord *self) {
  return sources_have_kernel(self->config.input->sources) &&
         !sources_have_kernel(self->checkpoint.best->sources);
}

Checkpoint checkpoint_start(Case *input) {
  SizeSample first = {0, measure_case(input).tokens};
  return (Checkpoint){case_ref(input), origins_new(input),
                      g_array_append_vals(g_array_new(FALSE, FALSE, sizeof first), &first, 1),
                      (Stats){.tokens_before = first.tokens}};
}

Checkpoint checkpoint_copy(const Checkpoint *self) {
  return (Checkpoint){case_ref(self->best), g_bytes_ref(self->origins), g_array_copy(self->sizes),
                      self->stats};
}

void checkpoint_follow(Checkpoint *self, const Change *change) {
  g_autoptr(Case) before = self->best;
  g_autoptr(GBytes) origins = self->origins;
  self->best = change_apply(change, before);
  self->origins = origins_follow(origins, before, change, self->best);
}

static GPtrArray *decode_sources(GVariant *whole, gsize member) {
  g_autoptr(GVariant) list = g_variant_get_child_value(whole, member);
  return source_array_decode(list);
}

static GBytes *serialize(GVariant *floating) {
  g_autoptr(GVariant) variant = g_variant_ref_sink(floating);
  return g_variant_get_data_as_bytes(variant);
}

GBytes *run_config_encode(const RunConfig *self) {
  const Case *input = self->input;
  GVariantBuilder data = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(SOURCES));
  GHashTableIter files;
  g_hash_table_iter_init(&files, input->data);
  for (gpointer name, bytes; g_hash_table_iter_next(&files, &name, &bytes);)
    source_list_add(&data, name, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
  return serialize(g_variant_new(
      "(^ay^ay^ay@*@*@*" SOURCES ")", self->directory, self->options, self->folder,
      source_array_encode((Source **)input->sources->pdata, input->sources->len),
      source_array_encode(&input->launch, 1), source_array_encode(&self->launch, 1), &data));
}

gboolean run_config_decode(RunConfig *self, GBytes *bytes) {
  g_autoptr(GVariant) whole =
      g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(RUN_CONFIG), bytes, FALSE));
  g_variant_get(whole, "(^ay^ay^ay@*@*@*@*)", &self->directory, &self->options, &self->folder, NULL,
                NULL, NULL, NULL);
  g_autoptr(GPtrArray) sources = decode_sources(whole, 3), launch = decode_sources(whole, 4),
                       guards = decode_sources(whole, 5), files = decode_sources(whole, 6);
  g_autoptr(GHashTable) data =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
  for (guint i = 0; i < files->len; i++) {
    const Source *file = files->pdata[i];
    g_hash_table_insert(data, g_strdup(file->name), g_bytes_new(file->text, file->length));
  }
  self->input = case_new(sources, launch->len ? launch->pdata[0] : NULL, data);
  self->launch = guards->len ? source_ref(guards->pdata[0]) : NULL;
  return sources->len > 0;
}

GBytes *checkpoint_encode(const Checkpoint *self) {
  g_autoptr(GPtrArray) texts = g_ptr_array_new();
  for (guint i = 0; i < case_text_count(self->best); i++)
    g_ptr_array_add(texts, case_text(self->best, i));
  const Stats *stats = &self->stats;
  return serialize(g_variant_new(
      "(@*@*@*" STATS ")", source_array_encode((Source **)texts->pdata, texts->len),
      g_variant_new_from_bytes(G_VARIANT_TYPE("a(uu)"), self->origins, TRUE),
      g_variant_new_fixed_array(G_VARIANT_TYPE("(dt)"), self->sizes->data, self->sizes->len,
                                sizeof(SizeSample)),
      stats->verdict, stats->stage, stats->tokens_before, stats->tokens_after, stats->counts.calls,
      stats->counts.invalid, stats->counts.precheck_rejected, stats->seconds, stats->finished));
}

gboolean checkpoint_decode(Checkpoint *self, GBytes *bytes, const Case *input) {
  g_autoptr(GVariant) whole =
      g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(CHECKPOINT), bytes, FALSE));
  g_autoptr(GPtrArray) texts = decode_sources(whole, 0);
  if (texts->len != case_text_count(input)) return FALSE;
  g_autoptr(GVariant) origins = NULL, sizes = NULL;
  Stats *stats = &self->stats;
  g_variant_get(whole, "(@*@*@*" STATS ")", NULL, &origins, &sizes, &stats->verdict, &stats->stage,
                &stats->tokens_before, &stats->tokens_after, &stats->counts.calls,
                &stats->counts.invalid, &stats->counts.precheck_rejected, &stats->seconds,
                &stats->finished);
  gsize count;
  const SizeSample *first = g_variant_get_fixed_array(sizes, &count, sizeof(SizeSample));
  self->best = case_with_texts(input, texts);
  self->origins = g_variant_get_data_as_bytes(origins);
  self->sizes = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(SizeSample)), first, count);
  return count > 0 && stats->verdict < VERDICT_COUNT && stats->stage <= STAGE_PTXAS;
}
