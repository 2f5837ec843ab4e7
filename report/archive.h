/* The archive that is sent away. */
#pragma once

#include "grammar/source.h"

/* A .tar.gz of the sources, as a source called `name`. It tells nothing but their names and texts:
 * no owner, and no time. */
Source *archive_pack(const char *name, const GPtrArray *sources, GError **error);
