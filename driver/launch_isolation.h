/* Makes one recorded launch the task's subject, and judges it. The subject is either the user's
 * sources as they are written, or a cut of the kernel (capture/extract/extract.h). The cut is tried
 * first for a template or where there may be a library, and each stands in where the other shows
 * nothing. */
#pragma once

#include "capture/replay_summary.h"
#include "driver/task.h"

typedef struct {
  Task *task;
  GStrv flags;           /* the task's own; a cut needs none of them */
  gboolean is_extracted; /* the task's toolchain and flags are those for a cut */
  gboolean stands; /* set by the caller: the last subject is to be reduced, so they stay that way */
} Isolator;

Isolator isolator_start(Task *task);
void isolator_clear(Isolator *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Isolator, isolator_clear)

/* Sets the task's `subject`, `judgement` and `written`, and may replace its toolchain and its
 * oracle. A launch that cannot be made a subject is `invalid`. */
gboolean isolator_judge(Isolator *self, const SuspectLaunch *suspect, GError **error);
