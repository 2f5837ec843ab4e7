/* The archive of a report: the .tar.gz that the user sends to the compiler's maintainers. */
#pragma once

#include "grammar/source.h"

/* Packs `sources` into a new source called `name`. The archive holds only their names and texts,
 * and whether they are executable: no owner, and no real time. */
Source *archive_pack(const char *name, const GPtrArray *sources, GError **error);
