/* Examining an input again, to see whether it still has its verdict. One run does not tell, since
 * the failure may be flaky. */
#pragma once

#include "oracle/oracle.h"

/* Examines `input` until it has `verdict`, at most `tries` times but at least once. Returns the
 * last judgement, which the caller owns; its verdict is another if no try gave the expected one.
 * Fails only if the oracle's examine() does. */
Judgement *reexamine_until(Oracle *oracle, const Case *input, Verdict verdict, guint tries,
                           GCancellable *cancellable, GError **error);
