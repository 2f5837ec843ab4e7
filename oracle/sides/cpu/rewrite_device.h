/* Rewrites CUDA for the device compiler, line for line. What lies inside a macro is left alone: see
 * expand.h. */
#pragma once

#include "grammar/unit.h"

typedef enum { DEVICE_CHECKS_RESTRICT, DEVICE_CHECKS_ALL } DeviceChecks;

/* The sources with the checks of checks.h. They need embedded/device_checks.h, and the emulator to
 * run them. */
GPtrArray *rewrite_for_device(const Unit *unit, DeviceChecks checks);

/* The sources with each use of an `extern __shared__` array turned into one of the array
 * __cureduce_dynamic_shared, which the caller declares. */
GPtrArray *rewrite_merging_shared(const Unit *unit);
