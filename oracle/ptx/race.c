#include "oracle/ptx/race.h"

#include "oracle/ptx/order.h"

/* An access, from the top down: its thread's id, its block's time, its place, and these bits. The
 * launch decides how wide each field is. 0 is no access. */
typedef guint64 Stamp;

enum {
  STAMP_MANNER = 7,
  STAMP_BLOCK_SCOPE = 8,
  STAMP_STALE = 16, /* the value has changed since */
  STAMP_PLACE_SHIFT = 5,
};

typedef struct {
  Stamp writes[2], reads[2]; /* the latest first */
} Cell;

enum { PAGE_SHIFT = 10, PAGE_BYTES = 1 << PAGE_SHIFT };

/* Its cells are as wide as the narrowest access so far, and at most 8 bytes. */
struct Page {
  guint cell_shift;
  Cell cells[];
};

void ptx_race_start(Run *run) {
  guint64 blocks = launch_threads(run->launch) / launch_block_threads(run->launch);
  run->races.time_shift = STAMP_PLACE_SHIFT + g_bit_storage(run->program->places->len);
  run->races.thread_shift = 64 - THREAD_INDEX_BITS - g_bit_storage(blocks);
  int time_bits = (int)run->races.thread_shift - (int)run->races.time_shift;
  if (blocks > G_MAXINT32 || time_bits < 2) {
    ptx_give_up(run, "cannot look for races among so many threads");
    return;
  }
  run->races.time_limit = ptx_ones(MIN(time_bits, 32));
  run->races.on = launch_threads(run->launch) > 1;
}

static gsize page_count(const Region *region) { return region->size / PAGE_BYTES + 1; }

/* The last page of a region is no longer than it has to be. */
static gsize cell_count(const Region *region, gsize page, guint cell_shift) {
  return ((MIN(region->size - page * PAGE_BYTES, PAGE_BYTES) - 1) >> cell_shift) + 1;
}

void ptx_race_forget(Region *region) {
  for (gsize i = 0; region->pages && i < page_count(region); i++) {
    Page *page = region->pages[i];
    if (page) memset(page->cells, 0, cell_count(region, i, page->cell_shift) * sizeof(Cell));
  }
}

void ptx_race_free(Region *region) {
  for (gsize i = 0; region->pages && i < page_count(region); i++) g_free(region->pages[i]);
  g_clear_pointer(&region->pages, g_free);
}

G_GNUC_NO_INLINE static Page *refine(Region *region, gsize index, guint size) {
  if (!region->pages) region->pages = g_new0(Page *, page_count(region));
  guint shift = MIN(__builtin_ctz(size), 3);
  gsize count = cell_count(region, index, shift);
  Page *old = region->pages[index], *page = g_malloc0(sizeof(Page) + count * sizeof(Cell));
  page->cell_shift = shift;
  for (gsize i = 0; old && i < count; i++)
    page->cells[i] = old->cells[i >> (old->cell_shift - shift)];
  g_free(old);
  return region->pages[index] = page;
}

/* An access being checked. Since it is aligned, it lies in one page and covers whole cells. */
typedef struct {
  Thread *thread;
  const Span *span;
  Stamp stamp;
  Cell *cells;
  guint cell_size, cell_count;
} Visit;

static inline Visit visit(const Instruction *instruction, Thread *thread, const Span *span,
                          guint size, Manner manner) {
  Region *region = span->region;
  guint64 offset = span->bytes - region->bytes;
  Page *page = region->pages ? region->pages[offset >> PAGE_SHIFT] : NULL;
  if (G_UNLIKELY(!page || size >> page->cell_shift == 0))
    page = refine(region, offset >> PAGE_SHIFT, size);
  const Run *run = thread->run;
  Stamp stamp = thread->id << run->races.thread_shift |
                (guint64)thread->block->time << run->races.time_shift |
                (guint64)ptx_place(thread, instruction) << STAMP_PLACE_SHIFT |
                (instruction->flags & FLAG_CTA ? STAMP_BLOCK_SCOPE : 0) | manner;
  return (Visit){.thread = thread,
                 .span = span,
                 .stamp = stamp,
                 .cells = &page->cells[offset % PAGE_BYTES >> page->cell_shift],
                 .cell_size = 1 << page->cell_shift,
                 .cell_count = size >> page->cell_shift};
}

static inline guint64 stamp_thread(const Run *run, Stamp stamp) {
  return stamp >> run->races.thread_shift;
}

static inline guint32 stamp_time(const Run *run, Stamp stamp) {
  return stamp >> run->races.time_shift & run->races.time_limit;
}

static guint32 stamp_place(const Run *run, Stamp stamp) {
  return (stamp & ptx_ones(run->races.time_shift)) >> STAMP_PLACE_SHIFT;
}

typedef enum {
  DISTANCE_NONE, /* no access, or one behind a barrier */
  DISTANCE_THREAD,
  DISTANCE_WARP,
  DISTANCE_BLOCK,
  DISTANCE_DEVICE,
} Distance;

static inline Distance distance(const Thread *thread, Stamp stamp) {
  if (!stamp) return DISTANCE_NONE;
  guint64 difference = stamp_thread(thread->run, stamp) ^ thread->id;
  if (difference >> THREAD_INDEX_BITS) return DISTANCE_DEVICE;
  if (stamp_time(thread->run, stamp) < thread->block->barrier_time) return DISTANCE_NONE;
  return difference >= WARP_SIZE ? DISTANCE_BLOCK : difference ? DISTANCE_WARP : DISTANCE_THREAD;
}

static inline void remember(const Visit *self, Stamp pair[2]) {
  if (pair[0] && distance(self->thread, pair[0]) >= distance(self->thread, pair[1]))
    pair[1] = pair[0];
  pair[0] = self->stamp;
}

static gboolean is_ordered(const Thread *thread, Stamp stamp) {
  const Run *run = thread->run;
  return distance(thread, stamp) <= DISTANCE_THREAD ||
         ptx_order_knows(thread, stamp_thread(run, stamp), stamp_time(run, stamp));
}

/* Whether the two are made in ways that are meant to meet. */
static gboolean are_compatible(const Visit *self, Stamp other) {
  Manner own = self->stamp & STAMP_MANNER, theirs = other & STAMP_MANNER;
  Manner weaker = MIN(own, theirs), stronger = MAX(own, theirs);
  if ((self->stamp | other) & STAMP_BLOCK_SCOPE && distance(self->thread, other) == DISTANCE_DEVICE)
    return FALSE;
  return weaker == MANNER_SEED ? stronger == MANNER_SWAP
                               : weaker >= MANNER_VOLATILE && stronger >= MANNER_STRONG;
}

static inline gboolean conflicts(const Visit *self, Stamp other) {
  return distance(self->thread, other) > DISTANCE_THREAD && !are_compatible(self, other) &&
         !is_ordered(self->thread, other);
}

/* Whether it is a store of the value that the memory holds now. */
static gboolean stored_present_value(Stamp write) {
  return write && !(write & STAMP_STALE) && (write & STAMP_MANNER) < MANNER_ATOMIC;
}

G_GNUC_NO_INLINE static void report(const Visit *self, const char *verb, Stamp other,
                                    const char *other_verb) {
  Run *run = self->thread->run;
  const Region *region = self->span->region;
  g_autofree char *place = ptx_memory_describe(region, self->span->bytes - region->bytes);
  g_autofree char *who =
      launch_describe_thread(run->launch, ptx_thread_number(run, stamp_thread(run, other)));
  Site site = {self->thread->id, stamp_place(run, self->stamp), stamp_place(run, other)};
  ptx_report(run, VERDICT_RACE, site, "%s %s, which %s %s, and nothing orders the two", verb, place,
             who, other_verb);
  run->races.on = FALSE;
}

void ptx_race_read(const Instruction *instruction, Thread *thread, const Span *span, guint size,
                   Manner manner) {
  Visit self = visit(instruction, thread, span, size, manner);
  for (Cell *cell = self.cells; cell < self.cells + self.cell_count; cell++) {
    for (guint i = 0; i < 2 && cell->writes[i]; i++) {
      Stamp write = cell->writes[i], twin = cell->writes[!i];
      /* It makes no difference which of two stores of one value the read sees. */
      if (conflicts(&self, write) &&
          !(stored_present_value(write) && stored_present_value(twin) && is_ordered(thread, twin)))
        report(&self, "reads", write, "writes");
    }
    remember(&self, cell->reads);
  }
}

static void write_cell(const Visit *self, Cell *cell, gboolean changes) {
  if (changes)
    for (guint i = 0; i < 2; i++) {
      cell->writes[i] |= cell->writes[i] ? STAMP_STALE : 0;
      cell->reads[i] |= cell->reads[i] ? STAMP_STALE : 0;
    }
  /* Storing a value again harms neither its first store nor the reads that followed that. */
  gboolean repeats = stored_present_value(self->stamp) && stored_present_value(cell->writes[0]) &&
                     !is_ordered(self->thread, cell->writes[0]);
  for (guint i = 0; i < 2; i++) {
    Stamp write = cell->writes[i], read = cell->reads[i];
    if (!(stored_present_value(self->stamp) && stored_present_value(write)) &&
        conflicts(self, write))
      report(self, "writes", write, "also writes");
    if (!(repeats && !(read & STAMP_STALE)) && conflicts(self, read))
      report(self, "writes", read, "reads");
  }
  remember(self, cell->writes);
}

void ptx_race_write(const Instruction *instruction, Thread *thread, const Span *span, guint size,
                    const Value *value, Manner manner) {
  Visit self = visit(instruction, thread, span, size, manner);
  guint64 unset = span->unset ? ptx_get(span->unset, size) : 0;
  guint64 changed = ((ptx_get(span->bytes, size) ^ value->bits) & ~unset) | (unset ^ value->unset);
  for (guint i = 0; i < self.cell_count; i++)
    write_cell(&self, &self.cells[i],
               (changed >> 8 * i * self.cell_size & ptx_ones(8 * self.cell_size)) != 0);
}
