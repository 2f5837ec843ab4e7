/* The supervisor is a tiny program that does what must be done even if cureduce is killed. It is
 * embedded in cureduce, needs only libc, and runs in a session of its own. Its descriptor 3 is a
 * socket, the lifeline, which closes when cureduce wants it to end or is gone.
 *
 *   run FOLDER WATCHED MEMORY DISK COMMAND...
 *       Runs the command in FOLDER. When the command ends or exceeds a limit, or the lifeline
 *       closes, kills all of the command's descendants. The limits are in bytes, and 0 for none.
 *       DISK is for all below WATCHED.
 *   sweep FOLDER
 *       Removes the folder when the lifeline closes.
 *   move FROM TO
 *       Moves all files below one folder to the same places below another.
 *
 * Before it exits, it writes a SupervisorReport to the lifeline. */
#pragma once

#include <stdint.h>

enum { SUPERVISOR_LIFELINE = 3, SUPERVISOR_MOST_PROCESSES = 2048 };

/* Which limit a command exceeded. */
typedef enum { EXCESS_NONE, EXCESS_MEMORY, EXCESS_DISK, EXCESS_PROCESSES } Excess;

typedef struct {
  uint64_t memory; /* resident and private, so that a sanitizer's reserved terabytes do not count */
  uint64_t disk;
} Usage;

typedef struct {
  int failure; /* an errno value if the job could not be done, and otherwise 0 */
  int status;  /* the command's exit status, or minus the signal that ended it */
  Excess excess;
  Usage peak; /* of samples; 0 without limits, or for a very short run */
} SupervisorReport;
