/* nvrtc-cc FILE [NVRTC OPTION...]: compiles one file, and prints the compiler's log to stderr.
 * -arch=compute_NN stops at PTX; -arch=sm_NN also runs ptxas. It needs no GPU.
 * Exit status: 0 compiled, 1 did not, 2 could not try. */
#include "oracle/sides/gpu/library_loader.h"
#include "oracle/sides/toolkit.h"

#include <stdio.h>

int main(int argc, char **argv) {
  int (*create)(void **, const char *, const char *, int, void *, void *) = NULL;
  int (*compile)(void *, int, char **) = NULL;
  int (*log_size)(void *, size_t *) = NULL;
  int (*get_log)(void *, char *) = NULL;
  const Import imports[] = {{"nvrtcCreateProgram", &create},
                            {"nvrtcCompileProgram", &compile},
                            {"nvrtcGetProgramLogSize", &log_size},
                            {"nvrtcGetProgramLog", &get_log}};
  g_autoptr(GError) error = NULL;
  g_autoptr(Toolkit) toolkit = toolkit_find(NULL, &error);
  g_autofree char *text = NULL;
  if (argc < 2 || !toolkit || !g_file_get_contents(argv[1], &text, NULL, &error) ||
      !library_load_nvrtc(toolkit->nvrtc, imports, G_N_ELEMENTS(imports), NULL, &error)) {
    fprintf(stderr, "nvrtc-cc: %s\n", error ? error->message : "no file given");
    return 2;
  }
  void *program = NULL;
  if (create(&program, text, argv[1], 0, NULL, NULL) != 0) return 2;
  int result = compile(program, argc - 2, argv + 2);
  size_t size = 0;
  log_size(program, &size);
  g_autofree char *log = g_malloc0(size + 1);
  get_log(program, log);
  fputs(log, stderr);
  /* NVRTC leaks. _Exit() skips the leak check of a sanitized build. */
  _Exit(result != 0);
}
