/* Has a parser's worker rewrite a unit; see rewrite.h and rewrite_device.h. */
#pragma once

#include "grammar/parser.h"
#include "oracle/sides/cpu/rewrite.h"
#include "oracle/sides/cpu/rewrite_device.h"

extern const UnitQuestion REWRITE_QUESTION;

/* It is sent as bytes, and so holds no pointers. */
typedef struct {
  enum { REWRITE_FOR_HOST, REWRITE_FOR_DEVICE, REWRITE_MERGING_SHARED } kind;
  RewriteOptions options; /* for the host */
  DeviceChecks checks;    /* for the device */
} RewriteRequest;

typedef struct {
  gboolean has_errors; /* libclang finds errors in the sources */
  GPtrArray *sources;  /* the caller's; NULL if the unit must be expanded first (expand.h) */
} Rewritten;

/* `flags` are the host compiler's, or NULL if the unit is not to be expanded. Fails as
 * unit_handle_ask() does. */
gboolean rewrite_ask(UnitHandle *unit, RewriteRequest request, const char *const *flags,
                     Rewritten *result, GError **error);
