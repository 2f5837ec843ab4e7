/* The result as it is sent away: without comments and private paths, renamed if the user wishes,
 * and judged again in that form. For the built-in oracle it is one file, SHIPPED_CASE_NAME, which
 * holds the case's headers and the macros of the command line too. */
#pragma once

#include "report/context.h"

#define SHIPPED_CASE_NAME "kernel.cu"

typedef struct {
  InterestingCase interesting;
  GStrv flags; /* see Desk */
} ShippedCase;

/* Reads only the report context's brief and privacy. Puts the code into the section, and warnings
 * for the user under "warnings". Fails if the built-in oracle does not see the failure in that
 * form. */
gboolean shipped_case_make(ShippedCase *self, const ReportContext *context, ReportSection *section,
                           GError **error);
void shipped_case_clear(ShippedCase *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ShippedCase, shipped_case_clear)
