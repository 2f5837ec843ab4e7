/* What expressions of a case came to when it ran. The expressions are wrapped in calls that record
 * their values in a variable of the launch, so any side can run the result. A trace is only a hint:
 * whatever is proposed from it is tested like any other edit. */
#pragma once

#include "grammar/number.h"
#include "oracle/case.h"

/* The last two are for host programs only. */
typedef enum {
  PROBE_VALUE,     /* an expression that gives a number, and is not used as an lvalue */
  PROBE_PLACE,     /* one that is, before it is changed */
  PROBE_STATEMENT, /* it gives 1 as it starts */
} ProbeKind;

typedef struct {
  guint file;
  Range range;
  ProbeKind kind;
} Probe;

/* The layout is shared with oracle/embedded/probe.h.
 *
 * A host program has no thread in question, but it may have moments that are: when one of its runs
 * first differs from another, or dies. `bits` is then the last value before the moment. If several
 * runs agree, their end stands for a moment, and no probe has the age 1. */
typedef struct {
  guint64 bits;                 /* the first value, in the thread in question */
  guint8 was_zero, was_nonzero; /* in any thread; neither, if it never ran */
  guint8 seen, varies;          /* in the thread in question */
  guint8 kind;                  /* of `bits`: 0 unsigned, 1 signed, 2 a double */
  /* 1 for the last probe before the moment, 2 for the one before; 0 if it came after. */
  guint16 age;
} Sample;

/* What its `bits` stand for. */
Number sample_number(const Sample *self);

/* The case with `probes` (of Probe; outer ones before those that they hold) recording. `thread` is
 * the one in question, or LAUNCH_NO_THREAD for all. `header` is the path of probe.h. The samples
 * are the memory of the allocation named TRACE_VARIABLE. */
Case *trace_instrument(const Case *original, const GArray *probes, guint64 thread,
                       const char *header);

/* One source of a case, with its probes, and with `prelude` put in at byte `start`. */
Source *trace_instrument_source(const Source *source, guint file, const GArray *probes, guint start,
                                const char *prelude);

#define TRACE_HEADER "oracle/embedded/probe.h"
#define TRACE_VARIABLE "__cureduce_samples"

/* A line that the wrong value depends on. */
typedef struct {
  guint file, line;
} SliceLine;
