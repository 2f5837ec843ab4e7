#include "base/memory.h"

#include <sys/resource.h>
#include <unistd.h>

static guint64 container_limit(void) {
  g_autofree char *text = NULL;
  guint64 bytes = g_file_get_contents("/sys/fs/cgroup/memory.max", &text, NULL, NULL)
                      ? g_ascii_strtoull(text, NULL, 10)
                      : 0;
  return bytes ? bytes : G_MAXUINT64;
}

guint64 memory_of_machine(void) {
  struct rlimit resident = {RLIM_INFINITY, RLIM_INFINITY}, mapped = resident;
  getrlimit(RLIMIT_RSS, &resident);
  getrlimit(RLIMIT_AS, &mapped);
  guint64 physical = (guint64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  guint64 contained = container_limit();
  return MIN(MIN(physical, contained), MIN(resident.rlim_cur, mapped.rlim_cur));
}
