/* Child processes. Each runs under a supervisor (base/supervised.h), so that neither it nor
 * anything that it starts outlives its use, or cureduce.
 *
 * process_run() is for a command that runs once. A Child lives long and answers messages: it reads
 * and writes them on its standard input, a socket, each as a native 64-bit length and that many
 * bytes. */
#pragma once

#include "base/supervisor/protocol.h"

#include <gio/gio.h>

typedef struct {
  const char *const *argv;
  const char *folder;             /* or NULL for ours */
  const char *const *environment; /* NAME=VALUE, on top of ours; or NULL */
  double timeout;                 /* in seconds, while we are not suspended; 0 for none */
  const char *temporary;          /* the folder that it gets as TMPDIR; or NULL for ours */
  guint64 memory; /* the resident bytes at which a Child is killed; 0 for no limit */
} Command;

typedef struct {
  int status; /* the exit status, or minus the signal that ended it */
  gboolean timed_out;
  char *output; /* the last 64 KiB of stdout and stderr together */
} Exit;

void exit_free(Exit *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Exit, exit_free)

/* Runs a command to its end. Fails if it cannot be started or watched, or with
 * G_IO_ERROR_CANCELLED. */
Exit *process_run(const Command *command, GCancellable *cancellable, GError **error);

/* Resource limits for a command and all that it starts, and how much they used. */
typedef struct {
  const char *folder; /* its size counts as the use of disk */
  Usage limit;
  Usage peak;
  Excess excess; /* the limit that the command was killed for, if any */
} Budget;

/* Like process_run(), under the limits of `budget`. Fills in its `peak` and `excess`. */
Exit *process_run_within(const Command *command, Budget *budget, GCancellable *cancellable,
                         GError **error);

/* Whether an exit status says that someone else ended the process: a user, a scheduler, or a kernel
 * that ran out of memory. */
gboolean process_was_killed(int status);

typedef struct Child Child;

/* Starts a child. The command's timeout is not used. The child's stdout and stderr are
 * discarded. */
Child *child_start(const Command *command, GError **error);

/* Kills the child, and does not wait for a process that is slow to die. */
void child_free(Child *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Child, child_free)

/* Sends a message and waits for the answer. Fails with ERROR_DIED if it crashed, ERROR_MACHINERY if
 * it was killed or never started, ERROR_TIMEOUT, ERROR_MEMORY or G_IO_ERROR_CANCELLED, after which
 * the child is of no more use. A new child costs more than a short wait, so an answer that comes
 * within a second of cancelling is still returned. */
GBytes *child_call(Child *self, GBytes *request, double timeout, GCancellable *cancellable,
                   GError **error);

/* The main loop of a child that is cureduce itself: answers requests until there are no more, and
 * then ends the process. */
typedef GBytes *ChildHandler(GBytes *request, gpointer data);
G_NORETURN void child_serve(ChildHandler *handler, gpointer data);

/* For such a child: ends it once it has used `seconds` more of processor time, which its caller
 * sees as ERROR_TIMEOUT. Replaces any earlier limit. */
void child_limit_processor_time(double seconds);

/* For such a child, if each request allocates and frees the same megabytes: keeps them mapped,
 * which saves page faults. */
void child_keep_freed_memory(void);

/* A pool of children of one command, started as they are needed. Thread-safe. */
typedef struct ChildPool ChildPool;

/* Copies the command. */
ChildPool *child_pool_new(const Command *command);
void child_pool_free(ChildPool *self);

/* Starts `count` children in the background, and has each answer `request`, so that their slow
 * first call is over when they are needed. */
void child_pool_warm(ChildPool *self, guint count, GBytes *request);

/* An idle or a new child, for several calls. The caller frees it, or gives it back if it is still
 * of use. */
Child *child_pool_take(ChildPool *self, GError **error);
void child_pool_give_back(ChildPool *self, Child *child);

/* child_call() on an idle or a new child, which is kept only if it answered. */
GBytes *child_pool_call(ChildPool *self, GBytes *request, double timeout, GCancellable *cancellable,
                        GError **error);
