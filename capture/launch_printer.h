/* Turns a recorded launch into a launch's text and data files, by the types in the source: the
 * inverse of oracle/launch/bind.h. */
#pragma once

#include "capture/recording.h"
#include "grammar/unit.h"
#include "oracle/case.h"

/* A case of the sources with that launch. A pointer to nothing that was recorded, such as the
 * host's memory, becomes null. Fails with ERROR_INPUT and a reason that names no launch. */
Case *launch_printer_make_case(const RecordedLaunch *recorded, const Parser *parser,
                               GPtrArray *sources, GError **error);
