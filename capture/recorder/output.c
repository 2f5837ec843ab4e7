#include "capture/recorder/output.h"

#include "capture/recording_format.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void write_status(int status, void *path) {
  FILE *file = fopen(path, "we");
  free(path);
  if (!file) return;
  fprintf(file, "%d", status & 0xff);
  fclose(file);
}

void output_divert(const char *folder) {
  char path[PATH_MAX];
  for (unsigned number = 0; folder; number++) {
    snprintf(path, sizeof path, OUTPUT_TEXT_FORMAT, folder, number);
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0600);
    if (file < 0 && errno == EEXIST) continue;
    if (file < 0) return;
    dup2(file, STDOUT_FILENO);
    dup2(file, STDERR_FILENO);
    close(file);
    snprintf(path, sizeof path, OUTPUT_STATUS_FORMAT, folder, number);
    on_exit(write_status, strdup(path));
    return;
  }
}
