/* A recording has bytes and no types. This makes a replay's memory comparable with the recorded
 * one, by guessing from the values that changed which allocations hold floating-point numbers. */
#pragma once

#include "capture/recording.h"

/* Gives a replay's memory the recorded value wherever the kernel stored a pointer, since each run
 * has addresses of its own. */
void untyped_level(const RecordedLaunch *recorded, GPtrArray *memory);

/* Sets the element type of each allocation in recorded_launch_to_launch() where `memory` is not as
 * recorded. `ptx` may be NULL; 16-bit floats are considered only if it has some. */
void untyped_guess(Launch *launch, const RecordedLaunch *recorded, const GPtrArray *memory,
                   const char *ptx);

/* The largest difference from the recorded memory, relative to the largest value that the launch
 * stored in the same allocation. `beyond` says whether any is more than drift: more than
 * `tolerance` or, if that is negative, than the lower half of the type's digits. Integers never
 * drift. */
double untyped_distance(const Launch *launch, const RecordedLaunch *recorded,
                        const GPtrArray *memory, double tolerance, gboolean *beyond);
