/* Makes one recorded launch the task's subject, and judges it. The subject is either the user's
 * sources as they are written, or a cut of the kernel (oracle/capture/cut/cut.h). The cut is tried
 * first for a template or where there may be a library, and each stands in where the other shows
 * nothing. */
#pragma once

#include "cli/task.h"
#include "oracle/capture/survey.h"

typedef struct {
  Task *task;
  GStrv flags;     /* the task's own; a cut needs none of them */
  gboolean is_cut; /* the task's lab and flags are those for a cut */
  gboolean stands; /* set by the caller: the last subject is to be reduced, so they stay that way */
} Excerpter;

Excerpter excerpter_start(Task *task);
void excerpter_clear(Excerpter *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Excerpter, excerpter_clear)

/* Sets the task's `subject`, `judgement` and `written`, and may replace its lab and its oracle. A
 * launch that cannot be made a subject is `invalid`. */
gboolean excerpter_judge(Excerpter *self, const Suspicion *suspicion, GError **error);
