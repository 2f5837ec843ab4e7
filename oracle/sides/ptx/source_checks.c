#include "oracle/sides/ptx/source_checks.h"

#include "oracle/sides/ptx/pointer_tags.h"
#include "oracle/sides/ptx/restrict_guard.h"

#include <math.h>

/* A variable that must not be written to or, if it `is_dead`, accessed at all. */
typedef struct {
  guint64 address, size;
  gboolean is_dead;
} Forbidden;

struct SourceChecks {
  Outcome *outcome;
  PointerTags *tags; /* NULL until a __restrict__ pointer comes into scope */
  RestrictGuard *restricts;
  GHashTable *forbidden; /* of Forbidden, by object_key() */
  guint64 cast_source;   /* the address of the name of the type that is being cast from, or 0 */
};

enum { MOST_ARGUMENTS = 4, LONGEST_TEXT = 300 };

/* One call of a function of the checks. */
typedef struct {
  SourceChecks *checks;
  const Instruction *at;
  Thread *thread;
  const FrameExtent *extents; /* of the arguments */
  FrameExtent result;
  guint64 arguments[MOST_ARGUMENTS];
  gboolean has_unset; /* among the arguments; the guard of unset values deals with those */
} CheckCall;

SourceChecks *ptx_checks_new(void) {
  SourceChecks self = {.outcome = outcome_new(),
                       .restricts = ptx_restrict_new(),
                       .forbidden = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
  return g_memdup2(&self, sizeof self);
}

void ptx_checks_finish(SourceChecks *self, Outcome *outcome) {
  GArray *others = outcome->findings;
  outcome->findings = self->outcome->findings;
  self->outcome->findings = others;
  if (!outcome->unsupported) outcome->unsupported = g_strdup(self->outcome->unsupported);
  if (outcome->unsupported) g_clear_pointer(&outcome->memory, g_ptr_array_unref);
  outcome->reads_unset = self->outcome->reads_unset;
  outcome->shares_restricted = ptx_restrict_is_shared(self->restricts);
  outcome_free(self->outcome);
  g_clear_pointer(&self->tags, ptx_tags_free);
  ptx_restrict_free(self->restricts);
  g_hash_table_unref(self->forbidden);
  g_free(self);
}

static G_GNUC_PRINTF(4, 5) void report(const CheckCall *self, Verdict verdict, guint32 other_place,
                                       const char *format, ...) {
  if (outcome_find(self->checks->outcome, verdict)) return;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  PtxSite site = ptx_site(self->thread, self->at);
  if (other_place != site.place) site.other_place = other_place;
  outcome_add(self->checks->outcome, ptx_finding_at(self->thread->run, verdict, site), "%s",
              message);
}

static char *read_text(const CheckCall *self, guint64 address) {
  g_autoptr(GString) text = g_string_new(NULL);
  MemoryView view;
  while (text->len < LONGEST_TEXT &&
         ptx_locate(self->at, self->thread, (PtxAccess){.address = address++, .size = 1}, &view) &&
         *view.bytes)
    g_string_append_c(text, (char)*view.bytes);
  return g_utf8_make_valid(text->str, -1);
}

static void report_text(const CheckCall *self, Verdict verdict) {
  g_autofree char *text = read_text(self, self->arguments[0]);
  report(self, verdict, 0, "%s", text);
}

static void undefined(const CheckCall *self) { report_text(self, VERDICT_UNDEFINED); }

static void out_of_bounds(const CheckCall *self) { report_text(self, VERDICT_OUT_OF_BOUNDS); }

/* The run goes on, since the code that has checks may still show a fault. */
static void unsupported(const CheckCall *self) {
  Outcome *outcome = self->checks->outcome;
  if (!outcome->unsupported) outcome->unsupported = read_text(self, self->arguments[0]);
}

/* An integer type is given as its width, negated if it is signed. */
static void check_shift(const CheckCall *self, gint32 type, gint64 value, gint64 count) {
  if (count < 0 || count >= ABS(type))
    report(self, VERDICT_UNDEFINED, 0, "shifts a %d-bit value by %" G_GINT64_FORMAT, ABS(type),
           count);
  else if (type < 0 && (value < 0 || (count && (guint64)value >> (-type - count))))
    report(self, VERDICT_UNDEFINED, 0,
           "computes %" G_GINT64_FORMAT " << %" G_GINT64_FORMAT
           ", which is negative or overflows a %d-bit integer",
           value, count, -type);
}

static void operation(const CheckCall *self) {
  char symbol = (char)self->arguments[0];
  gint32 type = (gint32)self->arguments[1];
  gint64 a = (gint64)self->arguments[2], b = (gint64)self->arguments[3], result = 0;
  if (self->has_unset) return;
  if (symbol == '<' || symbol == '>') {
    check_shift(self, symbol == '<' ? type : ABS(type), a, b);
    return;
  }
  gboolean overflows = symbol == '+'   ? __builtin_add_overflow(a, b, &result)
                       : symbol == '-' ? __builtin_sub_overflow(a, b, &result)
                       : symbol == '*' ? __builtin_mul_overflow(a, b, &result)
                                       : b == -1 && __builtin_sub_overflow(0, a, &result);
  if (b == 0 && (symbol == '/' || symbol == '%'))
    report(self, VERDICT_UNDEFINED, 0, "divides by zero");
  else if (type < 0 && (overflows || (type == -32 && result != (gint32)result)))
    report(self, VERDICT_UNDEFINED, 0,
           "computes %" G_GINT64_FORMAT " %c %" G_GINT64_FORMAT
           ", which overflows a %d-bit integer",
           a, symbol, b, -type);
}

static void conversion(const CheckCall *self) {
  gint32 type = (gint32)self->arguments[0];
  double value = ptx_double(self->arguments[1]);
  double end = ldexp(1, type < 0 ? -type - 1 : type), start = type < 0 ? -end : 0;
  if (!self->has_unset && !(trunc(value) >= start && value < end))
    report(self, VERDICT_UNDEFINED, 0,
           "converts %g, which is outside the range of %s %d-bit integer", value,
           type < 0 ? "a signed" : "an unsigned", ABS(type));
}

/* The unset bits of the local variable in the first two arguments, or NULL if it is not local. */
static guint8 *unset_bits(const CheckCall *self) {
  const GArray *all = self->thread->local_unset;
  guint32 position;
  gboolean is_local = ptx_find_in_stack(self->thread, self->arguments[0], &position) &&
                      self->arguments[1] <= all->len - position;
  return is_local ? (guint8 *)all->data + position : NULL;
}

static void declare(const CheckCall *self) {
  guint8 *unset = unset_bits(self);
  if (unset) memset(unset, 0xff, self->arguments[1]);
}

static void read_scalar(const CheckCall *self) {
  const guint8 *unset = unset_bits(self);
  if (!unset || *unset != 0xff) return;
  self->checks->outcome->reads_unset = TRUE;
  if (self->arguments[2]) report(self, VERDICT_UNINITIALIZED, 0, "uses a value that was never set");
}

/* Tells global variables apart, and the local ones of all threads. */
static gpointer object_key(const Thread *thread, guint64 address) {
  if (address >> 62 != WINDOW_LOCAL) return GSIZE_TO_POINTER(ptx_global_index(address));
  return GSIZE_TO_POINTER(GPOINTER_TO_SIZE(thread) << 16 | (guint16)(address >> 32));
}

static void forbid(const CheckCall *self, gboolean is_dead) {
  Forbidden variable = {self->arguments[0], self->arguments[1], is_dead};
  gpointer key = object_key(self->thread, variable.address);
  if (variable.size)
    g_hash_table_insert(self->checks->forbidden, key, g_memdup2(&variable, sizeof variable));
  else
    g_hash_table_remove(self->checks->forbidden, key);
}

static void protect(const CheckCall *self) { forbid(self, FALSE); }

static void end_scope(const CheckCall *self) { forbid(self, TRUE); }

static void cast_from(const CheckCall *self) { self->checks->cast_source = self->arguments[0]; }

/* Dynamic shared memory has no type of its own. */
static void cast_to(const CheckCall *self) {
  guint64 source = self->checks->cast_source, target = self->arguments[0];
  if (!source || !target || source == target ||
      ptx_find_region(self->thread, self->arguments[1]) ==
          &self->thread->block->shared[SHARED_DYNAMIC])
    return;
  g_autofree char *from = read_text(self, source), *to = read_text(self, target);
  if (!g_str_equal(from, to))
    report(self, VERDICT_UNDEFINED, 0, "accesses an object of type %s as %s", from, to);
}

static void enter_restrict(const CheckCall *self) {
  SourceChecks *checks = self->checks;
  Thread *thread = self->thread;
  if (!checks->tags) checks->tags = ptx_tags_new();
  RestrictedPointer pointer = {self->arguments[0],
                               ptx_tags_in_frame(checks->tags, thread, self->extents[0]),
                               self->arguments[1], self->arguments[2] != 0};
  guint size = MIN(self->result.size, sizeof pointer.address);
  memcpy(thread->frame_bytes + self->result.offset, &pointer.address, size);
  memset(thread->frame_unset + self->result.offset, 0, size);
  ptx_tags_set_in_frame(checks->tags, thread, self->result,
                        ptx_restrict_enter(checks->restricts, thread, pointer));
}

static void leave_restrict(const CheckCall *self) {
  ptx_restrict_leave(self->checks->restricts, self->thread);
}

static const struct {
  const char *name;
  guint arguments;
  void (*run)(const CheckCall *self);
} FUNCTIONS[] = {
    {"operation", 4, operation},
    {"conversion", 2, conversion},
    {"read", 3, read_scalar},
    {"declare", 2, declare},
    {"enter_restrict", 3, enter_restrict},
    {"leave_restrict", 0, leave_restrict},
    {"protect", 2, protect},
    {"end_scope", 2, end_scope},
    {"cast_from", 1, cast_from},
    {"cast_to", 2, cast_to},
    {"undefined", 1, undefined},
    {"out_of_bounds", 1, out_of_bounds},
    {"unsupported", 1, unsupported},
};

gboolean ptx_checks_call(SourceChecks *self, const char *name, const Instruction *at,
                         Thread *thread, const FrameExtent *arguments, const PtxCall *call) {
  if (!g_str_has_prefix(name, "__cureduce_")) return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS(FUNCTIONS); i++) {
    if (call->count != FUNCTIONS[i].arguments ||
        !g_str_equal(name + strlen("__cureduce_"), FUNCTIONS[i].name))
      continue;
    CheckCall check = {self, at, thread, arguments, .result = call->result};
    for (guint j = 0; j < call->count; j++) {
      guint size = arguments[j].size == 4 ? 4 : 8;
      check.arguments[j] = ptx_get(thread->frame_bytes + arguments[j].offset, size);
      check.has_unset |= ptx_get(thread->frame_unset + arguments[j].offset, size) != 0;
    }
    FUNCTIONS[i].run(&check);
    return TRUE;
  }
  return FALSE;
}

static void report_conflict(const CheckCall *self, PtxAccess access, RestrictConflict conflict) {
  if (outcome_find(self->checks->outcome, VERDICT_UNDEFINED)) return;
  const PtxRegion *region = ptx_find_region(self->thread, access.address);
  g_autofree char *name = read_text(self, conflict.name);
  g_autofree char *object =
      region ? ptx_region_describe(region, (gint64)(access.address - region->address))
             : g_strdup("a local variable");
  report(self, VERDICT_UNDEFINED, conflict.other_place,
         "%s %s, which is modified, and accessed both through the __restrict__ pointer %s and "
         "through another",
         access.writes ? "writes" : "reads", object, name);
}

static void check_access(SourceChecks *self, const Instruction *at, Thread *thread,
                         PtxAccess access, guint32 tag) {
  const CheckCall site = {.checks = self, .at = at, .thread = thread};
  const Forbidden *variable =
      g_hash_table_size(self->forbidden)
          ? g_hash_table_lookup(self->forbidden, object_key(thread, access.address))
          : NULL;
  if (variable && access.address - variable->address < variable->size &&
      (variable->is_dead || access.writes))
    report(&site, VERDICT_UNDEFINED, 0, "%s",
           variable->is_dead ? "accesses a variable whose scope has ended"
                             : "writes to a constant");
  RestrictConflict conflict;
  if (self->tags &&
      ptx_restrict_access(self->restricts, thread, ptx_place(thread, at), access, tag, &conflict))
    report_conflict(&site, access, conflict);
}

/* Forgets the variables of the function that returns. */
static void leave_function(SourceChecks *self, const Thread *thread) {
  for (guint64 i = thread->frame.objects; i < thread->objects->len; i++)
    g_hash_table_remove(self->forbidden, object_key(thread, WINDOW_BASE(WINDOW_LOCAL) | i << 32));
}

void ptx_checks_see(SourceChecks *self, const Instruction *at, Thread *thread) {
  if (self->tags) ptx_tags_see(self->tags, at, thread);
  if (at->kind != KIND_STEP || at->space == SPACE_FRAME) return;
  if (g_hash_table_size(self->forbidden) && ptx_is(at, "ret")) leave_function(self, thread);
  guint traits = at->form->traits;
  if (traits & (TRAIT_SYNCHRONIZES | TRAIT_COMMUNICATES) ||
      at->flags & (FLAG_VOLATILE | FLAG_STRONG))
    ptx_restrict_synchronize(self->restricts, thread);
  if (!strchr(at->form->operands, 'm') || !at->form->operands[1]) return; /* or only a prefetch */
  const PtxValue *base = &thread->registers[at->base], *source = &thread->registers[at->in[0]];
  gboolean copies = strchr(at->form->operands, 'n') != NULL;
  PtxAccess access = {.address = ptx_generic(at->space, base->bits + at->offset),
                      .size = copies ? MIN(thread->registers[at->in[1]].bits, 16)
                                     : at->count * ptx_type_bytes(at),
                      .writes = copies || traits & (TRAIT_STORES | TRAIT_COMMUNICATES)};
  check_access(self, at, thread, access, base->tag);
  if (copies)
    check_access(self, at, thread, (PtxAccess){.address = source->bits, .size = access.size},
                 source->tag);
}
