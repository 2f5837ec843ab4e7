#include "oracle/sides/ptx/happens_before.h"

/* The facts that were published at one address. A channel never copies them to a reader, which
 * would cost the square of the number of threads. The reader keeps the channel's version instead,
 * and facts are looked up only when two accesses conflict. */
typedef struct {
  guint64 address;
  guint64 block; /* 1 + the number of the only block that can see it, or 0 */
  guint32 version;
  GArray *facts;      /* of Fact; the first is none */
  GHashTable *latest; /* the last Fact about each subject */
  GHashTable *links;  /* the same, for the other channels that its writers had acquired */
  guint64 search;     /* the number of the last search that visited it */
  guint32 searched;   /* the latest version that this search has seen */
} SyncChannel;

typedef struct {
  guint32 version; /* of the channel, from which on this holds */
  guint32 bound;   /* a time; for a link, a version of the other channel */
  guint previous;  /* about the same subject */
} Fact;

typedef struct {
  SyncChannel *channel;
  guint32 version;
} Acquired;

struct Order {
  GHashTable *channels;
  guint64 searches;
  GArray *pending;
};

/* A fact is about all accesses of a thread, about its writes to the channel's own address, or about
 * all accesses of a block. */
static gpointer thread_subject(guint64 id) { return GSIZE_TO_POINTER(id << 2); }
static gpointer signal_subject(guint64 id) { return GSIZE_TO_POINTER(id << 2 | 1); }
static gpointer block_subject(guint64 number) { return GSIZE_TO_POINTER(number << 2 | 2); }

static guint channel_hash(gconstpointer key) {
  const SyncChannel *self = key;
  return ptx_mix(self->address + ptx_mix(self->block));
}

static gboolean channel_equal(gconstpointer left, gconstpointer right) {
  const SyncChannel *a = left, *b = right;
  return a->address == b->address && a->block == b->block;
}

static void channel_free(gpointer data) {
  SyncChannel *self = data;
  g_array_unref(self->facts);
  g_hash_table_unref(self->latest);
  g_hash_table_unref(self->links);
  g_free(self);
}

void ptx_order_free(PtxRun *run) {
  if (!run->order) return;
  g_hash_table_unref(run->order->channels);
  g_array_unref(run->order->pending);
  g_free(run->order);
}

static SyncChannel channel_key(const Thread *thread, guint64 address, Scope scope) {
  return (SyncChannel){.address = address,
                       .block = scope == SCOPE_BLOCK ? thread->block->number + 1 : 0};
}

static SyncChannel *open_channel(PtxRun *run, SyncChannel key) {
  if (!run->order) {
    run->order = g_new0(struct Order, 1);
    run->order->channels = g_hash_table_new_full(channel_hash, channel_equal, channel_free, NULL);
    run->order->pending = g_array_new(FALSE, FALSE, sizeof(Acquired));
  }
  SyncChannel *self = g_hash_table_lookup(run->order->channels, &key);
  if (self) return self;
  self = g_memdup2(&key, sizeof key);
  self->facts = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Fact)), 1);
  self->latest = g_hash_table_new(NULL, NULL);
  self->links = g_hash_table_new(NULL, NULL);
  g_hash_table_add(run->order->channels, self);
  return self;
}

/* The bound that a chain of facts gives at a version. */
static guint32 bound_at(const SyncChannel *self, gpointer latest, guint32 version) {
  const Fact *facts = &g_array_index(self->facts, Fact, 0);
  const Fact *fact = &facts[GPOINTER_TO_UINT(latest)];
  while (fact->version > version) fact = &facts[fact->previous];
  return fact->bound;
}

static void add_fact(SyncChannel *self, GHashTable *table, gpointer subject, guint32 bound) {
  if (bound == 0) return;
  Fact fact = {self->version, bound, GPOINTER_TO_UINT(g_hash_table_lookup(table, subject))};
  if (g_array_index(self->facts, Fact, fact.previous).bound >= bound) return;
  g_hash_table_insert(table, subject, GUINT_TO_POINTER(self->facts->len));
  g_array_append_val(self->facts, fact);
}

static void add_link(gpointer other, gpointer version, gpointer data) {
  SyncChannel *self = data;
  if (other != self) add_fact(self, self->links, other, GPOINTER_TO_UINT(version));
}

static void add_pending(gpointer channel, gpointer version, gpointer pending) {
  g_array_append_vals(pending, &(Acquired){channel, GPOINTER_TO_UINT(version)}, 1);
}

static gboolean search_channels(const Thread *thread, guint64 id, guint32 time, guint64 signal) {
  struct Order *order = thread->run->order;
  GArray *pending = g_array_set_size(order->pending, 0);
  if (thread->knowledge.acquired)
    g_hash_table_foreach(thread->knowledge.acquired, add_pending, pending);
  if (thread->block->acquired) g_hash_table_foreach(thread->block->acquired, add_pending, pending);
  order->searches++;
  for (guint i = 0; i < pending->len; i++) {
    Acquired acquired = g_array_index(pending, Acquired, i);
    SyncChannel *channel = acquired.channel;
    if (channel->search == order->searches && channel->searched >= acquired.version) continue;
    channel->search = order->searches;
    channel->searched = acquired.version;
    gpointer subjects[] = {thread_subject(id), block_subject(id >> THREAD_INDEX_BITS),
                           signal_subject(id)};
    for (guint j = 0; j < (signal && channel->address == signal ? 3U : 2U); j++)
      if (time <
          bound_at(channel, g_hash_table_lookup(channel->latest, subjects[j]), acquired.version))
        return TRUE;
    GHashTableIter links;
    gpointer other, latest;
    g_hash_table_iter_init(&links, channel->links);
    while (g_hash_table_iter_next(&links, &other, &latest))
      add_pending(other, GUINT_TO_POINTER(bound_at(channel, latest, acquired.version)), pending);
  }
  return FALSE;
}

gboolean ptx_order_knows(const Thread *thread, guint64 id, guint32 time, guint64 signal) {
  if ((id ^ thread->id) < WARP_SIZE && time < thread->knowledge.lanes[id % WARP_SIZE]) return TRUE;
  return thread->run->order && search_channels(thread, id, time, signal);
}

static guint32 tick(PtxRun *run, Block *block) {
  if (block->time < run->races.time_limit) return ++block->time;
  ptx_give_up(run, "cannot look for races across so many synchronizations");
  return block->time;
}

static void learn(gpointer channel, gpointer version, gpointer data) {
  GHashTable **acquired = data;
  if (!*acquired) *acquired = g_hash_table_new(NULL, NULL);
  if (GPOINTER_TO_UINT(g_hash_table_lookup(*acquired, channel)) < GPOINTER_TO_UINT(version))
    g_hash_table_insert(*acquired, channel, version);
}

static void learn_all(GHashTable **acquired, GHashTable *from) {
  if (from) g_hash_table_foreach(from, learn, acquired);
}

void ptx_order_join_block(PtxRun *run, Block *block) {
  if (!run->races.on) return;
  block->barrier_time = tick(run, block);
  /* A common pattern: the threads that wrote each fence, and after a barrier one thread sets the
   * flag. */
  gboolean fenced = block->fenced[SCOPE_BLOCK];
  for (Scope scope = 0; scope < SCOPE_COUNT; scope++) {
    if (block->fenced[scope]) block->released[scope] = block->barrier_time;
    block->fenced[scope] = FALSE;
  }
  for (guint i = 0; (run->order || fenced) && i < run->warp_count; i++) {
    FOR_EACH_BIT(lane, block->warps[i].live) {
      Knowledge *knowledge = &block->warps[i].lanes[lane]->knowledge;
      learn_all(&block->acquired, knowledge->acquired);
      g_clear_pointer(&knowledge->acquired, g_hash_table_unref);
      knowledge->just_fenced |= fenced;
    }
  }
}

void ptx_order_join_lanes(Thread *const lanes[WARP_SIZE], guint32 members) {
  const Thread *first = lanes[__builtin_ctz(members)];
  if (!first->run->races.on) return;
  guint32 now = tick(first->run, first->block), times[WARP_SIZE] = {0};
  FOR_EACH_BIT(lane, members) {
    const Knowledge *knowledge = &lanes[lane]->knowledge;
    FOR_EACH_BIT(other, ~members) times[other] = MAX(times[other], knowledge->lanes[other]);
  }
  /* Lanes that have ended count as having arrived, as they do at a barrier. */
  FOR_EACH_BIT(lane, members | ~ptx_warp(first)->live) times[lane] = now;
  FOR_EACH_BIT(lane, members) memcpy(lanes[lane]->knowledge.lanes, times, sizeof times);
}

void ptx_order_share_acquired(Thread *const lanes[WARP_SIZE], guint32 members) {
  if (!lanes[__builtin_ctz(members)]->run->order) return;
  g_autoptr(GHashTable) acquired = NULL;
  FOR_EACH_BIT(lane, members) learn_all(&acquired, lanes[lane]->knowledge.acquired);
  FOR_EACH_BIT(lane, members) learn_all(&lanes[lane]->knowledge.acquired, acquired);
}

void ptx_order_fence(Thread *thread, Scope widest) {
  if (!thread->run->races.on) return;
  Block *block = thread->block;
  guint32 now = tick(thread->run, block);
  for (Scope scope = 0; scope <= widest; scope++) {
    thread->knowledge.fences[scope].time = now;
    thread->knowledge.fences[scope].barrier = block->barrier_time;
    block->fenced[scope] = TRUE;
  }
  thread->knowledge.just_fenced = TRUE;
}

static void publish(Thread *thread, SyncChannel key, guint32 own_time, guint32 block_time) {
  const Knowledge *knowledge = &thread->knowledge;
  SyncChannel *channel = open_channel(thread->run, key);
  channel->version++;
  add_fact(channel, channel->latest, thread_subject(thread->id), own_time);
  add_fact(channel, channel->latest, signal_subject(thread->id), thread->block->time + 1);
  add_fact(channel, channel->latest, block_subject(thread->block->number), block_time);
  for (guint lane = 0; lane < WARP_SIZE; lane++)
    if (knowledge->lanes[lane] > block_time)
      add_fact(channel, channel->latest, thread_subject(thread->id - ptx_lane(thread) + lane),
               knowledge->lanes[lane]);
  if (knowledge->acquired) g_hash_table_foreach(knowledge->acquired, add_link, channel);
  if (thread->block->acquired) g_hash_table_foreach(thread->block->acquired, add_link, channel);
}

void ptx_order_release(Thread *thread, guint64 address, gboolean fences, Scope widest) {
  if (!thread->run->races.on) return;
  if (fences) ptx_order_fence(thread, widest);
  if (address >> 62 == WINDOW_SHARED) widest = SCOPE_BLOCK;
  guint32 published = 0;
  for (int scope = widest; scope >= 0; scope--) {
    guint32 own_time = thread->knowledge.fences[scope].time;
    guint32 block_time =
        MAX(thread->knowledge.fences[scope].barrier, thread->block->released[scope]);
    if (MAX(own_time, block_time) <= published) continue;
    publish(thread, channel_key(thread, address, scope), own_time, block_time);
    published = MAX(own_time, block_time);
  }
}

void ptx_order_acquire(Thread *thread, guint64 address) {
  if (!thread->run->order || !thread->run->races.on) return;
  for (Scope scope = 0; scope < SCOPE_COUNT; scope++) {
    SyncChannel key = channel_key(thread, address, scope);
    SyncChannel *channel = g_hash_table_lookup(thread->run->order->channels, &key);
    if (channel) learn(channel, GUINT_TO_POINTER(channel->version), &thread->knowledge.acquired);
  }
}

void ptx_order_arrive(Thread *thread, guint64 address) {
  if (thread->run->races.on)
    publish(thread, channel_key(thread, address, SCOPE_BLOCK), tick(thread->run, thread->block),
            thread->block->barrier_time);
}
