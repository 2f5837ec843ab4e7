/* Fuzzes the decoders of the parts of a result folder's database. */
#include "reducer/edit/origins.h"
#include "reducer/search/answer_cache.h"
#include "report/line_map.h"
#include "report/size_plot.h"
#include "tests/fuzz/target.h"

enum { PART_RUN_CONFIG, PART_CHECKPOINT, PART_REJECTIONS, PART_COUNT };

static RunRecord record_new(void) {
  g_autoptr(GPtrArray) sources = source_array_new();
  g_ptr_array_add(sources, source_new("k.cu", "#include \"a.h\"\nint a;\n", -1));
  g_ptr_array_add(sources, source_new("a.h", "int b;", -1));
  g_autoptr(Source) launch = source_new("k.cu:1", "k<<<1, 1>>>(file(\"u\"))", -1);
  g_autoptr(GHashTable) data =
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_bytes_unref);
  g_hash_table_insert(data, "u", g_bytes_new_static("abcd", 4));
  Case *input = case_new(sources, NULL, data);
  return (RunRecord){
      {g_strdup("/"), g_strdup("-DA"), g_strdup("/"), input, source_ref(launch), NULL},
      checkpoint_start(input)};
}

void target_add_seeds(GPtrArray *seeds) {
  g_auto(RunRecord) record = record_new();
  seeds_add_choice(seeds, PART_RUN_CONFIG, run_config_encode(&record.config));
  seeds_add_choice(seeds, PART_CHECKPOINT, checkpoint_encode(&record.checkpoint));
  seeds_add_choice(seeds, PART_REJECTIONS, g_bytes_new_static("01234567", 8));
}

static void use(const RunRecord *record) {
  g_ptr_array_unref(case_files(record->checkpoint.best, "-DA"));
  g_bytes_unref(run_config_encode(&record->config));
  g_bytes_unref(checkpoint_encode(&record->checkpoint));
  verdict_name(record->checkpoint.stats.verdict);
  json_t *values = json_object();
  line_map_describe(record, values);
  size_plot_describe(&record->checkpoint, values);
  json_decref(values);
}

void target_run(GBytes *input) {
  guint part;
  g_autoptr(GBytes) bytes = input_choose(input, PART_COUNT, &part);
  if (part == PART_REJECTIONS) {
    AnswerCache *cache = answer_cache_new();
    answer_cache_decode(cache, bytes);
    g_bytes_unref(answer_cache_encode(cache));
    answer_cache_free(cache);
    return;
  }
  g_auto(RunRecord) valid = record_new(), record = {0};
  g_autoptr(GBytes) other = part == PART_RUN_CONFIG ? checkpoint_encode(&valid.checkpoint)
                                                    : run_config_encode(&valid.config);
  if (run_config_decode(&record.config, part == PART_RUN_CONFIG ? bytes : other) &&
      checkpoint_decode(&record.checkpoint, part == PART_RUN_CONFIG ? other : bytes,
                        record.config.input))
    use(&record);
}
