/* What a worker on another machine is told in order to set up the same task, and what it answers.
 * The input travels with it, so the user's files may change while a run lasts. */
#pragma once

#include "cli/task.h"
#include "oracle/cluster/message.h"

/* What must be the same wherever a test runs; NULL for any. */
typedef struct {
  char *toolkit, *gpu;
} Equipment;

void equipment_clear(Equipment *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Equipment, equipment_clear)

/* The libraries that a task compiles with, by their full versions. */
char *equipment_name_toolkit(const Task *task);

/* For the first worker, before the task has a judgement: it is to examine the input. Later ones get
 * the subject that came of that, and must find the same failure in it. */
Message *briefing_new(const Task *task, const Equipment *wanted);

typedef struct {
  Options *options;
  Task *task;
  Equipment wanted;
  Judgement *goal; /* NULL for the first worker */
} Briefing;

/* Also goes to the head's current folder. The task has no oracle yet, and runs `jobs` tests at
 * once.
 */
gboolean briefing_read(Briefing *self, const Message *message, guint jobs,
                       GCancellable *cancellable, GError **error);
void briefing_clear(Briefing *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Briefing, briefing_clear)

/* What a worker has, and what examining has made of its task. */
Message *briefing_answer(const Task *task, const Equipment *equipment);

/* Makes the head's task, which has an oracle, like the worker's. */
gboolean briefing_adopt(Task *task, const Message *answer, Equipment *equipment, GError **error);
