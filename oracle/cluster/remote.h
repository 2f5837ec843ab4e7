/* An oracle whose calls are answered by workers, each of which has a real one. Its examine() is
 * only for the input that they were briefed on. */
#pragma once

#include "oracle/cluster/crew.h"
#include "oracle/oracle.h"

/* Takes `local`, an oracle like the workers', for its parser. Borrows the crew. A test on a worker
 * that is well takes nowhere near `timeout` seconds. */
Oracle *remote_oracle_new(Oracle *local, Crew *crew, double timeout);
