/* Turns the server's runs of a launch into findings. The runs fill unset memory with different
 * patterns, so any difference between them is blamed on an uninitialized value. */
#pragma once

#include "oracle/sides/cpu/exchange.h"
#include "oracle/sides/outcome.h"

/* A new outcome. It runs addr2line on `library` to find the lines. */
Outcome *findings_from_runs(const ServerRuns *runs, const Launch *launch,
                            const KernelLibrary *library);

/* The Outcome.writers of host code whose runs both finished; see CpuOptions.host_code. */
GPtrArray *findings_written_elements(const ServerRuns *runs, const Launch *launch);
