/* A worker's oracle, at the far end of oracle/slurm/remote_oracle.h. When the head has the input
 * examined again, something may be amiss on any node. So every station does the same before its
 * next test, and takes none while it does not find the failure. Thread-safe. */
#pragma once

#include "oracle/oracle.h"
#include "oracle/slurm/message.h"

typedef struct {
  Oracle *oracle; /* borrowed, like the input */
  const Case *input;
  Verdict verdict; /* of the input */
  guint tries;     /* to find that, since it may be flaky */
  /* The rest is private, and starts as zero. */
  GRWLock lock;
  guint round;
} RemoteWorker;

void remote_worker_clear(RemoteWorker *self);

/* Examines the input until it has its verdict. Fails with ERROR_MACHINERY if it never does. */
Judgement *remote_worker_find_failure(const RemoteWorker *self, GCancellable *cancellable,
                                      GError **error);

/* For a request from MESSAGE_EXAMINE on. */
Message *remote_worker_answer(RemoteWorker *self, const Message *request, GCancellable *cancellable,
                              GError **error);
