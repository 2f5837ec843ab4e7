/* Verdict: what an oracle says of a case. Users rely on the names, and docs/verdicts.md defines
 * them. To add one, give it a name in verdict.c and a rule in oracle/builtin/judge.c. Result
 * folders store the numbers. */
#pragma once

#include <glib.h>

/* Where several findings apply, the lowest wins. */
typedef enum {
  VERDICT_INVALID,
  VERDICT_COMPILER_CRASH,
  VERDICT_OUT_OF_BOUNDS,
  VERDICT_RACE,
  VERDICT_UNINITIALIZED,
  VERDICT_UNDEFINED,
  VERDICT_HANG,
  VERDICT_DEVICE_FAULT,
  VERDICT_AGREE,
  VERDICT_ROUNDING,
  VERDICT_MISMATCH,
  VERDICT_WRONG_RESULT,
  VERDICT_INTERESTING,
  VERDICT_DIFFERS,         /* applies only in place of those that verdict_follows_source() covers */
  VERDICT_ORDER_DEPENDENT, /* outranks `rounding` */
  VERDICT_UNCHECKED,       /* applies only in place of `agree` */
  VERDICT_COUNT,
} Verdict;

/* A set of verdicts, one bit each. */
typedef guint VerdictSet;
#define VERDICT_BIT(verdict) (1U << (verdict))

/* The name that users see, such as "wrong-result". */
const char *verdict_name(Verdict verdict);

/* Looks a verdict up by its name. FALSE if there is none. */
gboolean verdict_from_name(const char *name, Verdict *verdict);

/* Whether this is a "finding", a fault of the program as written: from out-of-bounds to
 * device-fault. */
gboolean verdict_is_finding(Verdict verdict);

/* Whether no difference was seen: `agree` or `unchecked`. */
gboolean verdict_is_agreement(Verdict verdict);

/* Whether the sides differ only as CUDA allows: `rounding` or `order-dependent`. */
gboolean verdict_is_legal_difference(Verdict verdict);

/* Whether it is one of those four. */
gboolean verdict_follows_source(Verdict verdict);
