/* A worker's oracle, at the far end of oracle/cluster/remote.h. When the head has the input
 * examined again, something may be amiss on any node. So every station does the same before its
 * next test, and takes none while it does not find the failure. Thread-safe. */
#pragma once

#include "oracle/cluster/message.h"
#include "oracle/oracle.h"

typedef struct {
  Oracle *oracle; /* borrowed, like the input */
  const Case *input;
  Verdict verdict; /* of the input */
  guint tries;     /* to find that, since it may be flaky */
  /* The rest is private, and starts as zero. */
  GRWLock lock;
  guint round;
} Station;

void station_clear(Station *self);

/* Examines the input until it has its verdict. Fails with ERROR_MACHINERY if it never does. */
Judgement *station_find_failure(const Station *self, GCancellable *cancellable, GError **error);

/* For a request from MESSAGE_EXAMINE on. */
Message *station_answer(Station *self, const Message *request, GCancellable *cancellable,
                        GError **error);
