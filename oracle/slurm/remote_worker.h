/* The remote worker: answers the calls of oracle/slurm/remote_oracle.h with a real oracle. When the
 * head has the input examined again, any node may be broken. So every worker examines it too before
 * its next test, and refuses tests for as long as it does not find the failure. Thread-safe. */
#pragma once

#include "oracle/oracle.h"
#include "oracle/slurm/message.h"

typedef struct {
  Oracle *oracle; /* borrowed, like the input */
  const Case *input;
  Verdict verdict; /* of the input */
  guint tries;     /* to get that verdict, since the failure may be flaky */
  /* The rest is private, and starts as zero. */
  GRWLock lock;
  guint round;
} RemoteWorker;

void remote_worker_clear(RemoteWorker *self);

/* Examines the input until it has its verdict. Fails with ERROR_MACHINERY if no try gives that. */
Judgement *remote_worker_find_failure(const RemoteWorker *self, GCancellable *cancellable,
                                      GError **error);

/* Answers a request of a kind from MESSAGE_EXAMINE on. */
Message *remote_worker_answer(RemoteWorker *self, const Message *request, GCancellable *cancellable,
                              GError **error);
