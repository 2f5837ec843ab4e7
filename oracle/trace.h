/* What expressions of a case came to when it ran. The expressions are wrapped in calls that record
 * their values in a variable of the launch, so any side can run the result. A trace is only a hint:
 * whatever is proposed from it is tested like any other edit. */
#pragma once

#include "grammar/number.h"
#include "oracle/case.h"

/* An expression that gives a number, and is not used as an lvalue. */
typedef struct {
  guint file;
  Range range;
} Probe;

/* The layout is shared with oracle/embedded/probe.h. */
typedef struct {
  guint64 bits;                 /* the first value, in the thread in question */
  guint8 was_zero, was_nonzero; /* in any thread; neither, if it never ran */
  guint8 seen, varies;          /* in the thread in question */
  guint8 kind;                  /* of `bits`: 0 unsigned, 1 signed, 2 a double */
} Sample;

/* The case with `probes` (of Probe; outer ones before those that they hold) recording. `thread` is
 * the one in question, or LAUNCH_NO_THREAD for all. `header` is the path of probe.h. The samples
 * are the memory of the allocation named TRACE_VARIABLE. */
Case *trace_instrument(const Case *original, const GArray *probes, guint64 thread,
                       const char *header);

#define TRACE_HEADER "oracle/embedded/probe.h"
#define TRACE_VARIABLE "__cureduce_samples"

/* A line that the wrong value depends on. */
typedef struct {
  guint file, line;
} SliceLine;

Number sample_number(const Sample *self);
