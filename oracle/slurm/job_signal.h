/* The signal that ends a Slurm job. Slurm signals the job's processes one by one, so a user's
 * script may die a moment before its worker learns that the job is ending. What the script then
 * says is no verdict, and must not be sent. A worker that has had the signal sends nothing more, so
 * it is enough to let a signal that is on its way arrive. */
#pragma once

#include <glib.h>

/* The name of the thread that waits for signals, and then cancels the worker. */
#define JOB_SIGNAL_THREAD "signals"

/* Returns once no signal is on its way, which is usually at once, or else after 50 ms. It takes
 * that long wherever this cannot be seen: if /proc hides slurmstepd, if that is not our parent, or
 * if there is no JOB_SIGNAL_THREAD. */
void job_signal_await_delivery(void);
