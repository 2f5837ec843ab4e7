/* Refusals: launches that the driver did not accept, and so never ran. */
#pragma once

#include "capture/recording.h"

/* The recording's first refused launch whose number is below `limit`, or NULL. */
const RecordedLaunch *refusal_find(const Recording *recording, guint64 limit);

/* Why a launch was refused, with the limit that it passes if one is known. It completes a sentence
 * that begins with the launch. */
char *refusal_describe(const RecordedLaunch *recorded);
