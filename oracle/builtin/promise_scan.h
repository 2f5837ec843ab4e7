/* Finds the promises in a source's tokens, and withdraws them. A promise is whatever lets the
 * compiler assume something that it does not check. Among attributes, pragmas, builtins and inline
 * PTX, all that is not known to be harmless counts as one. Conditions are not evaluated. */
#pragma once

#include "grammar/source.h"

typedef struct {
  gboolean keeps_restrict; /* given: a guard has shown that, so it need not be withdrawn */
  /* For each kind of promise that was withdrawn, a text like "__ldg (k.cu:3)". It owns them. */
  GPtrArray *withdrawn;
  char *obstacle; /* the first promise that cannot be withdrawn, in the same form; or NULL */
} PromiseScan;

PromiseScan promise_scan_start(gboolean keeps_restrict);
void promise_scan_clear(PromiseScan *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PromiseScan, promise_scan_clear)

/* Returns the source without its promises. They are replaced by code that needs
 * embedded/withdrawn.h. */
Source *promise_scan_withdraw(PromiseScan *self, Source *source);
