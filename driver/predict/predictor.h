/* The predictor: the built-in oracle, set up on the launch in which it sees a script's failure.
 * That is a miscompile, or a difference from a host function that the program uses as its
 * reference. It tests a candidate in a fiftieth of the script's time.
 *
 * If the sources have no main(), the script launches the kernel itself, so the launch and the
 * kernel's signature must stay. Otherwise the predictor gets the device code alone, and its cases
 * need a harness (report/harness.h) before the script can run them. */
#pragma once

#include "driver/task.h"

typedef struct Predictor Predictor;

/* Starts to look for a wrong launch among the script's, in the background. Borrows the task, which
 * is still examining its input. `folder` is where the predictor's own result is to go. */
Predictor *predictor_start(const Task *script_task, Recording *recording, const char *folder);
void predictor_free(Predictor *self);

/* Waits for that search. Returns the built-in oracle's task, borrowed, if its failure is the one
 * that `mismatch` describes; else NULL. */
Task *predictor_wait(Predictor *self, const Mismatch *mismatch);

gboolean predictor_needs_harness(const Predictor *self);
