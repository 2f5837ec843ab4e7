/* Traces: the values that a case's expressions had when it ran. Each expression is wrapped in a
 * "probe", a call that records its value in a variable of the launch, so any side can run the
 * result. A trace is only a hint: whatever is proposed from it is tested like any other edit. */
#pragma once

#include "grammar/number.h"
#include "oracle/case.h"

/* The last two are for host programs only. */
typedef enum {
  PROBE_VALUE,     /* an expression that gives a number, and is not used as an lvalue */
  PROBE_PLACE,     /* an lvalue, whose value is recorded before it is changed */
  PROBE_STATEMENT, /* a statement, which records 1 as it starts */
} ProbeKind;

typedef struct {
  guint file;
  Range range;
  ProbeKind kind;
} Probe;

/* What one probe recorded. The layout is shared with oracle/embedded/probe.h.
 *
 * In a kernel, values come from one "traced thread". A host program has "moments" instead: when one
 * of its runs first differs from another, or dies. `bits` is then the last value before the moment.
 * If several runs agree, their end serves as the moment, and no probe has the age 1. */
typedef struct {
  guint64 bits;                 /* the first value, in the traced thread */
  guint8 was_zero, was_nonzero; /* in any thread; neither, if it never ran */
  guint8 seen, varies;          /* in the traced thread */
  guint8 kind;                  /* of `bits`: 0 unsigned, 1 signed, 2 a double */
  /* 1 for the last probe before the moment, 2 for the one before; 0 if it came after. */
  guint16 age;
} Sample;

/* Returns `bits` as the number that they encode. */
Number sample_number(const Sample *self);

/* Returns a copy of the case with `probes` (of Probe; outer ones before those that they contain)
 * put in. `thread` is the traced thread, or LAUNCH_NO_THREAD for all. `header` is the path of
 * probe.h. After a run, the allocation named TRACE_VARIABLE holds a Sample for each probe. */
Case *trace_instrument(const Case *original, const GArray *probes, guint64 thread,
                       const char *header);

/* Returns source number `file` of a case with its probes put in, and with `prelude` inserted at
 * byte `start`. */
Source *trace_instrument_source(const Source *source, guint file, const GArray *probes, guint start,
                                const char *prelude);

#define TRACE_HEADER "oracle/embedded/probe.h"
#define TRACE_VARIABLE "__cureduce_samples"

/* A line that the wrong value depends on. */
typedef struct {
  guint file, line;
} SliceLine;
