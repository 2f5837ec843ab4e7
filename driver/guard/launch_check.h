/* The emulator's guards, applied to the launches that a script made. They run the PTX in the
 * recording, which is unoptimized if the script's nvcc was given -G. */
#pragma once

#include "capture/recording.h"
#include "oracle/verdict.h"

#include <gio/gio.h>

typedef struct {
  VerdictSet findings; /* a fault on the device is among them */
  guint checked;       /* kernels of which a launch ran to its end, or to a finding */
  guint unchecked;     /* all other kernels */
  char *first_finding; /* "race in blur", or NULL */
  char *first_gap;     /* "blur: its module carries no PTX", or NULL */
  guint results; /* a hash of what the launches changed in the emulator, whose order is fixed */
} LaunchCheck;

/* Checks each kernel's first launch, and later ones while that is cheap. A finding in `stop_at`
 * ends the check. */
LaunchCheck launch_check_run(const Recording *recording, VerdictSet stop_at,
                             GCancellable *cancellable);
void launch_check_clear(LaunchCheck *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LaunchCheck, launch_check_clear)

/* Whether a candidate has the input's kinds of findings and no others, and no more kernels that
 * could not be checked. A finding must stay, since it may be the cause of the failure. */
gboolean launch_check_keeps(const LaunchCheck *candidate, const LaunchCheck *input);

/* Whether each launch of `candidate` left the same memory as the same launch of `input` did. */
gboolean launches_give_same_results(const Recording *candidate, const Recording *input);
