/* campaign FIRST COUNT FOLDER [SUSPECT]: judges generated programs, one for each of COUNT seeds
 * from FIRST, and prints how often each verdict came. A program is written to FOLDER if its verdict
 * needs a look: blame, a finding in a valid program, or a planted fault that was missed. */
#include "bench/campaign/generator.h"
#include "grammar/notes.h"
#include "oracle/builtin/judge.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
  const Generator *generator;
  const Toolchain *toolchain;
  const char *folder;
  gint counts[VERDICT_COUNT][VERDICT_COUNT]; /* by what was planted, and by verdict */
} Campaign;

static gboolean needs_a_look(Verdict planted, Verdict verdict) {
  if (planted != VERDICT_AGREE) return !verdict_is_finding(verdict);
  return verdict != VERDICT_MISMATCH &&
         (!verdict_follows_source(verdict) || verdict == VERDICT_UNCHECKED);
}

static void judge_seed(gpointer item, gpointer data) {
  Campaign *self = data;
  guint seed = GPOINTER_TO_UINT(item);
  Verdict planted;
  g_autofree char *text = generator_write(self->generator, seed, &planted);
  g_autoptr(Source) source = source_new("k.cu", text, -1);
  g_autoptr(Notes) notes = notes_read(source);
  g_autoptr(GPtrArray) sources = source_array_new();
  g_ptr_array_add(sources, source_ref(notes->rest));
  g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(Case) test_case = case_new(sources, notes->launch, files);
  g_autoptr(Evaluation) evaluation = evaluation_new(self->toolchain, test_case, NULL, NULL);
  g_autoptr(Judgement) judgement = judge_fully(evaluation);
  g_autoptr(GError) error = NULL;
  if (!evaluation_succeeded(evaluation, &error)) g_error("seed %u: %s", seed, error->message);
  g_atomic_int_inc(&self->counts[planted][judgement->verdict]);
  if (judgement->gaps & ~GAP_FREEDOM && judgement->verdict == VERDICT_MISMATCH)
    printf("seed %u: mismatch: %s\n", seed, (const char *)judgement->remarks->pdata[0]);
  else if (!needs_a_look(planted, judgement->verdict))
    return;
  g_autofree char *path =
      g_strdup_printf("%s/%s.%u.cu", self->folder, verdict_name(judgement->verdict), seed);
  if (!g_file_set_contents(path, text, -1, &error)) g_error("%s", error->message);
}

static void print_counts(const Campaign *self) {
  for (Verdict planted = 0; planted < VERDICT_COUNT; planted++)
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
      if (self->counts[planted][verdict])
        printf("%-14s %-16s %5d\n", planted == VERDICT_AGREE ? "valid" : verdict_name(planted),
               verdict_name(verdict), self->counts[planted][verdict]);
}

int main(int argc, char **argv) {
  guint64 first, count;
  if (argc < 4 || !g_ascii_string_to_unsigned(argv[1], 10, 1, G_MAXINT, &first, NULL) ||
      !g_ascii_string_to_unsigned(argv[2], 10, 1, G_MAXINT, &count, NULL) ||
      g_mkdir_with_parents(argv[3], 0777) != 0)
    return fputs("Usage: campaign FIRST COUNT FOLDER [SUSPECT]\n", stderr), EXIT_FAILURE;
  g_autoptr(Generator) generator = generator_new(CUREDUCE_ROOT "/bench/campaign/grammar.txt");
  OracleSettings settings = {CUREDUCE_PROGRAM, (const char *[]){NULL}, argv[4],
                             .tolerance = {-1, 0}, .workers = g_get_num_processors()};
  g_autoptr(GError) error = NULL;
  g_autoptr(Toolchain) toolchain = toolchain_new(&settings, FALSE, &error);
  if (!toolchain) return fprintf(stderr, "campaign: %s\n", error->message), EXIT_FAILURE;
  Campaign self = {generator, toolchain, argv[3], {{0}}};
  GThreadPool *pool = g_thread_pool_new(judge_seed, &self, (int)settings.workers, TRUE, NULL);
  for (guint seed = first; seed < first + count; seed++)
    g_thread_pool_push(pool, GUINT_TO_POINTER(seed), NULL);
  g_thread_pool_free(pool, FALSE, TRUE);
  printf("%s against %s\n", toolchain->suspect->text, toolchain->reference->text);
  print_counts(&self);
  return EXIT_SUCCESS;
}
