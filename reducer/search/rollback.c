#include "reducer/search/rollback.h"

#include "base/backoff.h"
#include "base/error.h"
#include "oracle/reexamine.h"

/* This many failures give the rate to within a fifth. */
enum { MEASURED_FAILURES = 30, MOST_MEASURED_RUNS = 1000, CHECK_RUNS = 20 };

/* Fails unless the input still has its verdict. Examining also lets the oracle fit its time limits
 * to a machine that has become slower. */
static gboolean reexamine_input(RetryingOracle *retrying, const InterestingCase *input,
                                GCancellable *cancellable, GError **error) {
  Verdict verdict = input->judgement->verdict;
  g_autoptr(Judgement) now = reexamine_until(&retrying->oracle, input->test_case, verdict,
                                             ROLLBACK_TRIES, cancellable, error);
  if (!now || now->verdict == verdict) return now != NULL;
  const char *said = now->message ? now->message : "";
  return FAIL(error, ERROR_MACHINERY,
              "even the input no longer shows the failure, so something that the test needs has "
              "changed or is down\n%s: %s%s%s",
              verdict_name(now->verdict), now->remarks->len ? (char *)now->remarks->pdata[0] : "",
              now->remarks->len && *said ? "\n" : "", said);
}

gboolean rollback_measure(RetryingOracle *retrying, const InterestingCase *input,
                          GCancellable *cancellable, GError **error) {
  Backoff backoff = {retrying->patience, retrying->say, cancellable, 0};
  FailureRate *known = &retrying->failure_rate;
  GError *failure = NULL;
  while (!reexamine_input(retrying, input, cancellable, &failure))
    if (!backoff_wait(&backoff, &failure)) return g_propagate_error(error, failure), FALSE;

  guint runs = 0, failures = 0;
  for (guint more; failures < MEASURED_FAILURES && runs < MOST_MEASURED_RUNS; runs += more) {
    more = MEASURED_FAILURES - failures;
    if (!retrying_oracle_count(retrying, input->test_case, input->judgement, more, &failures,
                               cancellable, error))
      return FALSE;
  }
  if (failures < MEASURED_FAILURES / 3)
    return FAIL(error, ERROR_MACHINERY,
                "the input shows the failure in only %u of %u runs, which is too seldom to reduce "
                "by; let the test try several times",
                failures, runs);
  /* What was measured earlier counts half, as a rate can change with the machine's load. */
  guint misses = (known->runs - known->failures + 1) / 2 + runs - failures;
  known->failures = (failure_rate_is_flaky(known) ? known->failures / 2 : 0) + failures;
  known->runs = known->failures + misses;
  return TRUE;
}

/* Goes back from the best case in strides that double, until a case is reliable. Then goes forward
 * one at a time to the last that is, so that an outage on the way back costs no work. */
gboolean rollback_find(RetryingOracle *retrying, const InterestingCase *input,
                       const GPtrArray *cases, guint *index, GCancellable *cancellable,
                       GError **error) {
  gboolean reliable = FALSE;
  *index = cases->len;
  for (guint stride = 1; *index > 0 && !reliable; stride *= 2) {
    *index -= MIN(stride, *index);
    if (!retrying_oracle_check(retrying, cases->pdata[*index], input->judgement, CHECK_RUNS,
                               &reliable, cancellable, error))
      return FALSE;
  }
  if (!reliable && !rollback_measure(retrying, input, cancellable, error)) return FALSE;
  for (reliable = TRUE; reliable && *index + 1 < cases->len; *index += reliable)
    if (!retrying_oracle_check(retrying, cases->pdata[*index + 1], input->judgement, CHECK_RUNS,
                               &reliable, cancellable, error))
      return FALSE;
  return TRUE;
}
