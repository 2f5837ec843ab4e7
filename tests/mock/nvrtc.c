/* Stands in for NVRTC where a test needs one that dies or hangs: it does so on source that holds
 * the word `crashes`, `segfaults` or `hangs`, and reports an error in any other. On the word
 * `unlucky` it is killed, as it would be when the machine runs out of memory. On `grows` it takes
 * half a GiB.
 */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { GROWING = MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE };

int nvrtcVersion(int *major, int *minor) { return (*major = 12), (*minor = 0); }

int nvrtcCreateProgram(void **program, const char *text) { return *program = (void *)text, 0; }

int nvrtcCompileProgram(void *program) {
  if (strstr(program, "crashes")) abort();
  if (strstr(program, "segfaults")) raise(SIGSEGV);
  if (strstr(program, "unlucky")) raise(SIGKILL);
  if (strstr(program, "grows") && mmap(NULL, 1 << 29, PROT_WRITE, GROWING, -1, 0) == MAP_FAILED)
    abort();
  while (strstr(program, "hangs") || strstr(program, "grows")) pause();
  return 6;
}

static const char LOG[] = "k.cu(1): error: the mock compiles nothing";

int nvrtcGetProgramLogSize(__attribute__((unused)) void *program, size_t *size) {
  return *size = sizeof LOG, 0;
}

int nvrtcGetProgramLog(__attribute__((unused)) void *program, char *log) {
  return memcpy(log, LOG, sizeof LOG), 0;
}

int nvrtcDestroyProgram(void) { return 0; }
int nvrtcAddNameExpression(void) { return 0; }
int nvrtcGetLoweredName(void) { return 1; }
int nvrtcGetPTXSize(void) { return 1; }
int nvrtcGetPTX(void) { return 1; }
int nvrtcGetCUBINSize(void) { return 1; }
int nvrtcGetCUBIN(void) { return 1; }
