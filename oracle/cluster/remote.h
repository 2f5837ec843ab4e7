/* An oracle whose calls are answered by workers, each of which has a real one. */
#pragma once

#include "oracle/cluster/crew.h"
#include "oracle/oracle.h"

/* Takes `local`, an oracle like the workers', for its parser. Borrows the crew. A test on a worker
 * that is well takes nowhere near `timeout` seconds. */
Oracle *remote_oracle_new(Oracle *local, Crew *crew, double timeout);

/* The worker's end: has its oracle answer a request from MESSAGE_EXAMINE on. */
Message *remote_answer(Oracle *oracle, const Message *request, GCancellable *cancellable,
                       GError **error);
