/* The server's main loop. For each run of a request it forks, loads the library and sets up the
 * launch. */
#include "server.h"

#include <dlfcn.h>
#include <link.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

RunState run;

/* A variable that the launch sets, laid out as in shim/entry.h. */
typedef struct {
  char *address;
  size_t size;
} LaunchVariable;

typedef struct {
  uint64_t size; /* of all that follows */
  RunReport reports[RUN_COUNT];
  char *addresses[];
} ServerAnswer;

static void *map(size_t size, int sharing) {
  void *memory =
      mmap(0, size, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) _exit(1);
  return memory;
}

static void transfer(bool receiving, void *data, size_t size) {
  for (char *at = data; size > 0;) {
    ssize_t count = receiving ? read(STDIN_FILENO, at, size) : write(STDIN_FILENO, at, size);
    if (count <= 0) _exit(0);
    at += count;
    size -= count;
  }
}

static int find_library(struct dl_phdr_info *info, size_t size, void *path) {
  (void)size;
  if (strcmp(info->dlpi_name, path) != 0) return 0;
  run.library_base = info->dlpi_addr;
  for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum; part++)
    if (part->p_type == PT_LOAD) run.library_end = info->dlpi_addr + part->p_vaddr + part->p_memsz;
  return 1;
}

/* The C++ library is slow to load, and only what is left of host code needs it. */
static void *load_library(const char *path) {
  void *library = dlopen(path, RTLD_NOW);
  if (!library && dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_GLOBAL))
    library = dlopen(path, RTLD_NOW);
  if (!library) {
    const char *reason = dlerror();
    if (strncmp(reason, path, strlen(path)) == 0) reason += strlen(path) + strlen(": ");
    FATAL(EVENT_UNSUPPORTED, "it does not load: %s", reason);
  }
  dl_iterate_phdr(find_library, (void *)path);
  return library;
}

static char *place_variable(const LaunchVariable *variable, const MemoryImage *image) {
  if (variable->size != image->size)
    FATAL(EVENT_UNSUPPORTED, "%s has another size on the host", image->name);
  /* A const variable lies in a read-only page. */
  size_t before = (uintptr_t)variable->address % getpagesize();
  mprotect(variable->address - before, before + variable->size, PROT_READ | PROT_WRITE);
  return variable->address;
}

static void run_launch(const ServerRequest *request, char **addresses, char *results) {
  watch_signals();
  void *library = load_library(request->library);
  const LaunchVariable *variable = dlsym(library, "__cureduce_variables");
  const MemoryImage *images = (const MemoryImage *)(request + 1);
  uint32_t count = request->allocations + request->arguments;
  const PointerPatch *patches = (const PointerPatch *)(images + count);
  const char *bytes = (const char *)(patches + request->patches);

  char **places = calloc(count + 1, sizeof *places);
  for (uint32_t i = 0; i < count; bytes += images[i++].size) {
    const MemoryImage *image = &images[i];
    places[i] = image->variable ? place_variable(variable++, image)
                                : memory_object(image->name, image->size, image->element_size, 'g');
    if (image->unset)
      memset(places[i], BUFFER_FILLS[run.number], image->size);
    else
      memcpy(places[i], bytes, image->size);
  }
  for (const PointerPatch *patch = patches; patch < patches + request->patches; patch++) {
    char *pointer = places[patch->allocation] + patch->addend;
    memcpy(places[patch->image] + patch->offset, &pointer, sizeof pointer);
  }
  memcpy(addresses, places, request->allocations * sizeof *places);

  if (request->on_host) run.allocations = places;
  threads_run(dlsym(library, "__cureduce_kernel"), (void **)places + request->allocations);
  for (uint32_t i = 0; i < request->allocations; results += images[i++].size)
    memcpy(results, places[i], images[i].size);
  run.report->finished = true;
}

static bool hung(const RunReport *report) {
  return report->count && report->events[report->count - 1].kind == EVENT_HANG;
}

/* Waits for a run's fork. One that was killed from outside says nothing of the kernel, so the
 * server then kills itself too, which cureduce reports as a failure of the machine. */
static void await_run(pid_t child) {
  int status = 0;
  waitpid(child, &status, 0);
  int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  if (number == SIGKILL || number == SIGTERM || number == SIGINT || number == SIGHUP)
    raise(SIGKILL);
}

static void answer_request(const ServerRequest *request, bool has_shadow) {
  const MemoryImage *images = (const MemoryImage *)(request + 1);
  size_t memory_size = 0;
  for (uint32_t i = 0; i < request->allocations; i++) memory_size += images[i].size;
  size_t head_size = sizeof(ServerAnswer) + request->allocations * sizeof(char *);
  size_t size = head_size + request->runs * memory_size;
  size_t room = size + request->print_limit + 1;
  ServerAnswer *answer = map(room, MAP_SHARED);
  Suspects *suspects = map(sizeof *suspects, MAP_SHARED);

  for (uint32_t number = 0; number < request->runs; number++) {
    /* A second wait for the timeout is worth it only if an unset value may be the cause. */
    if (number > 0 && hung(&answer->reports[0]) && suspects->count == 0) break;
    run = (RunState){request,
                     number,
                     &answer->reports[number],
                     suspects,
                     .thread = NO_THREAD,
                     .printed = (char *)answer + size};
    pid_t child = fork();
    if (child < 0) _exit(1);
    if (child == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      close(STDIN_FILENO);
      run.report->started = true;
      if (!has_shadow) FATAL(EVENT_UNSUPPORTED, "ASan's shadow memory cannot be reserved");
      run_launch(request, answer->addresses, (char *)answer + head_size + number * memory_size);
      end_run();
    }
    await_run(child);
  }
  /* A kernel's stray store may have changed the count. */
  if (answer->reports[0].printed > request->print_limit) answer->reports[0].printed = 0;
  size += answer->reports[0].printed;
  answer->size = size - sizeof answer->size;
  transfer(false, answer, size);
  munmap(answer, room);
  munmap(suspects, sizeof *suspects);
}

int main(void) {
  bool has_shadow = shadow_reserve();
  for (;;) {
    uint64_t size;
    transfer(true, &size, sizeof size);
    ServerRequest *request = map(size, MAP_PRIVATE);
    transfer(true, request, size);
    answer_request(request, has_shadow);
    munmap(request, size);
  }
}
