/* Makes one Outcome of a launch's runs. What depends on the fill pattern is due to an unset value.
 */
#pragma once

#include "oracle/sides/cpu/exchange.h"

Outcome *findings_from_runs(const Runs *runs, const Launch *launch, const Program *program);
