/* What an oracle says of a case. The names are a contract; docs/verdicts.md defines them. */
#pragma once

#include <glib.h>

/* Where several apply, the lowest wins. */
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
  VERDICT_COUNT,
} Verdict;

/* A set of verdicts, one bit each. */
typedef guint VerdictSet;
#define VERDICT_BIT(verdict) (1U << (verdict))

const char *verdict_name(Verdict verdict);

/* FALSE if `name` is not one. */
gboolean verdict_from_name(const char *name, Verdict *verdict);

/* Whether this is a fault of the program as written: from out-of-bounds to device-fault. */
gboolean verdict_is_finding(Verdict verdict);
