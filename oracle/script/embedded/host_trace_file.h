/* The file in which the runs of a traced host program record. oracle/script/host_trace.c makes and
 * reads it, and host_probe.h writes it. It is compiled as C and as C++, and may include nothing. */
/* The names must not clash with any of the program's. NOLINTBEGIN(bugprone-reserved-identifier) */

enum { __CUREDUCE_MOST_PROBES = 1 << 14, __CUREDUCE_HISTORY = 1 << 25 };

/* What a probe saw last. */
struct __cureduce_slot {
  unsigned long long bits;
  unsigned long long when; /* by the clock of the latest run; 0 if that has not got there */
  unsigned long long kind; /* as in a Sample */
};

enum {
  __CUREDUCE_DIFFERENCE, /* a run first had another value than an earlier run */
  __CUREDUCE_DECISION,   /* the same, for a value that is an integer */
  __CUREDUCE_DEATH,      /* a run ended without exiting */
  __CUREDUCE_MOMENTS
};

struct __cureduce_host_trace {
  unsigned long long clock;
  unsigned probes, running, runs;
  unsigned long long moments[__CUREDUCE_MOMENTS]; /* the clock at each, or 0 */
  unsigned char was_zero[__CUREDUCE_MOST_PROBES], was_nonzero[__CUREDUCE_MOST_PROBES],
      varies[__CUREDUCE_MOST_PROBES];
  struct __cureduce_slot now[__CUREDUCE_MOST_PROBES];
  struct __cureduce_slot then[__CUREDUCE_MOMENTS][__CUREDUCE_MOST_PROBES];
  /* For each probe an equal share: a hash, never 0, of each of its first values. */
  unsigned short history[__CUREDUCE_HISTORY];
};

static __inline__ void __cureduce_keep_moment(struct __cureduce_host_trace *trace, int moment) {
  if (trace->moments[moment]) return;
  trace->moments[moment] = trace->clock;
  __builtin_memcpy(trace->then[moment], trace->now, trace->probes * sizeof *trace->now);
}
/* NOLINTEND(bugprone-reserved-identifier) */
