/* Faults of a whole program's host code: a launch that the driver refused, and a race between
 * streams. No one launch shows them, so there is nothing to reduce. */
#pragma once

#include "capture/stream_race.h"
#include "driver/task.h"

/* Each gives the task its judgement, and the input as its case. */
void program_faults_judge_refusal(Task *task, const RecordedLaunch *refused);
void program_faults_judge_race(Task *task, const StreamRace *race);
