#include "oracle/sides/run_compiler.h"

#include "base/error.h"
#include "base/memory.h"

/* nvcc runs its parts through a shell, whose exit status is this plus the number of the signal that
 * ended the part. */
enum { SIGNALLED = 128 };

/* What the drivers of nvcc, g++ and clang print when a part was killed or ran out of resources.
 * Lines of source that they quote are indented, and so do not match. */
#define STOPPED "(Killed|Terminated|Interrupt|Hangup)"
static const char MACHINE_FAILURES[] =
    "^\\S.*(died due to signal (1|2|9|15)\\b|terminated with signal (1|2|9|15)\\b|" STOPPED
    " signal terminated program|unable to execute command: " STOPPED "|No space left on device|"
    "Disk quota exceeded|Cannot allocate memory|out of memory allocating|ERROR: out of memory|"
    "Memory allocation failure).*";

enum { COMPILE_SECONDS = 300 };

double compile_timeout(double timeout) { return timeout ? timeout : COMPILE_SECONDS; }

guint64 compile_memory(void) { return memory_of_machine() / 2; }

char *compile_memory_log(void) {
  g_autofree char *size = g_format_size(compile_memory());
  return g_strdup_printf("error: the code takes too much memory to compile (more than %s)", size);
}

Exit *run_compiler(const Command *command, GCancellable *cancellable, GError **error) {
  Budget budget = {.limit.memory = compile_memory()};
  g_autoptr(Exit) exit = process_run_within(command, &budget, cancellable, error);
  if (exit && budget.excess == EXCESS_MEMORY) {
    g_free(exit->output);
    *exit = (Exit){EXIT_FAILURE, FALSE, compile_memory_log()};
    return g_steal_pointer(&exit);
  }
  if (!exit || !exit->status || exit->timed_out) return g_steal_pointer(&exit);
  if (process_was_killed(exit->status > SIGNALLED ? SIGNALLED - exit->status : exit->status))
    return FAIL_NULL(error, ERROR_MACHINERY, "%s was killed from outside, perhaps for its memory",
                     command->argv[0]);
  g_autoptr(GRegex) regex = g_regex_new(MACHINE_FAILURES, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  if (!g_regex_match(regex, exit->output, 0, &match)) return g_steal_pointer(&exit);
  g_autofree char *line = g_match_info_fetch(match, 0);
  return FAIL_NULL(error, ERROR_MACHINERY, "%s could not finish: %s", command->argv[0], line);
}
