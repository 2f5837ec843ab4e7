/* The state of one run of the emulator, and the calls by which its parts report findings.
 *
 * Threads run one at a time, each until it ends or has to wait, and blocks one after another unless
 * one waits for a later one. A race is found from the order that the program enforces, never from
 * the order that happened. So one schedule is enough, unless threads act on what atomics or
 * volatile loads give them. */
#pragma once

#include "oracle/sides/ptx/form.h"

/* For the paths that every access takes. */
#define PTX_INLINE static inline __attribute__((always_inline))

enum { WARP_SIZE = 32, WARP_LIMIT = 32, BARRIER_COUNT = 16 };

/* A thread's id is its block's number, followed by this many bits of its index in the block. */
enum { THREAD_INDEX_BITS = 10 };

typedef enum { SCOPE_BLOCK, SCOPE_DEVICE, SCOPE_COUNT } Scope;

typedef struct PtxRun PtxRun;
typedef struct Block Block;
typedef struct RacePage RacePage;

/* A region: one variable or allocation, in any memory but local. */
typedef struct {
  guint64 address, size;
  guint8 *bytes;
  guint8 *unset; /* a bit for each bit of `bytes`, or NULL while all are set */
  Space space;
  guint alignment;       /* what an access may rely on without a doubt, or 0 for any */
  gboolean checks_races; /* its accesses are checked for races */
  RacePage **pages;      /* see race.c */
  const char *name;
  const Allocation *allocation; /* NULL unless the launch gives it; so are the rest */
  GArray *writers;
  guint8 *value_mask;       /* the bits of an element that are not padding */
  GHashTable *unset_stores; /* the PtxSite that stored such bits unset, by offset */
} PtxRegion;

/* An object in a thread's local memory. */
typedef struct {
  guint64 address;
  FrameExtent extent;
  guint alignment; /* as in PtxRegion */
} LocalObject;

/* One call on a thread's stack. */
typedef struct {
  const PtxFunction *function;
  const Instruction *call;        /* that made it; NULL for the kernel's */
  guint32 values, local, objects; /* where its share of each of the thread's stacks begins */
  guint32 place;                  /* of the innermost call in the user's code */
  guint64 path;                   /* a hash of the calls that lead to it */
} Frame;

/* Which accesses of other threads are ordered before a thread's own; see happens_before.h. */
typedef struct {
  guint32 lanes[WARP_SIZE]; /* each lane's accesses before this time */
  struct Fence *fences;     /* its last of at least each scope, or NULL */
  gboolean just_fenced;     /* it has read nothing volatile since */
  guint32 acquired_at;      /* the time when `acquired` last gained by the memory model */
  GHashTable *acquired;     /* see channel.h; or NULL */
} Knowledge;

struct Thread {
  PtxValue *registers; /* of the running function */
  guint8 *frame_bytes, *frame_unset;
  PtxRun *run;
  Block *block;
  const Instruction *next; /* while it is not running; one that waits is at its instruction */
  guint index;
  guint64 id;
  Frame frame;
  GArray *callers;             /* of Frame */
  GArray *values;              /* of PtxValue */
  GArray *local, *local_unset; /* of bytes */
  GArray *objects;             /* of LocalObject */
  GArray *copies;              /* asynchronous ones that are under way; see access.c */
  guint64 poll;                /* a hash of its last strong read */
  guint polls;                 /* how often in a row it has read the same */
  Knowledge knowledge;
};

/* Each mask has a bit per lane. */
typedef struct {
  guint32 live, ready;
  guint32 meeting;          /* waiting at a warp-wide instruction */
  guint32 at_barrier;       /* waiting at a barrier, for the rest of the warp */
  Thread *lanes[WARP_SIZE]; /* NULL before a thread starts and after it ends */
} Warp;

typedef struct {
  guint arrived, expected; /* in warps; 0 expects all that are live */
  guint32 waiting;         /* a bit per warp */
} Barrier;

struct Block {
  guint64 number;
  guint index[3];
  guint live;      /* threads */
  gboolean polled; /* a thread gave up its turn to wait for another */
  gboolean barriers_passed;
  PtxRegion *shared; /* as the program's; without bytes until it is used */
  Barrier barriers[BARRIER_COUNT];
  guint32 time, barrier_time;     /* see happens_before.h */
  guint32 fenced_at[SCOPE_COUNT]; /* the time of its last fence of each scope, or 0 */
  guint32 acquired_at;            /* these two are as in Knowledge, for all its threads */
  GHashTable *acquired;
  Warp warps[];
};

struct PtxRun {
  guint64 steps;
  guint64 pause; /* the count of steps at which the running thread must stop */
  const PtxProgram *program;
  const Launch *launch;
  PtxOptions options;
  Outcome *outcome;
  gboolean stopped;
  guint warp_count;   /* of a block */
  guint8 unset_byte;  /* the shadow of fresh memory: all ones with guards, else 0 */
  guint64 frames;     /* how many were entered */
  PtxRegion *regions; /* the program's variables, then the launch's allocations */
  guint region_count;
  struct {
    gboolean on; /* until the first is found */
    guint time_shift, thread_shift;
    guint32 time_limit;
  } races;
  guint doubts;            /* a bit for each DoubtKind that the outcome has */
  guint64 signals;         /* how many atomic or volatile writes have changed memory */
  gboolean yields;         /* a thread's turn ends with such a write */
  gboolean listens;        /* a thread has used what an atomic or a volatile load gave it */
  gboolean trusts_library; /* memory that a library never sets counts as set; see guarded_runs.c */
  guint64 printer,
      printed_bytes; /* the last thread that printed; what a device would have buffered */
  const PtxFunction *kernel;
  struct Order *order;
  struct HangWatch *watch; /* not NULL while no thread has ended for a long time */
  struct Product *products;
  struct Slicer *slicer;        /* or NULL */
  struct SourceChecks *checks;  /* or NULL */
  struct BoundTracker *tracker; /* or NULL */
};

static inline Warp *ptx_warp(const Thread *thread) {
  return &thread->block->warps[thread->index / WARP_SIZE];
}

static inline guint ptx_lane(const Thread *thread) { return thread->index % WARP_SIZE; }

#define FOR_EACH_BIT(bit, mask)                                                                    \
  for (guint32 bit##_rest = (mask), (bit);                                                         \
       bit##_rest && ((bit) = __builtin_ctz(bit##_rest), TRUE); bit##_rest &= bit##_rest - 1)

/* The place of an instruction or, if that is library code, of the user's call that led to it. */
static inline guint32 ptx_place(const Thread *thread, const Instruction *instruction) {
  return instruction->place ? instruction->place : thread->frame.place;
}

/* Where a fault is. */
typedef struct {
  guint64 thread; /* its id */
  guint32 place, other_place;
} PtxSite;

static inline PtxSite ptx_site(const Thread *thread, const Instruction *instruction) {
  return (PtxSite){.thread = thread->id, .place = ptx_place(thread, instruction)};
}

/* A thread's number in the launch. */
guint64 ptx_thread_number(const PtxRun *self, guint64 id);

/* Whether a finding of this verdict would be the first. */
gboolean ptx_is_first_finding(const PtxRun *self, Verdict verdict);

/* A finding at a site, without its message. */
Finding ptx_finding_at(const PtxRun *self, Verdict verdict, PtxSite site);

/* Records a finding, and stops the run if the caller asked for that. */
void ptx_report(PtxRun *self, Verdict verdict, PtxSite site, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

typedef enum { DOUBT_ORDER, DOUBT_GUESS, DOUBT_LIBRARY_RACE, DOUBT_ALIGNMENT } DoubtKind;

static inline gboolean ptx_has_doubt(const PtxRun *self, DoubtKind kind) {
  return self->doubts >> kind & 1;
}

/* Records a doubt, unless there is one of its kind. */
void ptx_doubt(PtxRun *self, DoubtKind kind, guint32 place, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Whether unset memory that an instruction takes from nowhere is to count as set. */
static inline gboolean ptx_is_trusted(const Thread *thread, const Instruction *instruction) {
  return thread->run->trusts_library && instruction->flags & FLAG_LIBRARY;
}

/* Reports that an unset value is `use`d: "decides a branch". */
void ptx_report_unset(Thread *thread, const Instruction *instruction, const PtxValue *value,
                      const char *use);

/* The bits of a slot whose value must be set. If it is not, reports that with `use`. */
static inline guint64 ptx_use(Thread *thread, const Instruction *instruction, guint32 slot,
                              const char *use) {
  const PtxValue *value = &thread->registers[slot];
  if (G_UNLIKELY(value->unset)) ptx_report_unset(thread, instruction, value, use);
  return value->bits;
}

/* Ends the run within a few instructions. */
void ptx_stop(PtxRun *self);

/* Ends the run as unsupported. */
void ptx_give_up(PtxRun *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
