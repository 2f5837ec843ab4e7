#include "oracle/sides/ptx/warp.h"

#include "oracle/sides/ptx/happens_before.h"

/* Every row has the mask of its members as this operand. */
enum { MEMBERS = 3 };

enum { SHUFFLE_UP, SHUFFLE_DOWN, SHUFFLE_BUTTERFLY, SHUFFLE_INDEX };
enum { VOTE_ALL, VOTE_ANY, VOTE_UNIFORM, VOTE_BALLOT };

static PtxValue operand(const Thread *thread, guint index) {
  return thread->registers[thread->next->in[index]];
}

static void set_result(Thread *thread, guint index, PtxValue value) {
  const Instruction *instruction = thread->next;
  guint64 mask = index == 0 ? instruction->mask : 1;
  value.bits &= mask;
  value.unset &= mask;
  if (instruction->out[index]) thread->registers[instruction->out[index]] = value;
}

/* Makes `result` as unset as anything in `part` is, in the given bits. */
static void depend(PtxValue *result, PtxValue part, guint64 bits) {
  if (!part.unset) return;
  result->unset |= bits;
  result->origin = part.origin;
}

static void shuffle(Thread *const lanes[WARP_SIZE], guint32 members) {
  PtxValue values[WARP_SIZE];
  FOR_EACH_BIT(lane, members) values[lane] = operand(lanes[lane], 0);
  FOR_EACH_BIT(lane, members) {
    Thread *thread = lanes[lane];
    const Instruction *self = thread->next;
    int own = lane, b = ptx_use(thread, self, self->in[1], "chooses a lane") % WARP_SIZE;
    guint32 c = ptx_use(thread, self, self->in[2], "chooses a lane");
    int segment = c >> 8 & 31, first = own & segment, limit = first | (c & 31 & ~segment);
    const int sources[] = {own - b, own + b, own ^ b, first | (b & ~segment)};
    int source = sources[self->form->detail];
    gboolean valid = self->form->detail == SHUFFLE_UP ? source >= limit : source <= limit;
    if (!valid) source = own;
    PtxValue absent = {
        .unset = thread->run->options.guards && !ptx_is_trusted(thread, self) ? G_MAXUINT32 : 0,
        .origin = ptx_place(thread, self)};
    set_result(thread, 0, members >> source & 1 ? values[source] : absent);
    set_result(thread, 1, (PtxValue){.bits = valid});
  }
}

static void vote(Thread *const lanes[WARP_SIZE], guint32 members) {
  int mode = lanes[__builtin_ctz(members)]->next->form->detail;
  PtxValue result = {0};
  guint32 ballot = 0;
  FOR_EACH_BIT(lane, members) {
    ballot |= (guint32)operand(lanes[lane], 0).bits << lane;
    depend(&result, operand(lanes[lane], 0), mode == VOTE_BALLOT ? 1U << lane : 1);
  }
  const guint32 results[] = {ballot == members, ballot != 0, ballot == members || !ballot, ballot};
  result.bits = results[mode];
  FOR_EACH_BIT(lane, members) set_result(lanes[lane], 0, result);
}

static void match(Thread *const lanes[WARP_SIZE], guint32 members) {
  guint64 values[WARP_SIZE];
  PtxValue result = {0};
  FOR_EACH_BIT(lane, members) {
    values[lane] = operand(lanes[lane], 0).bits;
    depend(&result, operand(lanes[lane], 0), ~0ULL);
  }
  FOR_EACH_BIT(lane, members) {
    guint32 same = 0;
    FOR_EACH_BIT(other, members) same |= (guint32)(values[other] == values[lane]) << other;
    result.bits = lanes[lane]->next->form->detail == VOTE_ANY || same == members ? same : 0;
    set_result(lanes[lane], 0, result);
    result.bits = same == members;
    set_result(lanes[lane], 1, result);
  }
}

static void reduce(Thread *const lanes[WARP_SIZE], guint32 members) {
  const Thread *first = lanes[__builtin_ctz(members)];
  PtxValue result = {.bits = operand(first, 0).bits};
  FOR_EACH_BIT(lane, members) {
    PtxValue value = operand(lanes[lane], 0);
    if (lanes[lane] != first) result.bits = ptx_combine(first->next, result.bits, value.bits);
    depend(&result, value, ~0ULL);
  }
  FOR_EACH_BIT(lane, members) set_result(lanes[lane], 0, result);
}

static void elect(Thread *const lanes[WARP_SIZE], guint32 members) {
  guint leader = __builtin_ctz(members);
  FOR_EACH_BIT(lane, members) {
    set_result(lanes[lane], 0, (PtxValue){.bits = leader});
    set_result(lanes[lane], 1, (PtxValue){.bits = lane == leader});
  }
}

static void active_mask(Thread *const lanes[WARP_SIZE], guint32 members) {
  FOR_EACH_BIT(lane, members) set_result(lanes[lane], 0, (PtxValue){.bits = members});
}

static const Instruction *meet(const Instruction *self, Thread *thread) {
  guint32 own = 1U << ptx_lane(thread);
  if (self->form->collective != active_mask &&
      !(ptx_use(thread, self, self->in[MEMBERS], "is a mask of lanes") & own)) {
    if (thread->run->options.guards)
      ptx_report(thread->run, VERDICT_UNDEFINED, ptx_site(thread, self),
                 "runs `%s` with a mask that leaves out its own lane", self->form->name);
    for (guint i = 0; i < 2 && self->out[i]; i++) thread->registers[self->out[i]] = (PtxValue){0};
    return self + 1;
  }
  thread->next = self;
  ptx_warp(thread)->meeting |= own;
  return NULL;
}

static void release(Warp *warp, guint32 members) {
  warp->lanes[__builtin_ctz(members)]->next->form->collective(warp->lanes, members);
  ptx_order_share_acquired(warp->lanes, members);
  warp->meeting &= ~members;
  FOR_EACH_BIT(lane, members) ptx_warp_wake(warp->lanes[lane]);
}

/* Lanes may meet at different instructions, if those are of one kind and have one mask. */
static gboolean have_met(const Warp *warp, const Thread *thread, guint32 members) {
  if (members & ~warp->meeting) return FALSE;
  FOR_EACH_BIT(lane, members) {
    const Thread *other = warp->lanes[lane];
    if (other->next->form != thread->next->form ||
        operand(other, MEMBERS).bits != operand(thread, MEMBERS).bits)
      return FALSE;
  }
  return TRUE;
}

/* Answers `activemask`. A device promises nothing about which lanes are active together. Here they
 * are all that can arrive, as on a device that reconverges early; variant 3 has each lane on its
 * own. */
static gboolean release_activemask(Warp *warp, guint32 asking) {
  const Thread *earliest = NULL;
  FOR_EACH_BIT(lane, asking) {
    if (!earliest || warp->lanes[lane]->next < earliest->next) earliest = warp->lanes[lane];
  }
  if (!earliest) return FALSE;
  guint32 members = 0;
  FOR_EACH_BIT(lane, asking) {
    const Thread *other = warp->lanes[lane];
    if (other->next == earliest->next && other->frame.path == earliest->frame.path)
      members |= 1U << lane;
  }
  release(warp, earliest->run->options.variant == 3 ? members & -members : members);
  return TRUE;
}

gboolean ptx_warp_release_complete(Warp *warp) {
  guint32 before = warp->meeting, asking = 0;
  FOR_EACH_BIT(lane, before) {
    const Thread *thread = warp->lanes[lane];
    if (!(warp->meeting >> lane & 1)) continue;
    guint32 members = operand(thread, MEMBERS).bits & warp->live;
    if (thread->next->form->collective == active_mask)
      asking |= 1U << lane;
    else if (have_met(warp, thread, members))
      release(warp, members);
  }
  return warp->meeting != before || release_activemask(warp, asking);
}

#define MEETS(function) SYNCHRONIZES(meet), .collective = (function)

const PtxForm ptx_warp_forms[] = {
    {"shfl.sync.up", "", "b32", "T|tuuu", MEETS(shuffle), .detail = SHUFFLE_UP},
    {"shfl.sync.down", "", "b32", "T|tuuu", MEETS(shuffle), .detail = SHUFFLE_DOWN},
    {"shfl.sync.bfly", "", "b32", "T|tuuu", MEETS(shuffle), .detail = SHUFFLE_BUTTERFLY},
    {"shfl.sync.idx", "", "b32", "T|tuuu", MEETS(shuffle), .detail = SHUFFLE_INDEX},
    {"vote.sync.all", "", "pred", "Pp00u", MEETS(vote), .detail = VOTE_ALL},
    {"vote.sync.any", "", "pred", "Pp00u", MEETS(vote), .detail = VOTE_ANY},
    {"vote.sync.uni", "", "pred", "Pp00u", MEETS(vote), .detail = VOTE_UNIFORM},
    {"vote.sync.ballot", "", "b32", "Up00u", MEETS(vote), .detail = VOTE_BALLOT},
    {"match.sync.any", "", "b32 b64", "Ut00u", MEETS(match), .detail = VOTE_ANY},
    {"match.sync.all", "", "b32 b64", "U|t00u", MEETS(match), .detail = VOTE_ALL},
    {"redux.sync", "add min max and or xor", "u32 s32 b32", "Tt00u", MEETS(reduce)},
    {"elect.sync", "", "", "U|000u", MEETS(elect)},
    {"bar.warp.sync", "", "", "000u", MEETS(ptx_order_join_lanes)},
    {"activemask", "", "b32", "U", .traits = TRAIT_COMMUNICATES, .step = meet,
     .collective = active_mask},
    {0},
};
