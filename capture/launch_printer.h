/* The launch printer: turns a recorded launch into a launch's text and data files, using the types
 * in the source. It is the inverse of oracle/launch/bind.h. */
#pragma once

#include "capture/recording.h"
#include "grammar/parser.h"
#include "oracle/case.h"

/* A case of `sources` with that launch. A pointer to memory that was not recorded, such as the
 * host's, becomes null. Fails with ERROR_INPUT; the caller adds which launch the message is
 * about. */
Case *launch_printer_make_case(const RecordedLaunch *recorded, const Parser *parser,
                               GPtrArray *sources, GError **error);
