/* Finds the companions of a script's input (oracle/companions.h). */
#pragma once

#include "oracle/companions.h"

/* The modes of the input's sources, and all other files in those of `given` that are folders.
 * `folder` is where the input's names start. Hidden folders, CMake's build folders, results and
 * what cannot be read are left out. */
Companions *companion_search(const char *folder, char **given, const Case *input);
