/* A signal is on its way while a thread of slurmstepd goes through the job's processes, and then
 * until our own signal thread has cancelled the worker. Neither sleeps while it does that. So if
 * first the one and then the other is seen asleep, any earlier signal has taken effect. */
#include "oracle/slurm/job_signal.h"

#include <unistd.h>

/* No descriptor tells when a thread falls asleep, so a busy one is looked at again. */
enum { LONGEST_WAIT_MICROSECONDS = 50000, RETRY_MICROSECONDS = 1000 };

/* Whether `process` has threads called `name`, and all of those are asleep. With `all`, its other
 * threads must be asleep too. */
static gboolean is_asleep(pid_t process, const char *name, gboolean all) {
  g_autofree char *folder = g_strdup_printf("/proc/%d/task", process);
  g_autofree char *bracketed = g_strdup_printf("(%s)", name);
  g_autoptr(GDir) threads = g_dir_open(folder, 0, NULL);
  gboolean found = FALSE;
  for (const char *id; threads && (id = g_dir_read_name(threads));) {
    /* The file reads "ID (NAME) STATE ...". It is gone if the thread has ended. */
    g_autofree char *path = g_build_filename(folder, id, "stat", NULL), *stat = NULL;
    if (!g_file_get_contents(path, &stat, NULL, NULL) || !strrchr(stat, ')')) continue;
    gboolean named = strstr(stat, bracketed) != NULL;
    if ((named || all) && !g_str_has_prefix(strrchr(stat, ')'), ") S")) return FALSE;
    found |= named;
  }
  return found;
}

void job_signal_await_delivery(void) {
  gint64 end = g_get_monotonic_time() + LONGEST_WAIT_MICROSECONDS;
  while (!(is_asleep(getppid(), "slurmstepd", TRUE) &&
           is_asleep(getpid(), JOB_SIGNAL_THREAD, FALSE)) &&
         g_get_monotonic_time() < end)
    g_usleep(RETRY_MICROSECONDS);
}
