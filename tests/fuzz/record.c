/* The parts of a result folder's database. */
#include "reducer/memo.h"
#include "reducer/origins.h"
#include "report/retrospect.h"
#include "tests/fuzz/target.h"

enum { PART_OUTSET, PART_STANDING, PART_REJECTIONS, PART_COUNT };

static Record record_new(void) {
  g_autoptr(GPtrArray) sources = source_array_new();
  g_ptr_array_add(sources, source_new("k.cu", "#include \"a.h\"\nint a;\n", -1));
  g_ptr_array_add(sources, source_new("a.h", "int b;", -1));
  g_autoptr(Source) launch = source_new("k.cu:1", "k<<<1, 1>>>(file(\"u\"))", -1);
  g_autoptr(GHashTable) data =
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_bytes_unref);
  g_hash_table_insert(data, "u", g_bytes_new_static("abcd", 4));
  Case *input = case_new(sources, NULL, data);
  return (Record){{g_strdup("/"), g_strdup("-DA"), g_strdup("/"), input, source_ref(launch)},
                  standing_start(input)};
}

void target_add_seeds(GPtrArray *seeds) {
  g_auto(Record) record = record_new();
  seeds_add_choice(seeds, PART_OUTSET, outset_encode(&record.outset));
  seeds_add_choice(seeds, PART_STANDING, standing_encode(&record.standing));
  seeds_add_choice(seeds, PART_REJECTIONS, g_bytes_new_static("01234567", 8));
}

static void use(const Record *record) {
  g_ptr_array_unref(case_files(record->standing.best, "-DA"));
  g_bytes_unref(outset_encode(&record->outset));
  g_bytes_unref(standing_encode(&record->standing));
  verdict_name(record->standing.stats.verdict);
  json_t *values = json_object();
  retrospect_describe(record, values);
  json_decref(values);
}

void target_run(GBytes *input) {
  guint part;
  g_autoptr(GBytes) bytes = input_choose(input, PART_COUNT, &part);
  if (part == PART_REJECTIONS) {
    Memo *memo = memo_new();
    memo_decode(memo, bytes);
    g_bytes_unref(memo_encode(memo));
    memo_free(memo);
    return;
  }
  g_auto(Record) valid = record_new(), record = {0};
  g_autoptr(GBytes) other =
      part == PART_OUTSET ? standing_encode(&valid.standing) : outset_encode(&valid.outset);
  if (outset_decode(&record.outset, part == PART_OUTSET ? bytes : other) &&
      standing_decode(&record.standing, part == PART_OUTSET ? other : bytes, record.outset.input))
    use(&record);
}
