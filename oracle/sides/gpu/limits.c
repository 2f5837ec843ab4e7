#include "oracle/sides/gpu/limits.h"

/* These hold for all architectures. The rules for registers are those of cuda_occupancy.h. */
enum {
  WARP_THREADS = 32,
  BLOCK_REGISTERS = 64 << 10,
  THREAD_REGISTERS = 256,
  REGISTER_UNIT = 8, /* a thread gets a multiple of this many registers */
  WARP_UNIT = 4,     /* and a block gets registers for a multiple of this many warps */
  STACK_BYTES = 512 << 10,
  CLUSTER_BLOCKS = 16,
  /* With less shared, constant and local memory than this in all, no limit is near. */
  HARMLESS_BYTES = 40 << 10,
};

/* The shared memory of a block, for a kernel that asks for all it can have. */
static guint shared_limit(const char *arch) {
  guint number = g_ascii_strtoull(arch, NULL, 10);
  static const struct {
    guint last_arch, kib;
  } LIMITS[] = {{62, 48},  {72, 96}, {75, 64},   {80, 163}, {86, 99},
                {87, 163}, {89, 99}, {110, 227}, {121, 99}};
  for (guint i = 0; i < G_N_ELEMENTS(LIMITS); i++)
    if (number <= LIMITS[i].last_arch) return LIMITS[i].kib << 10;
  return G_MAXUINT;
}

static char *check_shared(const Launch *launch, guint64 static_bytes, const char *arch) {
  if (static_bytes + launch->shared_bytes <= shared_limit(arch)) return NULL;
  g_autofree char *besides =
      static_bytes ? g_strdup_printf(" besides the kernel's own %" G_GUINT64_FORMAT, static_bytes)
                   : g_strdup("");
  return g_strdup_printf(
      "it asks for %u bytes of shared memory%s, and a block of sm_%s can have %u",
      launch->shared_bytes, besides, arch, shared_limit(arch));
}

/* The text from `before`, the kernel's symbol and `after`, up to `end` or the end of all; NULL if
 * there is none. */
static char *cut_out(const char *text, const Module *module, const Launch *launch,
                     const char *before, const char *after, const char *end) {
  const char *symbol = launch->kernel ? g_hash_table_lookup(module->symbols, launch->kernel) : NULL;
  g_autofree char *opening = symbol ? g_strconcat(before, symbol, after, NULL) : NULL;
  const char *start = opening ? strstr(text, opening) : NULL;
  if (!start) return NULL;
  const char *stop = strstr(start + 1, end);
  return stop ? g_strndup(start, stop - start) : g_strdup(start);
}

/* Reads a directive such as `.maxntid 64, 1, 1`, and returns the product of its numbers; 0 if the
 * kernel has none. */
static guint64 read_extent(const char *head, const char *directive, guint extent[3]) {
  const char *at = strstr(head, directive);
  extent[0] = extent[1] = extent[2] = 1;
  if (!at) return 0;
  at += strlen(directive);
  for (guint i = 0; i < 3 && (!i || *at++ == ','); i++)
    extent[i] = g_ascii_strtoull(at, (char **)&at, 10);
  return (guint64)extent[0] * extent[1] * extent[2];
}

static char *check_cluster(const char *head, const Launch *launch) {
  guint cluster[3];
  guint64 blocks = read_extent(head, ".reqnctapercluster ", cluster);
  if (blocks > CLUSTER_BLOCKS)
    return g_strdup_printf("the kernel's cluster has %" G_GUINT64_FORMAT
                           " blocks, and no device allows more than %d",
                           blocks, CLUSTER_BLOCKS);
  /* With this directive, the grid counts clusters. */
  for (guint i = 0; blocks && !strstr(head, ".blocksareclusters") && i < 3; i++)
    if (launch->grid[i] % cluster[i])
      return g_strdup_printf("gridDim.%c is %u, which is no multiple of the %u in __cluster_dims__",
                             "xyz"[i], launch -> grid[i], cluster[i]);
  return NULL;
}

char *limits_check_declared(const Module *module, const Launch *launch, const char *arch) {
  g_autofree char *head = cut_out(module->ptx, module, launch, ".entry ", "(", "{");
  if (!head) return NULL;
  guint block[3];
  guint64 most = read_extent(head, ".maxntid ", block), threads = launch_block_threads(launch);
  if (most && threads > most)
    return g_strdup_printf("a block has %" G_GUINT64_FORMAT
                           " threads, and the kernel's __launch_bounds__ allow %" G_GUINT64_FORMAT,
                           threads, most);
  if (read_extent(head, ".reqntid ", block) && memcmp(block, launch->block, sizeof block) != 0)
    return g_strdup_printf("the kernel's __block_size__ requires blocks of (%u, %u, %u) threads",
                           block[0], block[1], block[2]);
  char *refusal = check_cluster(head, launch);
  return refusal ? refusal : check_shared(launch, 0, arch);
}

/* The sum of the numbers that the pattern's first group matches. */
static guint64 sum_matches(const char *pattern, const char *text) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  guint64 sum = 0;
  for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *number = g_match_info_fetch(match, 1);
    sum += g_ascii_strtoull(number, NULL, 10);
  }
  return sum;
}

gboolean limits_need_ptxas(const Module *module, const Launch *launch) {
  guint64 declared =
      sum_matches("\\.(?:shared|const|local) \\.align [^;=\\[]*\\[(\\d+)\\]", module->ptx);
  if (declared + launch->shared_bytes > HARMLESS_BYTES ||
      launch_block_threads(launch) * THREAD_REGISTERS > BLOCK_REGISTERS)
    return TRUE;
  /* What the front end passes on unchecked: inline PTX, register limits, undefined functions. */
  return !module->cubin &&
         g_regex_match_simple(
             "begin inline asm|\\.max(nreg|clusterrank)|\\.minnctapersm|"
             "\\.extern \\.func\\s+(\\(.*\\) )?+(?!vprintf|malloc|free|__assertfail)",
             module->ptx, G_REGEX_RAW, 0);
}

static guint64 round_up(guint64 number, guint unit) { return (number + unit - 1) / unit * unit; }

char *limits_check_resources(const Module *module, const Launch *launch, const char *arch) {
  g_autofree char *usage =
      cut_out(module->log, module, launch, "entry function '", "'", "Compiling entry function");
  if (!usage) return NULL;
  guint64 registers = sum_matches("Used (\\d+) registers", usage);
  guint64 threads = launch_block_threads(launch);
  guint64 fitting = BLOCK_REGISTERS / round_up(MAX(registers, 1), REGISTER_UNIT);
  fitting -= fitting % ((guint64)WARP_UNIT * WARP_THREADS);
  if (threads > fitting)
    return g_strdup_printf("a block has %" G_GUINT64_FORMAT " threads, and its %d registers are "
                           "enough for %" G_GUINT64_FORMAT " with the %" G_GUINT64_FORMAT
                           " that each needs",
                           threads, BLOCK_REGISTERS, fitting, registers);
  guint64 stack = sum_matches("(\\d+) bytes cumulative stack size", usage);
  if (stack > STACK_BYTES)
    return g_strdup_printf("a thread needs %" G_GUINT64_FORMAT
                           " bytes of local memory, and can have %d",
                           stack, STACK_BYTES);
  return check_shared(launch, sum_matches("(\\d+) bytes smem", usage), arch);
}
