#include "oracle/sides/ptx/race.h"

#include "oracle/sides/ptx/happens_before.h"

/* A stamp is an access packed into 64 bits. From the top down: its thread's id, its block's time,
 * its place, and the STAMP_ bits. The launch decides how wide each field is. 0 is no access. */
typedef guint64 Stamp;

enum {
  STAMP_ACCESS_KIND = 7,
  STAMP_BLOCK_SCOPE = 8,
  STAMP_STALE = 16, /* the value has changed since */
  STAMP_LIBRARY = 32,
  STAMP_PLACE_SHIFT = 6,
};

typedef struct {
  Stamp writes[2], reads[2]; /* the latest first */
} Cell;

enum { PAGE_SHIFT = 10, PAGE_BYTES = 1 << PAGE_SHIFT };

/* The cells for PAGE_BYTES of a region. Each is as wide as the narrowest access so far, and at most
 * 8 bytes. */
struct RacePage {
  guint cell_shift;
  Cell cells[];
};

void ptx_race_start(PtxRun *run) {
  guint64 blocks = launch_threads(run->launch) / launch_block_threads(run->launch);
  run->races.time_shift = STAMP_PLACE_SHIFT + g_bit_storage(run->program->places->len);
  run->races.thread_shift = 64 - THREAD_INDEX_BITS - g_bit_storage(blocks);
  int time_bits = (int)run->races.thread_shift - (int)run->races.time_shift;
  if (blocks > G_MAXINT32 || time_bits < 2) {
    ptx_give_up(run, "cannot look for races among so many threads");
    return;
  }
  run->races.time_limit = ptx_ones(MIN(time_bits, 32));
  run->races.on = launch_threads(run->launch) > 1 || run->program->loads_read_only;
}

/* Pages begin at an aligned address, which is this many bytes before the region. */
static inline guint skew(const PtxRegion *region) { return region->address % WIDEST_ACCESS; }

static gsize page_count(const PtxRegion *region) {
  return (skew(region) + region->size) / PAGE_BYTES + 1;
}

/* The last page of a region is no longer than it has to be. */
static gsize cell_count(const PtxRegion *region, gsize page, guint cell_shift) {
  return ((MIN(skew(region) + region->size - page * PAGE_BYTES, PAGE_BYTES) - 1) >> cell_shift) + 1;
}

void ptx_race_forget(PtxRegion *region) {
  for (gsize i = 0; region->pages && i < page_count(region); i++) {
    RacePage *page = region->pages[i];
    if (page) memset(page->cells, 0, cell_count(region, i, page->cell_shift) * sizeof(Cell));
  }
}

void ptx_race_free(PtxRegion *region) {
  for (gsize i = 0; region->pages && i < page_count(region); i++) g_free(region->pages[i]);
  g_clear_pointer(&region->pages, g_free);
}

G_GNUC_NO_INLINE static RacePage *refine(PtxRegion *region, gsize index, guint size) {
  if (!region->pages) region->pages = g_new0(RacePage *, page_count(region));
  guint shift = MIN(__builtin_ctz(size), 3);
  gsize count = cell_count(region, index, shift);
  RacePage *old = region->pages[index], *page = g_malloc0(sizeof(RacePage) + count * sizeof(Cell));
  page->cell_shift = shift;
  for (gsize i = 0; old && i < count; i++)
    page->cells[i] = old->cells[i >> (old->cell_shift - shift)];
  g_free(old);
  return region->pages[index] = page;
}

typedef enum {
  DISTANCE_NONE, /* no access, or one that a barrier has ordered */
  DISTANCE_THREAD,
  DISTANCE_WARP,
  DISTANCE_BLOCK,
  DISTANCE_DEVICE,
} Distance;

/* The access being checked, in the terms that make it quick to compare with others. */
typedef struct {
  Stamp stamp;
  Stamp thread_unit; /* the lowest bit of the thread's id */
  Stamp barrier;     /* the time of its block's last barrier, in its field */
} AccessKey;

PTX_INLINE AccessKey access_key(const Instruction *instruction, const Thread *thread,
                                AccessKind access_kind) {
  const PtxRun *run = thread->run;
  return (AccessKey){.stamp = thread->id << run->races.thread_shift |
                              (guint64)thread->block->time << run->races.time_shift |
                              (guint64)ptx_place(thread, instruction) << STAMP_PLACE_SHIFT |
                              (instruction->flags & FLAG_CTA ? STAMP_BLOCK_SCOPE : 0) |
                              (instruction->flags & FLAG_LIBRARY ? STAMP_LIBRARY : 0) | access_kind,
                     .thread_unit = 1ULL << run->races.thread_shift,
                     .barrier = (guint64)thread->block->barrier_time << run->races.time_shift};
}

PTX_INLINE Distance distance(AccessKey self, Stamp other) {
  Stamp difference = self.stamp ^ other;
  if (!other) return DISTANCE_NONE;
  if (difference >= self.thread_unit << THREAD_INDEX_BITS) return DISTANCE_DEVICE;
  if ((other & (self.thread_unit - 1)) < self.barrier) return DISTANCE_NONE;
  return DISTANCE_THREAD + (difference >= self.thread_unit) +
         (difference >= self.thread_unit * WARP_SIZE);
}

PTX_INLINE gboolean is_foreign(AccessKey self, Stamp other) {
  return distance(self, other) > DISTANCE_THREAD;
}

PTX_INLINE void remember(AccessKey self, Stamp pair[2]) {
  if (pair[0] && distance(self, pair[0]) >= distance(self, pair[1])) pair[1] = pair[0];
  pair[0] = self.stamp;
}

/* Since an access is aligned, it lies in one page and covers whole cells. */
PTX_INLINE Cell *first_cell(const MemoryView *view, guint size, guint *cell_shift) {
  PtxRegion *region = view->region;
  guint64 offset = view->bytes - region->bytes + skew(region);
  RacePage *page = region->pages ? region->pages[offset >> PAGE_SHIFT] : NULL;
  if (G_UNLIKELY(!page || size >> page->cell_shift == 0))
    page = refine(region, offset >> PAGE_SHIFT, size);
  *cell_shift = page->cell_shift;
  return &page->cells[offset % PAGE_BYTES >> page->cell_shift];
}

/* An access to a cell whose history needs a closer look. */
typedef struct {
  AccessKey key;
  const Thread *thread;
  const MemoryView *view;
} CellAccess;

static guint64 stamp_thread(const PtxRun *run, Stamp stamp) {
  return stamp >> run->races.thread_shift;
}

static guint32 stamp_place(const PtxRun *run, Stamp stamp) {
  return (stamp & ptx_ones(run->races.time_shift)) >> STAMP_PLACE_SHIFT;
}

static Ordered is_ordered(const CellAccess *self, Stamp other) {
  if (!is_foreign(self->key, other)) return ORDERED_BY_MODEL;
  const PtxRun *run = self->thread->run;
  const PtxRegion *region = self->view->region;
  guint64 address = region->address + (self->view->bytes - region->bytes);
  return ptx_order_knows(self->thread, stamp_thread(run, other),
                         other >> run->races.time_shift & run->races.time_limit,
                         (other & STAMP_ACCESS_KIND) >= ACCESS_KIND_VOLATILE ? address : 0);
}

/* Whether two accesses are of kinds that may be concurrent, such as two atomics. */
static gboolean are_compatible(AccessKey self, Stamp other) {
  AccessKind own = self.stamp & STAMP_ACCESS_KIND, theirs = other & STAMP_ACCESS_KIND;
  AccessKind weaker = MIN(own, theirs), stronger = MAX(own, theirs);
  if ((self.stamp | other) & STAMP_BLOCK_SCOPE && distance(self, other) == DISTANCE_DEVICE)
    return FALSE;
  return weaker == ACCESS_KIND_CAS_GUESS
             ? stronger == ACCESS_KIND_SWAP
             : weaker >= ACCESS_KIND_VOLATILE && stronger >= ACCESS_KIND_STRONG;
}

/* Whether a write was a store of the value that the memory holds now. */
static gboolean stored_present_value(Stamp write) {
  return write && !(write & STAMP_STALE) && (write & STAMP_ACCESS_KIND) < ACCESS_KIND_ATOMIC;
}

static char *describe(const CellAccess *self) {
  return ptx_region_describe(self->view->region, self->view->bytes - self->view->region->bytes);
}

static PtxSite site_of(const CellAccess *self, Stamp other) {
  const PtxRun *run = self->thread->run;
  return (PtxSite){self->thread->id, stamp_place(run, self->key.stamp), stamp_place(run, other)};
}

/* A library's own kernel has races that it knows to be harmless: on a slot of shared memory that
 * nobody reads, or between blocks that wait for each other with no fence. In one that only applies
 * the user's operation to the user's memory, the race comes from its arguments. */
static gboolean is_library_matter(const CellAccess *self, Stamp other) {
  const PtxRun *run = self->thread->run;
  return run->kernel->is_library && self->key.stamp & other & STAMP_LIBRARY &&
         (self->view->region->space == SPACE_SHARED || run->listens);
}

static gboolean is_guess(AccessKey self, Stamp other) {
  return MIN(self.stamp & STAMP_ACCESS_KIND, other & STAMP_ACCESS_KIND) == ACCESS_KIND_CAS_GUESS;
}

/* Reports a race or a doubt, unless two conflicting accesses are compatible or ordered. */
static void check_pair(const CellAccess *self, const char *verb, Stamp other,
                       const char *other_verb) {
  static const char *const REASONS[] = {
      [DOUBT_ORDER] =
          ("a flag orders the two only in practice: the memory model needs a fence before "
           "it is written and after it is read, by the threads that do so"),
      [DOUBT_GUESS] =
          "a plain read gives a compare-and-swap its guess, which races by the memory model",
      [DOUBT_LIBRARY_RACE] = "nothing in the library's kernel orders the two"};
  PtxRun *run = self->thread->run;
  gboolean compatible = are_compatible(self->key, other);
  if (compatible && (!is_guess(self->key, other) || ptx_has_doubt(run, DOUBT_GUESS))) return;
  Ordered ordered = is_ordered(self, other);
  if (ordered == ORDERED_BY_MODEL) return;
  DoubtKind kind = ordered ? DOUBT_ORDER : compatible ? DOUBT_GUESS : DOUBT_LIBRARY_RACE;
  gboolean is_race = !ordered && !compatible && !is_library_matter(self, other);
  if (!is_race && ptx_has_doubt(run, kind)) return;
  g_autofree char *place = describe(self);
  g_autofree char *who =
      launch_describe_thread(run->launch, ptx_thread_number(run, stamp_thread(run, other)));
  g_autofree char *what = g_strdup_printf("%s %s, which %s %s", verb, place, who, other_verb);
  PtxSite site = site_of(self, other);
  if (!is_race) {
    ptx_doubt(run, kind, site.place, "a thread %s; %s", what, REASONS[kind]);
    return;
  }
  ptx_report(run, VERDICT_RACE, site, "%s, and nothing orders the two", what);
  run->races.on = FALSE;
}

G_GNUC_NO_INLINE static void report_stale(const CellAccess *self, Stamp write) {
  if (!ptx_is_first_finding(self->thread->run, VERDICT_UNDEFINED)) return;
  g_autofree char *place = describe(self);
  ptx_report(self->thread->run, VERDICT_UNDEFINED, site_of(self, write),
             "reads %s through the read-only cache, after the kernel has written it", place);
}

G_GNUC_NO_INLINE static void check_read(const CellAccess *self, const Cell *cell) {
  for (guint i = 0; i < 2; i++) {
    Stamp write = cell->writes[i], twin = cell->writes[!i];
    /* It makes no difference which of two stores of one value the read sees. */
    if (!(stored_present_value(write) && stored_present_value(twin) && is_ordered(self, twin)))
      check_pair(self, "reads", write, "writes");
  }
}

G_GNUC_NO_INLINE static void check_write(const CellAccess *self, const Cell *cell) {
  gboolean stores = stored_present_value(self->key.stamp);
  for (guint i = 0; i < 2; i++) {
    Stamp write = cell->writes[i], read = cell->reads[i];
    if (!(stores && stored_present_value(write))) check_pair(self, "writes", write, "also writes");
    /* Storing a value again does no harm to the reads that followed its first store. */
    if (is_foreign(self->key, read) &&
        !(stores && !(read & STAMP_STALE) && stored_present_value(cell->writes[0]) &&
          !is_ordered(self, cell->writes[0])))
      check_pair(self, "writes", read, "reads");
  }
}

void ptx_race_read(const Instruction *instruction, Thread *thread, const MemoryView *view,
                   guint size, AccessKind access_kind) {
  guint shift;
  Cell *cell = first_cell(view, size, &shift);
  AccessKey self = access_key(instruction, thread, access_kind);
  for (const Cell *end = cell + (size >> shift); cell < end; cell++) {
    if (G_UNLIKELY(is_foreign(self, cell->writes[0]) || is_foreign(self, cell->writes[1])))
      check_read(&(CellAccess){self, thread, view}, cell);
    if (G_UNLIKELY(instruction->flags & FLAG_READ_ONLY) && cell->writes[0])
      report_stale(&(CellAccess){self, thread, view}, cell->writes[0]);
    remember(self, cell->reads);
  }
}

void ptx_race_write(const Instruction *instruction, Thread *thread, const MemoryView *view,
                    guint size, const PtxValue *value, AccessKind access_kind) {
  guint shift;
  Cell *cell = first_cell(view, size, &shift);
  AccessKey self = access_key(instruction, thread, access_kind);
  guint64 unset = view->unset ? ptx_get(view->unset, size) : 0;
  guint64 changed = ((ptx_get(view->bytes, size) ^ value->bits) & ~unset) | (unset ^ value->unset);
  for (guint at = 0; at < size; at += 1 << shift, cell++) {
    Stamp stale = changed >> 8 * at % 64 & ptx_ones(8 << shift) ? STAMP_STALE : 0;
    gboolean foreign = FALSE;
    for (guint i = 0; i < 2; i++) {
      cell->writes[i] |= cell->writes[i] ? stale : 0;
      cell->reads[i] |= cell->reads[i] ? stale : 0;
      foreign |= is_foreign(self, cell->writes[i]) || is_foreign(self, cell->reads[i]);
    }
    if (foreign) check_write(&(CellAccess){self, thread, view}, cell);
    remember(self, cell->writes);
  }
}
