#include "oracle/gpu/nvrtc_worker.h"

#include "oracle/gpu/library.h"
#include "oracle/process.h"

#include <malloc.h>

typedef int Sizer(void *program, size_t *size);
typedef int Getter(void *program, char *bytes);

typedef struct {
  GError *error;
  gboolean has_cache;
  int (*version)(int *major, int *minor);
  int (*create)(void **program, const char *text, const char *name, int headers,
                const char *const *texts, const char *const *names);
  int (*destroy)(void **program);
  int (*add_name)(void *program, const char *name);
  int (*compile)(void *program, int count, const char *const *options);
  int (*lower_name)(void *program, const char *name, const char **lowered);
  Sizer *log_size, *ptx_size, *cubin_size;
  Getter *log, *ptx, *cubin;
} Nvrtc;

static GVariant *fetch(void *program, Sizer *sizer, Getter *getter) {
  size_t size = 0;
  if (!getter || sizer(program, &size) != 0) size = 0;
  char *bytes = g_malloc0(size + 1);
  if (size) getter(program, bytes);
  return g_variant_new_from_data(G_VARIANT_TYPE_BYTESTRING, bytes, size, TRUE, g_free, bytes);
}

static GVariant *compile(const Nvrtc *self, GVariant *request) {
  g_autoptr(GVariantIter) files = NULL;
  g_autofree const char **given = NULL, **names = NULL;
  gboolean cubin;
  g_variant_get(request, "(a(ayay)^a&ay^a&ayb)", &files, &given, &names, &cubin);
  g_autoptr(GPtrArray) paths = g_ptr_array_new(), texts = g_ptr_array_new();
  for (char *path, *text; g_variant_iter_next(files, "(^&ay^&ay)", &path, &text);) {
    g_ptr_array_add(paths, path);
    g_ptr_array_add(texts, text);
  }
  g_autoptr(GPtrArray) options = g_ptr_array_new();
  for (const char **option = given; *option; option++) g_ptr_array_add(options, (char *)*option);
  /* No candidate comes twice, and the cache would start the driver in every worker. */
  if (self->has_cache) g_ptr_array_add(options, "--no-cache");

  void *program = NULL;
  int result = self->create(&program, texts->pdata[0], paths->pdata[0], paths->len - 1,
                            (const char **)texts->pdata + 1, (const char **)paths->pdata + 1);
  for (const char **name = names; !result && *name; name++) result = self->add_name(program, *name);
  if (!result) result = self->compile(program, options->len, (const char **)options->pdata);

  g_autoptr(GPtrArray) symbols = g_ptr_array_new();
  for (const char **name = names; *name; name++) {
    const char *lowered = NULL;
    if (!result) self->lower_name(program, *name, &lowered);
    g_ptr_array_add(symbols, (char *)(lowered ? lowered : ""));
  }
  GVariant *answer =
      g_variant_new("(i@ay@ay@ay@aay)", result, fetch(program, self->log_size, self->log),
                    fetch(program, self->ptx_size, result ? NULL : self->ptx),
                    fetch(program, self->cubin_size, result || !cubin ? NULL : self->cubin),
                    g_variant_new_bytestring_array((const char **)symbols->pdata, symbols->len));
  self->destroy(&program);
  return answer;
}

static GBytes *answer(GBytes *message, gpointer data) {
  const Nvrtc *self = data;
  g_autoptr(GVariant) request =
      g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(NVRTC_REQUEST), message, TRUE));
  g_autoptr(GVariant) result =
      g_variant_ref_sink(self->error ? g_variant_new("(i^ay^ay^ayaay)", NVRTC_NOT_LOADED,
                                                     self->error->message, "", "", NULL)
                                     : compile(self, request));
  return g_variant_get_data_as_bytes(result);
}

/* NVRTC opens its builtins by name alone, which finds them only if they are loaded already. */
static void load_builtins(const char *library, int major, int minor) {
  g_autofree char *folder = g_path_get_dirname(library);
  g_autofree char *path = g_strdup_printf("%s/libnvrtc-builtins.so.%d.%d", folder, major, minor);
  library_load(path, NULL, 0, NULL);
}

void nvrtc_worker_main(const char *library) {
  /* Each compile builds and frees the same megabytes; keep them from the kernel's page faults. */
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);

  Nvrtc self = {0};
  const Import imports[] = {
      {"nvrtcVersion", &self.version},
      {"nvrtcCreateProgram", &self.create},
      {"nvrtcDestroyProgram", &self.destroy},
      {"nvrtcAddNameExpression", &self.add_name},
      {"nvrtcCompileProgram", &self.compile},
      {"nvrtcGetLoweredName", &self.lower_name},
      {"nvrtcGetProgramLogSize", &self.log_size},
      {"nvrtcGetProgramLog", &self.log},
      {"nvrtcGetPTXSize", &self.ptx_size},
      {"nvrtcGetPTX", &self.ptx},
      {"nvrtcGetCUBINSize", &self.cubin_size},
      {"nvrtcGetCUBIN", &self.cubin},
  };
  int major = 0, minor = 0;
  if (library_load(library, imports, G_N_ELEMENTS(imports), &self.error)) {
    self.version(&major, &minor);
    load_builtins(library, major, minor);
  }
  self.has_cache = major * 100 + minor >= 1209;
  child_serve(answer, &self);
}
