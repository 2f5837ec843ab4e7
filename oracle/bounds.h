/* Bounds: how far the results of a launch may differ from those of one run, when a compiler and a
 * device use all the freedom that CUDA leaves them. The emulator finds them; see ptx_bound().
 *
 * Each number may lie anywhere between two ends. Where no ends can be given, it has *freedoms*
 * instead, which say why. A number with neither is exact. */
#pragma once

#include <glib.h>

typedef enum {
  FREEDOM_ROUNDING, /* rounding decides a branch or an index that it depends on, or has no limit */
  FREEDOM_STORE,    /* rounding decides whether, or where, some value is stored in its buffer */
  FREEDOM_ORDER,    /* it depends on the order of threads */
  FREEDOM_LAYOUT,   /* it depends on where objects lie in memory */
  FREEDOM_COUNT,
} Freedom;

/* A set of freedoms, one bit each. */
typedef guint8 Freedoms;
#define FREEDOM_BIT(freedom) (1U << (freedom))
enum { ALL_FREEDOMS = FREEDOM_BIT(FREEDOM_COUNT) - 1 };

/* The bounds of one allocation. The arrays have its size, and are NULL if all would be zero. */
typedef struct {
  guint8 *ends[2];    /* XOR with the run's own bytes gives each end */
  Freedoms *freedoms; /* of each byte; the bits beyond ALL_FREEDOMS mean nothing */
  Freedoms everywhere;
} BufferBounds;

/* The bounds of all that a kernel prints. */
typedef struct {
  Freedoms freedoms;
  double radius; /* the greatest distance of a printed float from one of its ends */
} PrintedBounds;

typedef struct {
  GPtrArray *memory; /* the run's own results, as in Outcome */
  GArray *buffers;   /* of BufferBounds, one per allocation */
  guint64 stores;    /* how often rounding decided whether, or where, to store */
  guint64 turns;     /* a hash of the order in which the threads made their unordered accesses */
  PrintedBounds printed;
  Freedoms steering;            /* of all that decided a branch or an address */
  char *origins[FREEDOM_COUNT]; /* where each first arose, as "k.cu:7"; or NULL */
} Bounds;

void bounds_free(Bounds *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bounds, bounds_free)
