/* The options of one run on the cpu side. */
#pragma once

#include "oracle/verdict.h"

typedef struct {
  const char *const *flags; /* for the host compiler: -I (absolute), -D, -std and the side's own */
  /* Whether to build with all checks and run under two fill patterns, or only compute the output.
   */
  gboolean guards;
  VerdictSet stop_at; /* findings that may end the run at once */
  double timeout;     /* seconds for one run of the kernel, after which it counts as a hang */
  /* Statements to run once in place of the kernel, or NULL. They may name the kernel's parameters
   * and call host functions. Needs `guards`. The outcome then has `writers`, in which thread 0
   * wrote each element of an out() buffer that was set, and all of any other buffer that was stored
   * to. */
  const char *host_code;
} CpuOptions;
