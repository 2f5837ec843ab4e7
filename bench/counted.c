/* counted: the oracle that bench/run gives to a reducer. Runs the script $COUNTED, and appends a
 * line with its exit status and its time in microseconds to the file $CALLS. */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int main(void) {
  long start = microseconds();
  char *script = getenv("COUNTED"), *path = getenv("CALLS");
  pid_t child;
  int status;
  if (!script || !path ||
      posix_spawn(&child, script, NULL, NULL, (char *[]){script, NULL}, environ) != 0 ||
      waitpid(child, &status, 0) < 0)
    return 126;
  status = WIFEXITED(status) ? WEXITSTATUS(status) : 1;
  FILE *calls = fopen(path, "a");
  if (!calls) return 126;
  fprintf(calls, "%d %ld\n", status, microseconds() - start);
  fclose(calls);
  return status;
}
