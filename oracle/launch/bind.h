/* Binding a launch: turns its text into bytes, by the types of the kernel's signature. */
#pragma once

#include "grammar/launch_syntax.h"
#include "grammar/unit.h"
#include "oracle/launch/launch.h"

/* The unit must have been parsed with queries_epilogue(). `files` maps each path in a file() to its
 * GBytes. What random() gives depends on `seed` and on the buffer's name alone, so that other edits
 * leave it as it is. Fails with ERROR_INPUT. */
Launch *bind_launch(const LaunchSyntax *syntax, const Unit *unit, GHashTable *files, guint seed,
                    GError **error);
