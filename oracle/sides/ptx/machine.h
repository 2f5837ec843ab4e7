/* The state of one run, and how its parts report what they find.
 *
 * Threads run one at a time, each until it ends or has to wait, and blocks one after another unless
 * one waits for a later one. A race is found from the order that the program enforces, never from
 * the order that happened, so one schedule is enough. */
#pragma once

#include "oracle/sides/ptx/form.h"

/* For the paths that every access takes. */
#define PTX_INLINE static inline __attribute__((always_inline))

enum { WARP_SIZE = 32, WARP_LIMIT = 32, BARRIER_COUNT = 16 };

/* A thread's id is its block's number, followed by this many bits of its index in the block. */
enum { THREAD_INDEX_BITS = 10 };

typedef enum { SCOPE_BLOCK, SCOPE_DEVICE, SCOPE_COUNT } Scope;

typedef struct Run Run;
typedef struct Block Block;
typedef struct Page Page;

/* An object in any memory but local. */
typedef struct {
  guint64 address, size;
  guint8 *bytes;
  guint8 *unset; /* a bit for each bit of `bytes`, or NULL while all are set */
  Space space;
  gboolean raced; /* its accesses are checked for races */
  Page **pages;   /* see race.c */
  const char *name;
  const Allocation *allocation; /* NULL unless the launch gives it; so are the rest */
  GArray *writers;
  guint8 *meaningful;  /* the bits of an element that are not padding */
  GHashTable *spoiled; /* where such bits were stored unset, by offset */
} Region;

/* An object in a thread's local memory. */
typedef struct {
  guint64 address;
  Extent extent;
} LocalObject;

typedef struct {
  const Function *function;
  const Instruction *call;        /* that made it; NULL for the kernel's */
  guint32 values, local, objects; /* where its share of each of the thread's stacks begins */
  guint32 place;                  /* of the innermost call in the user's code */
  guint64 path;                   /* a hash of the calls that lead to it */
} Frame;

/* What a thread has learned of the accesses of others; see order.h. */
typedef struct {
  guint32 lanes[WARP_SIZE]; /* each lane's accesses before this time */
  struct {
    guint32 time, barrier;
  } fences[SCOPE_COUNT]; /* its last fence of at least each scope, and the barrier before that */
  gboolean just_fenced;  /* it has read nothing volatile since */
  GHashTable *acquired;  /* the version of each Channel, or NULL */
} Knowledge;

struct Thread {
  Value *registers; /* of the running function */
  guint8 *frame_bytes, *frame_unset;
  Run *run;
  Block *block;
  const Instruction *next; /* while it is not running; one that waits is at its instruction */
  guint index;
  guint64 id;
  Frame frame;
  GArray *callers;             /* of Frame */
  GArray *values;              /* of Value */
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
  Region *shared; /* as the program's; without bytes until it is used */
  Barrier barriers[BARRIER_COUNT];
  guint32 time, barrier_time; /* see order.h */
  gboolean fenced[SCOPE_COUNT];
  guint32 released[SCOPE_COUNT];
  GHashTable *acquired;
  Warp warps[];
};

struct Run {
  guint64 steps;
  guint64 pause; /* the count of steps at which the running thread must stop */
  const PtxProgram *program;
  const Launch *launch;
  PtxOptions options;
  Outcome *outcome;
  gboolean stopped;
  guint warp_count;  /* of a block */
  guint8 unset_byte; /* the shadow of fresh memory: all ones with guards, else 0 */
  guint64 frames;    /* how many were entered */
  Region *regions;   /* the program's variables, then the launch's allocations */
  guint region_count;
  struct {
    gboolean on; /* until the first is found */
    guint time_shift, thread_shift;
    guint32 time_limit;
  } races;
  struct Order *order;
  struct Watch *watch; /* not NULL while no thread has ended for a long time */
  struct Product *products;
  struct Slicer *slicer; /* or NULL */
};

static inline Warp *ptx_warp(const Thread *thread) {
  return &thread->block->warps[thread->index / WARP_SIZE];
}

static inline guint ptx_lane(const Thread *thread) { return thread->index % WARP_SIZE; }

#define FOR_EACH_BIT(bit, mask)                                                                    \
  for (guint32 bit##_rest = (mask), (bit);                                                         \
       bit##_rest && ((bit) = __builtin_ctz(bit##_rest), TRUE); bit##_rest &= bit##_rest - 1)

/* The user's line on whose behalf the thread runs an instruction. */
static inline guint32 ptx_place(const Thread *thread, const Instruction *instruction) {
  return instruction->place ? instruction->place : thread->frame.place;
}

/* Where a fault is. */
typedef struct {
  guint64 thread; /* its id */
  guint32 place, other_place;
} Site;

static inline Site ptx_site(const Thread *thread, const Instruction *instruction) {
  return (Site){.thread = thread->id, .place = ptx_place(thread, instruction)};
}

/* A thread's number in the launch. */
guint64 ptx_thread_number(const Run *self, guint64 id);

/* Whether a finding of this verdict would be the first. */
gboolean ptx_is_news(const Run *self, Verdict verdict);

/* Records a finding, and stops the run if the caller asked for that. */
void ptx_report(Run *self, Verdict verdict, Site site, const char *format, ...) G_GNUC_PRINTF(4, 5);

/* Reports that an unset value is `use`d: "decides a branch". */
void ptx_report_unset(Thread *thread, const Instruction *instruction, const Value *value,
                      const char *use);

/* The bits of a value that must be set, since it has this use. */
static inline guint64 ptx_use(Thread *thread, const Instruction *instruction, guint32 slot,
                              const char *use) {
  const Value *value = &thread->registers[slot];
  if (G_UNLIKELY(value->unset)) ptx_report_unset(thread, instruction, value, use);
  return value->bits;
}

/* Ends the run within a few instructions. */
void ptx_stop(Run *self);

/* Ends the run as unsupported. */
void ptx_give_up(Run *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
