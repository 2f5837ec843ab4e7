#include "oracle/sides/ptx/pointer_tags.h"

#include "oracle/sides/ptx/locate.h"

/* Memory has one tag for each word of this many bytes. */
enum { WORD_BYTES = 4 };

/* The state for one Thread. */
typedef struct {
  GArray *stack; /* of guint32: the tags of its local memory */
  /* The last instruction. Running it overwrites its results, so they get their tags afterwards. */
  const Instruction *last;
  guint32 results[4];
  guint64 id; /* of the thread that ran it; a Thread serves many in turn */
} TaggedThread;

struct PointerTags {
  GHashTable *threads; /* by Thread */
  GHashTable *words;   /* the tags in all other memory, by the word's address in this process */
  const Thread *latest;
  TaggedThread *latest_state;
};

static void tagged_thread_free(gpointer data) {
  g_array_unref(((TaggedThread *)data)->stack);
  g_free(data);
}

PointerTags *ptx_tags_new(void) {
  PointerTags self = {.threads = g_hash_table_new_full(NULL, NULL, NULL, tagged_thread_free),
                      .words = g_hash_table_new(NULL, NULL)};
  return g_memdup2(&self, sizeof self);
}

void ptx_tags_free(PointerTags *self) {
  g_hash_table_unref(self->threads);
  g_hash_table_unref(self->words);
  g_free(self);
}

static TaggedThread *state_of(PointerTags *self, const Thread *thread) {
  if (self->latest == thread) return self->latest_state;
  TaggedThread *state = g_hash_table_lookup(self->threads, thread);
  if (!state) {
    state = g_new0(TaggedThread, 1);
    state->stack = g_array_new(FALSE, TRUE, sizeof(guint32));
    g_hash_table_insert(self->threads, (gpointer)thread, state);
  }
  self->latest = thread;
  return self->latest_state = state;
}

/* The tag of a byte of the thread's local memory. */
static guint32 *stack_tag(PointerTags *self, const Thread *thread, guint32 offset) {
  GArray *stack = state_of(self, thread)->stack;
  if (stack->len <= offset / WORD_BYTES) g_array_set_size(stack, offset / WORD_BYTES + 1);
  return &g_array_index(stack, guint32, offset / WORD_BYTES);
}

guint32 ptx_tags_in_frame(PointerTags *self, const Thread *thread, FrameExtent extent) {
  return *stack_tag(self, thread, thread->frame.local + extent.offset);
}

void ptx_tags_set_in_frame(PointerTags *self, const Thread *thread, FrameExtent extent,
                           guint32 tag) {
  for (guint i = 0; i < extent.size; i += WORD_BYTES)
    *stack_tag(self, thread, thread->frame.local + extent.offset + i) = tag;
}

/* Returns the tag of the word that an instruction accesses at `offset`, and gives the word
 * `replacement` unless that is NULL. */
static guint32 exchange(PointerTags *self, const Instruction *at, Thread *thread, guint offset,
                        const guint32 *replacement) {
  guint64 address = ptx_generic(at->space, thread->registers[at->base].bits + at->offset + offset);
  guint32 position = thread->frame.local + at->offset + offset;
  if (at->space == SPACE_FRAME || ptx_find_in_stack(thread, address, &position)) {
    guint32 *tag = stack_tag(self, thread, position);
    return replacement ? *tag = *replacement : *tag;
  }
  if (!g_hash_table_size(self->words) && !(replacement && *replacement)) return 0;
  const PtxRegion *region = ptx_find_region(thread, address);
  /* Each block has shared regions of its own, at the same addresses. */
  gpointer key = GSIZE_TO_POINTER(ptx_mix(GPOINTER_TO_SIZE(region)) + address / WORD_BYTES);
  if (!replacement) return GPOINTER_TO_UINT(g_hash_table_lookup(self->words, key));
  if (*replacement)
    g_hash_table_insert(self->words, key, GUINT_TO_POINTER(*replacement));
  else
    g_hash_table_remove(self->words, key);
  return *replacement;
}

static void follow_access(PointerTags *self, const Instruction *at, Thread *thread,
                          guint32 *results) {
  guint size = ptx_type_bytes(at);
  for (guint i = 0; i < at->count && i < 4; i++) {
    if (at->out[i]) results[i] = exchange(self, at, thread, i * size, NULL);
    if (!(at->form->traits & TRAIT_STORES) && !ptx_is(at, "atom.exch")) continue;
    for (guint offset = 0; offset < size; offset += WORD_BYTES)
      exchange(self, at, thread, i * size + offset, &thread->registers[at->in[i]].tag);
  }
}

static guint64 magnitude(const Instruction *at, const PtxValue *value) {
  guint64 bits = at->width == 32 ? (guint64)ptx_sign_extend(value->bits, 32) : value->bits;
  return bits >> 63 ? -bits : bits;
}

/* An address is far larger than any offset, which tells the two apart. */
static guint32 tag_of_result(const Instruction *at, const PtxValue *registers) {
  const PtxValue *a = &registers[at->in[0]], *b = &registers[at->in[1]], *c = &registers[at->in[2]];
  if (!(a->tag | b->tag | c->tag)) return 0;
  if (ptx_is(at, "selp")) return c->bits ? a->tag : b->tag;
  if (ptx_is(at, "add")) return magnitude(at, a) > magnitude(at, b) ? a->tag : b->tag;
  if (ptx_is(at, "sub")) return magnitude(at, a) / 2 > magnitude(at, b) ? a->tag : 0;
  return a->tag ? a->tag : b->tag ? b->tag : c->tag;
}

static void pass(PointerTags *self, const Thread *thread, guint32 to, guint32 from, guint size) {
  for (guint i = 0; i < size; i += WORD_BYTES) {
    guint32 tag = *stack_tag(self, thread, from + i);
    *stack_tag(self, thread, to + i) = tag;
  }
}

/* Follows the arguments of the function that the thread has just entered, or the result of the one
 * that it `is_leaving`. */
static void follow_call(PointerTags *self, const Thread *thread, gboolean is_leaving) {
  const PtxProgram *program = thread->run->program;
  const Frame *frame = &thread->frame;
  const PtxCall *call = &g_array_index(program->calls, PtxCall, frame->call->offset);
  guint32 caller = g_array_index(thread->callers, Frame, thread->callers->len - 1).local;
  if (is_leaving)
    pass(self, thread, caller + call->result.offset, frame->local + frame->function->result.offset,
         call->result.size);
  for (guint i = 0; !is_leaving && i < call->count; i++) {
    FrameExtent to = g_array_index(frame->function->parameters, FrameExtent, i);
    FrameExtent from = g_array_index(program->extents, FrameExtent, call->first + i);
    pass(self, thread, frame->local + to.offset, caller + from.offset, to.size);
  }
}

void ptx_tags_see(PointerTags *self, const Instruction *at, Thread *thread) {
  TaggedThread *state = state_of(self, thread);
  const Instruction *last = state->id == thread->id ? state->last : NULL;
  for (guint i = 0; last && i < 4 && last->out[i]; i++)
    thread->registers[last->out[i]].tag = state->results[i];
  if (last && thread->frame.call == last) follow_call(self, thread, FALSE);

  state->id = thread->id;
  state->last = at;
  memset(state->results, 0, sizeof state->results);
  if (at->kind == KIND_STEP && strchr(at->form->operands, 'm'))
    follow_access(self, at, thread, state->results);
  else if (at->out[0])
    state->results[0] = tag_of_result(at, thread->registers);
  else if (at->kind == KIND_STEP && thread->frame.call && ptx_is(at, "ret"))
    follow_call(self, thread, TRUE);
}
