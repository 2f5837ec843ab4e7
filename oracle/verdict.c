#include "oracle/verdict.h"

static const char *const NAMES[VERDICT_COUNT] = {
    "invalid",   "compiler-crash", "out-of-bounds", "race",    "uninitialized",
    "undefined", "hang",           "device-fault",  "agree",   "rounding",
    "mismatch",  "wrong-result",   "interesting",   "differs", "order-dependent",
    "unchecked",
};

const char *verdict_name(Verdict verdict) { return NAMES[verdict]; }

gboolean verdict_from_name(const char *name, Verdict *verdict) {
  for (*verdict = 0; *verdict < VERDICT_COUNT; ++*verdict)
    if (g_str_equal(name, NAMES[*verdict])) return TRUE;
  return FALSE;
}

gboolean verdict_is_finding(Verdict verdict) {
  return verdict >= VERDICT_OUT_OF_BOUNDS && verdict <= VERDICT_DEVICE_FAULT;
}

gboolean verdict_is_agreement(Verdict verdict) {
  return verdict == VERDICT_AGREE || verdict == VERDICT_UNCHECKED;
}

gboolean verdict_is_legal_difference(Verdict verdict) {
  return verdict == VERDICT_ROUNDING || verdict == VERDICT_ORDER_DEPENDENT;
}

gboolean verdict_follows_source(Verdict verdict) {
  return verdict_is_agreement(verdict) || verdict_is_legal_difference(verdict);
}
