/* Freezes a launch's random data before anonymizing. The numbers that random() gives depend on the
 * name of its buffer, so renaming would change them. */
#pragma once

#include "oracle/builtin/toolchain.h"

/* A copy of the case in which each random() that fills a whole buffer is a file() of the same
 * numbers. */
Case *freeze_random(const Toolchain *toolchain, Case *test_case);
