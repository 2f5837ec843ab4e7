/* A parsed PTX program, in the form that the interpreter runs.
 *
 * Every operand is a *slot* in the frame of its function: a register, or a constant that each new
 * frame starts with. What PTX writes as one instruction may be several here: a guard becomes a
 * branch around the instruction, and `{a, b}`, `!p` or `%tid.x` a step of its own.
 *
 * A *place* is a line of the user's code, as an index into the program's `places`; 0 is none.
 *
 * Objects lie so far apart that an index cannot lead from one into another, so an address
 * identifies its object. Only shared memory has addresses of its own, of 32 bits; in each other
 * space they are the generic ones. */
#pragma once

#include "oracle/sides/ptx/ptx.h"
#include "oracle/sides/ptx/scalar.h"

typedef struct Instruction Instruction;
typedef struct PtxForm PtxForm;
typedef struct Thread Thread;

typedef struct {
  guint64 bits;
  guint64 unset;  /* the bits that the program never gave a value */
  guint32 origin; /* if there are any, the place that first read them, or 0 */
  guint32 tag;    /* for the one that observes a run, such as the slicer */
} PtxValue;

enum {
  SLOT_ZERO, /* also stands for an operand that is left out */
  SLOT_SINK,
  SLOT_CARRY,
  SLOT_FIRST_FREE,
};

typedef enum {
  SPACE_GENERIC,
  SPACE_GLOBAL,
  SPACE_CONST,
  SPACE_SHARED,
  SPACE_LOCAL,
  SPACE_PARAM,
  SPACE_FRAME, /* a known offset into the local memory of the running function */
} Space;

/* The top two bits of a generic address. */
typedef enum { WINDOW_GLOBAL, WINDOW_LOCAL, WINDOW_SHARED, WINDOW_CODE } Window;
#define WINDOW_BASE(window) ((guint64)(window) << 62)

enum {
  WIDEST_ACCESS = 32, /* in bytes */
  SHARED_VARIABLE_LIMIT = 4095,
  SHARED_BYTES_LIMIT = 1 << 19,
  LOCAL_BYTES_LIMIT = 1 << 19, /* a thread's, as on the device */
};

/* The first shared variables of every program. Cooperative groups use the second. */
enum { SHARED_DYNAMIC, SHARED_RESERVED };

/* The address that cooperative groups are given for the memory behind a grid's barrier. Nothing is
 * there: an access to it ends the run as unsupported. */
#define GRID_WORKSPACE 0xffff000000000000ULL

static inline guint64 ptx_global_address(guint64 index) {
  return (index + 1) << 40 | 1ULL << 39 | (index % 1024 + 1) << 20;
}

static inline guint64 ptx_global_index(guint64 address) { return (address >> 40) - 1; }

/* The two factors are inverses modulo 4096. They keep neighbors a gigabyte apart. */
static inline guint64 ptx_shared_address(guint index) {
  return (guint64)((index + 1) * 1237 % 4096) << 20 | 1 << 18;
}

static inline guint ptx_shared_index(guint32 address) { return (address >> 20) * 1149 % 4096 - 1; }

/* Runs an instruction that only computes a value from up to four others. */
typedef guint64 Compute(const Instruction *self, Thread *thread, guint64 a, guint64 b, guint64 c,
                        guint64 d);

/* Runs any other instruction. Returns the one to go on with, or NULL once the thread has stopped
 * running. */
typedef const Instruction *Step(const Instruction *self, Thread *thread);

typedef enum { KIND_COMPUTE, KIND_MOVE, KIND_BRANCH, KIND_STEP } InstructionKind;

struct Instruction {
  guint8 kind;
  guint8 weight; /* 1 for the first part of a PTX instruction, 0 for its other parts */
  guint8 type, width;
  guint8 from, from_width; /* the second type, as of `cvt` */
  guint8 count;            /* the elements of a vector */
  guint8 space;
  union {
    Compute *compute;
    Step *step;
  };
  guint64 mask; /* of the result's register; a branch is taken unless in[0] equals this */
  guint32 in[4], out[4];
  guint32 base;  /* the slot of an address */
  guint32 place; /* the user's line, or 0 */
  /* Added to an address; from a branch to its target; the index of a PtxCall; and so on. */
  gint64 offset;
  guint64 flags; /* see form.h */
  const PtxForm *form;
};

/* Bytes in the local memory of a function. */
typedef struct {
  guint32 offset, size;
} FrameExtent;

/* A local object whose address is taken. */
typedef struct {
  FrameExtent extent;
  guint32 slot; /* receives the address */
} Local;

typedef struct {
  char *name;
  gboolean defined, is_kernel;
  gboolean is_library; /* it begins with an instruction that has FLAG_LIBRARY */
  guint entry;         /* its first instruction */
  guint length;
  GArray *slots;      /* of PtxValue: what a frame starts with */
  guint slot_count;   /* the slots past those are always written before they are read */
  GArray *locals;     /* of Local */
  GArray *parameters; /* of FrameExtent; for a kernel, `offset` is the index of a PtxVariable */
  FrameExtent result;
  guint32 frame_bytes;
  guint alignment; /* the greatest that is declared in its frame */
} PtxFunction;

typedef struct {
  guint first, count; /* its arguments, among the program's `extents` */
  FrameExtent result;
} PtxCall;

typedef struct {
  char *name;
  Space space;
  guint64 size;
  guint alignment; /* as it is declared; 0 for a parameter and for dynamic shared memory */
  guint skew;      /* its address on a device modulo WIDEST_ACCESS, which it has here too; or 0 */
  GByteArray *initial; /* its first bytes, or NULL; the others are zero */
} PtxVariable;

struct PtxProgram {
  GArray *code;             /* of Instruction */
  GPtrArray *functions;     /* of PtxFunction */
  GArray *variables;        /* of PtxVariable: global, constant, and the parameters of kernels */
  GArray *shared;           /* of PtxVariable */
  GArray *calls;            /* of PtxCall */
  GArray *extents;          /* of FrameExtent */
  GArray *places;           /* of PtxLine; the first is no place */
  GPtrArray *strings;       /* file names, and the reasons why instructions cannot run */
  GHashTable *symbols;      /* as in Module */
  gboolean inexact;         /* it has arithmetic that a device may evaluate in several ways */
  gboolean has_fences;      /* so atomics may order its other accesses */
  gboolean communicates;    /* its results may depend on the order of its threads */
  gboolean loads_read_only; /* it has loads that miss what the kernel itself has written */
  gboolean has_library;     /* some of its instructions have FLAG_LIBRARY */
};

static inline Instruction *ptx_instruction(const PtxProgram *self, guint index) {
  return &g_array_index(self->code, Instruction, index);
}
