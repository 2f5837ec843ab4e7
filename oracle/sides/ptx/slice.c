#include "oracle/sides/ptx/slice.h"

#include "oracle/sides/ptx/control_dependence.h"
#include "oracle/sides/ptx/locate.h"
#include "oracle/sides/ptx/set_pool.h"

enum { CHUNK_BYTES = 64, MEMORY_LIMIT = 400 << 20 };

/* The sets of some bytes of memory. */
typedef struct {
  guint64 owner; /* the Thread of local memory, the Block of shared memory, or 0 */
  guint64 index;
  guint32 sets[CHUNK_BYTES];
} SliceChunk;

/* The slicer's state for one thread. */
typedef struct {
  guint64 id;              /* of the thread; a Thread serves many in turn */
  GArray *dependences;     /* on branches and calls; the tags are sets */
  const Instruction *last; /* its results have yet to get `set` */
  guint32 set;
} Track;

struct Slicer {
  const PtxProgram *program;
  SetPool *sets;
  GHashTable *chunks;
  GHashTable *tracks; /* by Thread */
  PtxJoins *joins;
  guint32 *exchanged; /* by instruction: the union of the sets that threads exchanged there */
  guint32 synchronization;
  /* The members of the sets are the program's places, or else fragments (of PtxFragment). */
  GArray *fragments;
  guint32 *members; /* by instruction */
};

static guint chunk_hash(gconstpointer key) {
  const SliceChunk *self = key;
  return ptx_mix(ptx_mix(self->owner) + self->index);
}

static gboolean chunk_equal(gconstpointer left, gconstpointer right) {
  return memcmp(left, right, offsetof(SliceChunk, sets)) == 0;
}

static void track_free(gpointer data) {
  g_array_unref(((Track *)data)->dependences);
  g_free(data);
}

/* Cuts the code where the line changes, after each branch, and at each target of one. Fragment 0 is
 * all code that has no line. */
static void find_fragments(Slicer *self) {
  const PtxProgram *program = self->program;
  guint count = program->code->len;
  g_autofree guint8 *starts = g_malloc0(count + 1);
  for (guint i = 0; i < count; i++) {
    const Instruction *at = ptx_instruction(program, i);
    if (!i || at->place != at[-1].place) starts[i] = TRUE;
    if (at->kind == KIND_BRANCH) starts[i + 1] = starts[MIN(i + (guint64)at->offset, count)] = TRUE;
  }
  self->fragments = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(PtxFragment)), 1);
  for (guint i = 0; i < count; i++) {
    const Instruction *at = ptx_instruction(program, i);
    if (!at->place) continue;
    PtxFragment fragment = {.line = g_array_index(program->places, PtxLine, at->place)};
    if (starts[i]) g_array_append_val(self->fragments, fragment);
    self->members[i] = self->fragments->len - 1;
    g_array_index(self->fragments, PtxFragment, self->members[i]).branches = ptx_branches(at);
  }
}

Slicer *ptx_slicer_new(const PtxProgram *program, gboolean by_fragment) {
  Slicer *self = g_new(Slicer, 1);
  *self = (Slicer){.program = program,
                   .members = g_new0(guint32, program->code->len),
                   .chunks = g_hash_table_new_full(chunk_hash, chunk_equal, g_free, NULL),
                   .tracks = g_hash_table_new_full(NULL, NULL, NULL, track_free),
                   .joins = ptx_joins_new(program),
                   .exchanged = g_new0(guint32, program->code->len)};
  if (by_fragment) find_fragments(self);
  for (guint i = 0; !by_fragment && i < program->code->len; i++)
    self->members[i] = ptx_instruction(program, i)->place;
  self->sets = ptx_sets_new(by_fragment ? self->fragments->len : program->places->len);
  return self;
}

void ptx_slicer_free(Slicer *self) {
  ptx_sets_free(self->sets);
  g_hash_table_unref(self->chunks);
  g_hash_table_unref(self->tracks);
  ptx_joins_free(self->joins);
  g_free(self->exchanged);
  g_clear_pointer(&self->fragments, g_array_unref);
  g_free(self->members);
  g_free(self);
}

typedef struct {
  gconstpointer owner;
  guint64 start, size;
} Bytes;

/* Returns the union of the sets of some bytes, and gives them `replacement` unless it is NULL. */
static guint32 exchange(Slicer *self, Bytes bytes, const guint32 *replacement) {
  guint32 set = 0;
  SliceChunk key, *chunk = NULL;
  key.owner = GPOINTER_TO_SIZE(bytes.owner);
  for (guint64 at = bytes.start; at - bytes.start < bytes.size; at++) {
    key.index = at / CHUNK_BYTES;
    if ((!chunk || chunk->index != key.index) &&
        !(chunk = g_hash_table_lookup(self->chunks, &key))) {
      chunk = memcpy(g_new0(SliceChunk, 1), &key, offsetof(SliceChunk, sets));
      g_hash_table_add(self->chunks, chunk);
    }
    if (replacement)
      chunk->sets[at % CHUNK_BYTES] = *replacement;
    else
      set = ptx_sets_unite(self->sets, set, chunk->sets[at % CHUNK_BYTES]);
  }
  return set;
}

static Bytes in_frame(const Thread *thread, guint32 frame, FrameExtent extent) {
  return (Bytes){thread, frame + extent.offset, extent.size};
}

static Bytes at_address(const Thread *thread, guint64 address, guint size) {
  if (address >> 62 != WINDOW_LOCAL)
    return (Bytes){address >> 62 == WINDOW_SHARED ? thread->block : NULL, address, size};
  const LocalObject *object = ptx_find_local(thread, address);
  return object ? (Bytes){thread, object->extent.offset + (address - object->address), size}
                : (Bytes){0};
}

static guint32 follow_access(Slicer *self, const Instruction *at, const Thread *thread,
                             guint32 set) {
  const PtxValue *registers = thread->registers;
  gboolean copies = ptx_copies(at);
  guint size = copies ? MIN(registers[at->in[1]].bits, 16) : at->count * ptx_type_bytes(at);
  guint64 address = ptx_generic(at->space, registers[at->base].bits + at->offset);
  Bytes bytes = at->space == SPACE_FRAME
                    ? in_frame(thread, thread->frame.local, (FrameExtent){at->offset, size})
                    : at_address(thread, address, size);
  Bytes source = copies ? at_address(thread, registers[at->in[0]].bits, size) : bytes;
  if (!(at->form->traits & TRAIT_STORES))
    set = ptx_sets_unite(self->sets, set, exchange(self, source, NULL));
  if (copies || at->form->traits & (TRAIT_STORES | TRAIT_COMMUNICATES)) exchange(self, bytes, &set);
  return set;
}

static void pass(Slicer *self, Bytes to, Bytes from) {
  for (guint i = 0; i < MIN(to.size, from.size); i++) {
    guint32 set = exchange(self, (Bytes){from.owner, from.start + i, 1}, NULL);
    exchange(self, (Bytes){to.owner, to.start + i, 1}, &set);
  }
}

static const PtxCall *call_of(const Slicer *self, const Instruction *call) {
  return &g_array_index(self->program->calls, PtxCall, call->offset);
}

/* The thread has just entered a function from `call`. */
static void follow_call(Slicer *self, const Instruction *call, const Thread *thread) {
  const GArray *parameters = thread->frame.function->parameters;
  const Frame *caller = &g_array_index(thread->callers, Frame, thread->callers->len - 1);
  for (guint i = 0; i < parameters->len; i++)
    pass(self, in_frame(thread, thread->frame.local, g_array_index(parameters, FrameExtent, i)),
         in_frame(
             thread, caller->local,
             g_array_index(self->program->extents, FrameExtent, call_of(self, call)->first + i)));
}

static void follow_return(Slicer *self, const Thread *thread) {
  const Frame *caller = &g_array_index(thread->callers, Frame, thread->callers->len - 1);
  pass(self, in_frame(thread, caller->local, call_of(self, thread->frame.call)->result),
       in_frame(thread, thread->frame.local, thread->frame.function->result));
}

static Track *track_of(Slicer *self, Thread *thread) {
  Track *track = g_hash_table_lookup(self->tracks, thread);
  if (track && track->id == thread->id) return track;
  track = g_new0(Track, 1);
  track->id = thread->id;
  track->dependences = ptx_control_new();
  g_hash_table_insert(self->tracks, thread, track);
  return track;
}

static guint32 *exchanged_at(const Slicer *self, const Instruction *instruction) {
  return &self->exchanged[instruction - ptx_instruction(self->program, 0)];
}

static void finish_last(Slicer *self, Track *track, Thread *thread) {
  const Instruction *last = track->last;
  if (!last) return;
  guint32 set = ptx_sets_unite(self->sets, track->set, *exchanged_at(self, last));
  for (guint i = 0; i < 4 && last->out[i]; i++) thread->registers[last->out[i]].tag = set;
  if (thread->frame.call != last) return;
  follow_call(self, last, thread);
  ptx_control_add(track->dependences, (ControlDependence){NULL, thread->callers->len, set});
}

void ptx_slicer_see(Slicer *self, const Instruction *at, Thread *thread) {
  Track *track = track_of(self, thread);
  finish_last(self, track, thread);
  guint depth = thread->callers->len;

  guint32 set = ptx_sets_unite(
      self->sets, ptx_control_reach(track->dependences, at, depth)->tag,
      ptx_sets_single(self->sets, self->members[at - ptx_instruction(self->program, 0)]));
  set = ptx_sets_unite(self->sets, set, thread->registers[at->base].tag);
  for (guint i = 0; i < 4; i++)
    set = ptx_sets_unite(self->sets, set, thread->registers[at->in[i]].tag);

  if (ptx_branches(at)) {
    const Instruction *join = ptx_joins_find(self->joins, thread->frame.function, at);
    ptx_control_add(track->dependences, (ControlDependence){join, depth, set});
  } else if (at->kind == KIND_STEP && strchr(at->form->operands, 'm')) {
    set = follow_access(self, at, thread, set);
  } else if (at->form->traits & TRAIT_SYNCHRONIZES) {
    *exchanged_at(self, at) = ptx_sets_unite(self->sets, *exchanged_at(self, at), set);
    if (!at->form->collective || !at->out[0])
      self->synchronization = ptx_sets_unite(self->sets, self->synchronization, set);
  } else if (depth > 0 && ptx_is(at, "ret")) {
    follow_return(self, thread);
  }
  track->last = at;
  track->set = set;
  if (ptx_sets_bytes(self->sets) + g_hash_table_size(self->chunks) * sizeof(SliceChunk) >
      MEMORY_LIMIT)
    ptx_give_up(thread->run, "has no room for the slice of so large a launch");
}

GArray *ptx_slicer_lines(Slicer *self, guint64 address, guint64 size) {
  guint32 set = exchange(self, (Bytes){NULL, address, size}, NULL);
  if (set) set = ptx_sets_unite(self->sets, set, self->synchronization);
  GArray *lines = g_array_new(FALSE, FALSE, sizeof(PtxLine));
  for (guint i = 1; i < self->program->places->len; i++)
    if (ptx_sets_contain(self->sets, set, i))
      g_array_append_val(lines, g_array_index(self->program->places, PtxLine, i));
  return lines;
}

void ptx_slicer_count(Slicer *self, guint64 address, guint64 size, gboolean wrong) {
  guint32 set = exchange(self, (Bytes){NULL, address, size}, NULL);
  for (guint i = 1; set && i < self->fragments->len; i++) {
    PtxFragment *fragment = &g_array_index(self->fragments, PtxFragment, i);
    if (ptx_sets_contain(self->sets, set, i)) ++*(wrong ? &fragment->wrong : &fragment->right);
  }
}

GArray *ptx_slicer_fragments(const Slicer *self) {
  return g_array_remove_index(g_array_copy(self->fragments), 0);
}
