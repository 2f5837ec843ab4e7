/* A build that runs once, in a thread and a folder of its own, and whose result many threads wait
 * for. See build_step.h for the two ways in which it can go wrong. Thread-safe. */
#pragma once

#include "base/scratch.h"
#include "oracle/sides/cpu/build_step.h"

typedef struct BackgroundBuild BackgroundBuild;

/* Does the build. If that goes wrong, it sets either `error` or `step->unsupported`. */
typedef void BuildFunction(gpointer data, BuildStep *step, GError **error);

/* Starts `function` and returns at once. Borrows `cancellable`. */
BackgroundBuild *background_build_start(BuildFunction *function, gpointer data,
                                        const Scratch *scratch, GCancellable *cancellable);

/* Waits for the build to end, and removes its folder. */
void background_build_free(BackgroundBuild *self);

/* Waits for the build to end. Returns FALSE with a new copy of its `error` or of its reason in
 * `unsupported`. */
gboolean background_build_await(BackgroundBuild *self, char **unsupported, GError **error);
