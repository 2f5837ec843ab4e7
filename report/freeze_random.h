/* What random() gives depends on the name of its buffer, so renaming changes a launch's data. */
#pragma once

#include "oracle/builtin/toolchain.h"

/* The case with a file() of the same numbers in place of each random() that fills a whole buffer.
 */
Case *freeze_random(const Toolchain *toolchain, Case *subject);
