#include "oracle/reference/ranking.h"

#include "oracle/reference/shape.h"

#include <math.h>

/* A launch is cut down to about this many thread-instructions, which the slicer runs in a second.
 * A block that takes more than the second number is not sliced. */
enum { WANTED_STEPS = 8000000, MOST_STEPS = 80000000 };

/* At most this many wrong numbers are sliced, and as many right ones. */
enum { MOST_SAMPLES = 1 << 16 };

/* The values to slice, and the blocks that wrote them. */
typedef struct {
  const Slicing *slicing;
  GArray *samples, *blocks;
  GHashTable *chosen;   /* the same blocks; the keys are their numbers plus 1 */
  guint64 room;         /* how many blocks may be run, or G_MAXUINT64 for all */
  guint64 wrong, right; /* among the samples */
} Sampler;

static Sampler sampler_start(const Slicing *slicing) {
  const Launch *launch = slicing->comparison->launch;
  guint64 per_block = slicing->steps / (launch_threads(launch) / launch_block_threads(launch));
  return (Sampler){slicing, g_array_new(FALSE, FALSE, sizeof(PtxSample)),
                   g_array_new(FALSE, FALSE, sizeof(guint64)), g_hash_table_new(NULL, NULL),
                   .room = slicing->steps <= WANTED_STEPS ? G_MAXUINT64
                           : per_block > MOST_STEPS       ? 0
                                                    : MAX(WANTED_STEPS / MAX(per_block, 1), 1)};
}

static void sampler_clear(Sampler *self) {
  g_array_unref(self->samples);
  g_array_unref(self->blocks);
  g_hash_table_unref(self->chosen);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sampler, sampler_clear)

/* Adds a number that the kernel wrote, unless that takes more than `room` blocks in all. */
static void add_sample(Sampler *self, NumberPlace place, gboolean wrong, guint64 room) {
  const ReferenceComparison *comparison = self->slicing->comparison;
  guint64 thread = comparison_writer(comparison, place.allocation, place.index);
  if (thread == LAUNCH_NO_THREAD) return;
  guint64 block = thread / launch_block_threads(comparison->launch);
  if (!g_hash_table_contains(self->chosen, GSIZE_TO_POINTER(block + 1))) {
    if (self->blocks->len >= room) return;
    g_hash_table_add(self->chosen, GSIZE_TO_POINTER(block + 1));
    g_array_append_val(self->blocks, block);
  }
  const Leaf *leaf = &g_array_index(comparison->buffers[place.allocation].leaves, Leaf, place.leaf);
  gsize size = launch_allocation(comparison->launch, place.allocation)->element->size;
  PtxSample sample = {place.allocation, place.index * size + leaf->bit_offset / 8,
                      leaf->bit_width ? 1 : leaf->type->size, wrong};
  g_array_append_val(self->samples, sample);
  ++*(wrong ? &self->wrong : &self->right);
}

/* Adds the wrong or the right numbers of a buffer, from `origin` on and around its end. The right
 * members of a wrong element count as right. */
static void add_samples(Sampler *self, NumberPlace origin, gboolean wrong, guint64 room) {
  const ReferenceComparison *comparison = self->slicing->comparison;
  const BufferComparison *buffer = &comparison->buffers[origin.allocation];
  const guint64 *count = wrong ? &self->wrong : &self->right;
  for (guint64 i = 0; i < buffer->count && *count < MOST_SAMPLES; i++) {
    NumberPlace place = {origin.allocation, 0, (origin.index + i) % buffer->count};
    for (; buffer->states[place.index] && place.leaf < buffer->leaves->len; place.leaf++)
      if (comparison_is_wrong(comparison, place) == wrong) add_sample(self, place, wrong, room);
  }
}

static GArray *slice(const Sampler *self) {
  const Slicing *slicing = self->slicing;
  if (!self->samples->len) return NULL;
  PtxOptions options = {.budget = 2 * (guint64)MOST_STEPS,
                        .blocks = self->room == G_MAXUINT64 ? NULL : self->blocks};
  return ptx_slice_samples(slicing->program, slicing->comparison->launch, self->samples, &options,
                           slicing->cancellable);
}

typedef struct {
  RankedLine line;
  double score;
  guint complexity;
} ScoredLine;

static RankedLine line_of(const Slicing *slicing, const PtxFragment *fragment) {
  return (RankedLine){case_find(slicing->test_case, fragment->line.file), fragment->line.line,
                      fragment->wrong, fragment->right};
}

/* Among lines that feed the same values, a slip is likeliest where most is calculated, and least
 * likely in a thread's index. The head of a function, which only takes the arguments, gets 0. */
static guint complexity_of(const Tokens *tokens, guint line) {
  guint first, end, count = 2;
  shape_line_tokens(tokens, line, &first, &end);
  for (guint i = first; i < end; i++) {
    if (tokens_is_any(tokens, i, "__global__ __device__") && !tokens_is_any(tokens, end - 1, "; }"))
      return 0;
    if (tokens_is(tokens, i, "blockIdx")) return 1;
    count += tokens_is_any(tokens, i, "+ - * / % < > <= >= == != << >> & | ^ ? [ += -= *=");
  }
  return count;
}

/* Keeps the highest score of each line. */
static void add_score(GArray *lines, ScoredLine scored) {
  for (guint i = 0; i < lines->len; i++) {
    ScoredLine *known = &g_array_index(lines, ScoredLine, i);
    if (known->line.file != scored.line.file || known->line.line != scored.line.line) continue;
    if (scored.score > known->score) *known = scored;
    return;
  }
  g_array_append_val(lines, scored);
}

static int likeliest_first(gconstpointer one, gconstpointer other) {
  const ScoredLine *a = one, *b = other;
  if (a->score != b->score) return a->score > b->score ? -1 : 1;
  return (int)b->complexity - (int)a->complexity;
}

static GArray *score_lines(const Sampler *sampler, const GArray *fragments, gboolean written) {
  GArray *lines = g_array_new(FALSE, FALSE, sizeof(ScoredLine));
  for (guint i = 0; fragments && i < fragments->len; i++) {
    const PtxFragment *fragment = &g_array_index(fragments, PtxFragment, i);
    if (written ? !fragment->wrong : !fragment->branches || !(fragment->right + fragment->wrong))
      continue;
    /* If the number was never written, the conditions around the stores go from the outside in. */
    double wrong = (double)fragment->wrong, all = wrong + (double)fragment->right;
    double score = written ? wrong / sqrt((double)sampler->wrong * all) : 1.0 / (i + 1);
    add_score(lines, (ScoredLine){line_of(sampler->slicing, fragment), score, 0});
  }
  g_autoptr(GPtrArray) tokens = tokens_array_new(sampler->slicing->test_case->sources);
  for (guint i = lines->len; i-- > 0;) {
    ScoredLine *scored = &g_array_index(lines, ScoredLine, i);
    scored->complexity = complexity_of(tokens->pdata[scored->line.file], scored->line.line);
    if (!scored->complexity) g_array_remove_index(lines, i);
  }
  g_array_sort(lines, likeliest_first);
  return lines;
}

GArray *ranking_new(const Slicing *slicing, NumberPlace wrong, Discrepancy *discrepancy) {
  g_auto(Sampler) sampler = sampler_start(slicing);
  add_samples(&sampler, wrong, TRUE, sampler.room - sampler.room / 2);
  add_samples(&sampler, wrong, FALSE, sampler.room);
  discrepancy->sampled_wrong = sampler.wrong;
  discrepancy->sampled_right = sampler.right;
  g_autoptr(GArray) fragments = slice(&sampler);
  g_autoptr(GArray) scored =
      score_lines(&sampler, fragments,
                  comparison_is_written(slicing->comparison, wrong.allocation, wrong.index));
  GArray *lines = g_array_new(FALSE, FALSE, sizeof(RankedLine));
  for (guint i = 0; i < scored->len; i++)
    g_array_append_val(lines, g_array_index(scored, ScoredLine, i).line);
  return lines;
}

GArray *ranking_lines_of_pins(const Slicing *slicing, NumberPlace wrong,
                              const Discrepancy *discrepancy) {
  g_auto(Sampler) sampler = sampler_start(slicing);
  for (guint i = 0; i < (discrepancy->pins[0].written ? 1 : discrepancy->pin_count); i++) {
    NumberPlace place = wrong;
    place.index += discrepancy->pins[i].offset;
    add_sample(&sampler, place, TRUE, sampler.room);
  }
  g_autoptr(GArray) fragments = slice(&sampler);
  if (!fragments) return NULL;
  GArray *lines = g_array_new(FALSE, FALSE, sizeof(RankedLine));
  for (guint i = 0; i < fragments->len; i++) {
    const PtxFragment *fragment = &g_array_index(fragments, PtxFragment, i);
    RankedLine line = fragment->wrong ? line_of(slicing, fragment) : (RankedLine){0};
    if (line.line) g_array_append_val(lines, line);
  }
  return lines;
}
