/* The user's own reference for a whole program: which of its launches that applies to, and what to
 * suggest if there is none. Both need the toolchain for the sources as they are written. */
#pragma once

#include "capture/recording.h"
#include "driver/task.h"

/* Judges the launches that the options' reference applies to, in order. Host code applies where the
 * kernel has the parameters that it names, and expected values to the last launch with that buffer.
 *
 * Stops at the first failure, which becomes the task's `test_case` and `judgement`, and sets
 * `wrong`. Otherwise appends to `remarks` what was compared. Fails with ERROR_INPUT if the
 * reference applies to no launch, or cannot be run for one that it applies to. */
gboolean program_reference_judge(Task *task, const Recording *recording,
                                 const RecordedLaunch **wrong, GPtrArray *remarks, GError **error);

/* Returns the remark for a program whose launches all agree: the commands to try next. */
char *program_reference_suggest(const Task *task, const Recording *recording);
