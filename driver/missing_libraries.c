#include "driver/missing_libraries.h"

#include <glib.h>

/* Each library is known by how its functions begin. */
static const struct {
  const char *start, *flags;
} LIBRARIES[] = {
    {"cublas(?!Lt)", "-lcublas"},
    {"cublasLt", "-lcublasLt"},
    {"cufft", "-lcufft"},
    {"curand", "-lcurand"},
    {"cusparse", "-lcusparse"},
    {"cusolver", "-lcusolver"},
    {"cudnn", "-lcudnn"},
    {"cutensor", "-lcutensor"},
    {"nccl", "-lnccl"},
    {"nvrtc", "-lnvrtc"},
    {"nvJitLink", "-lnvJitLink"},
    {"nvml", "-lnvidia-ml"},
    {"cu[A-Z]", "-lcuda"},
    {"MPI_|ompi_", "-lmpi"},
    {"omp_|GOMP_", "-Xcompiler -fopenmp"},
};

#define UNDEFINED "undefined (reference to [`'\"]|symbol: )"

char *missing_libraries(const char *output) {
  if (!g_regex_match_simple(UNDEFINED "(?!main\\b)", output, G_REGEX_RAW, 0)) return NULL;
  GString *flags = g_string_new(NULL);
  for (guint i = 0; i < G_N_ELEMENTS(LIBRARIES); i++) {
    g_autofree char *pattern = g_strdup_printf(UNDEFINED "(%s)", LIBRARIES[i].start);
    if (g_regex_match_simple(pattern, output, G_REGEX_RAW, 0))
      g_string_append_printf(flags, "%s%s", flags->len ? " " : "", LIBRARIES[i].flags);
  }
  if (!flags->len) g_string_append(flags, "-lNAME");
  return g_string_free(flags, FALSE);
}
