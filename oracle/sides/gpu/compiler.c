#include "oracle/sides/gpu/compiler.h"

#include "base/error.h"
#include "grammar/source.h"
#include "oracle/sides/gpu/nvrtc_worker.h"
#include "oracle/sides/run_compiler.h"

struct Compiler {
  const Toolkit *toolkit;
  const Scratch *scratch;
  /* Without and with -G, which in some versions corrupts later compiles in the same process. */
  ChildPool *workers[2];
};

Compiler *compiler_new(const char *program, const Toolkit *toolkit, const Scratch *scratch) {
  Compiler *self = g_new(Compiler, 1);
  *self = (Compiler){.toolkit = toolkit, .scratch = scratch};
  g_autofree char *folder = scratch_path(scratch, NULL);
  Command command = {.argv = (const char *[]){program, "worker", "nvrtc", toolkit->nvrtc, NULL},
                     .folder = folder,
                     .memory = compile_memory()};
  for (guint i = 0; i < G_N_ELEMENTS(self->workers); i++)
    self->workers[i] = child_pool_new(&command);
  return self;
}

void compiler_free(Compiler *self) {
  for (guint i = 0; i < G_N_ELEMENTS(self->workers); i++) child_pool_free(self->workers[i]);
  g_free(self);
}

gboolean compiler_has_nvcc(const Compiler *self) { return self->toolkit->nvcc != NULL; }

/* The names that need a symbol: the kernel's, then the variables', then NULL. The strings are
 * borrowed. */
static const char **names_of(const Launch *launch) {
  const char **names = g_new0(const char *, launch->allocations->len + 2), **next = names;
  *next++ = launch->kernel;
  for (guint i = 0; i < launch->allocations->len; i++) {
    const Allocation *allocation = &g_array_index(launch->allocations, Allocation, i);
    if (allocation->variable) *next++ = allocation->name;
  }
  return names;
}

static Module *module_new(ModuleStatus status, const char *log) {
  Module *module = g_new0(Module, 1);
  module->status = status;
  module->log = g_strchomp(g_utf8_make_valid(log, -1));
  module->symbols = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  return module;
}

/* Tells an error in the code from a crash of the compiler. The front end's errors name a place in
 * the source. A failure after the front end is the compiler's own, unless it is about a limit, a
 * missing definition or the user's inline PTX. */
static ModuleStatus classify_failure(const char *log, const GPtrArray *sources) {
  if (g_regex_match_simple("(?i)internal (compiler )?error|died due to signal|Segmentation", log,
                           G_REGEX_RAW, 0))
    return MODULE_CRASHED;
  if (g_regex_match_simple(
          "[(:]\\d+\\)?: (catastrophic |fatal )?error|(nvrtc|nvcc) ?(: error|fatal)|"
          "[Cc]ommand-line error|Unresolved extern|too much|too large|[Oo]ption|"
          "exceeds|overflowed|not supported|requires",
          log, G_REGEX_RAW, 0))
    return MODULE_REJECTED;
  for (guint i = 0; strstr(log, "ptxas") && i < sources->len; i++)
    if (g_regex_match_simple("\\b(__)?asm(__)?\\b", ((const Source *)sources->pdata[i])->text,
                             G_REGEX_RAW, 0))
      return MODULE_REJECTED;
  return MODULE_CRASHED;
}

static GStrv nvrtc_options(const Compiler *self, const CompileOptions *compile_options) {
  g_autoptr(GStrvBuilder) options = g_strv_builder_new();
  g_autofree char *arch = g_strconcat(compile_options->cubin ? "-arch=sm_" : "-arch=compute_",
                                      compile_options->arch, NULL);
  g_strv_builder_add_many(options, arch, "-w", NULL);
  g_strv_builder_addv(options, (const char **)compile_options->flags);
  g_autofree char *stand_ins = scratch_path(self->scratch, "oracle/sides/gpu/embedded/include");
  g_strv_builder_add_many(options, "-I", stand_ins, NULL);
  for (char **folder = self->toolkit->includes; *folder; folder++)
    g_strv_builder_add_many(options, "-I", *folder, NULL);
  return g_strv_builder_end(options);
}

static GBytes *nvrtc_request(const Compiler *self, const GPtrArray *sources, const char **names,
                             const CompileOptions *compile_options) {
  GVariantBuilder files = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ayay)"));
  for (guint i = 0; i < sources->len; i++) {
    const Source *source = sources->pdata[i];
    g_variant_builder_add(&files, "(^ay^ay)", source->name, source->text);
  }
  g_autoptr(GPtrArray) addresses = g_ptr_array_new_with_free_func(g_free);
  for (; *names; names++) g_ptr_array_add(addresses, g_strconcat("&", *names, NULL));
  g_ptr_array_add(addresses, NULL);
  g_auto(GStrv) options = nvrtc_options(self, compile_options);
  g_autoptr(GVariant) request = g_variant_ref_sink(g_variant_new(
      "(a(ayay)^aay^aayb)", &files, options, addresses->pdata, compile_options->cubin));
  return g_variant_get_data_as_bytes(request);
}

static ChildPool *workers_for(const Compiler *self, const CompileOptions *compile_options) {
  return self->workers[g_strv_contains(compile_options->flags, "-G") ||
                       g_strv_contains(compile_options->flags, "--device-debug")];
}

void compiler_warm(Compiler *self, const CompileOptions *compile_options, guint count) {
  g_autoptr(GPtrArray) sources = source_array_new();
  g_ptr_array_add(sources, source_new("warm.cu", "__global__ void k(int *p) { *p += 1; }", -1));
  g_autoptr(GBytes) request = nvrtc_request(self, sources, (const char *[]){NULL}, compile_options);
  child_pool_warm(workers_for(self, compile_options), count, request);
}

static Module *compile_with_nvrtc(Compiler *self, const GPtrArray *sources, const char **names,
                                  const CompileOptions *compile_options, GCancellable *cancellable,
                                  GError **error) {
  g_autoptr(GBytes) request = nvrtc_request(self, sources, names, compile_options);
  ChildPool *workers = workers_for(self, compile_options);
  g_autoptr(GError) failure = NULL;
  g_autoptr(GBytes) bytes =
      child_pool_call(workers, request, compile_options->timeout, cancellable, &failure);
  /* An earlier compile may have corrupted the worker, so try a new one. A crash that this code
   * causes happens again. */
  if (g_error_matches(failure, CUREDUCE_ERROR, ERROR_DIED)) {
    g_clear_error(&failure);
    bytes = child_pool_call(workers, request, compile_options->timeout, cancellable, &failure);
  }
  if (g_error_matches(failure, CUREDUCE_ERROR, ERROR_DIED))
    return module_new(MODULE_CRASHED, "NVRTC crashed");
  if (g_error_matches(failure, CUREDUCE_ERROR, ERROR_TIMEOUT))
    return module_new(MODULE_CRASHED, "NVRTC did not end");
  if (g_error_matches(failure, CUREDUCE_ERROR, ERROR_MEMORY)) {
    g_autofree char *log = compile_memory_log();
    return module_new(MODULE_REJECTED, log);
  }
  if (!bytes) return g_propagate_prefixed_error(error, g_steal_pointer(&failure), "NVRTC: "), NULL;

  g_autoptr(GVariant) answer =
      g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(NVRTC_ANSWER), bytes, FALSE));
  int result;
  const char *log, *ptx;
  g_autoptr(GVariant) cubin = NULL;
  g_autofree const char **symbols = NULL;
  g_variant_get(answer, "(i^&ay^&ay@ay^a&ay)", &result, &log, &ptx, &cubin, &symbols);
  if (result == NVRTC_NOT_LOADED)
    return FAIL_NULL(error, ERROR_INPUT, "cannot load NVRTC: %s", log);
  if (result == NVRTC_OUT_OF_MEMORY)
    return FAIL_NULL(error, ERROR_MACHINERY, "NVRTC ran out of memory");
  if (result)
    return module_new(
        result == NVRTC_INTERNAL_ERROR ? MODULE_CRASHED : classify_failure(log, sources), log);

  Module *module = module_new(MODULE_COMPILED, log);
  module->ptx = g_strdup(ptx);
  if (compile_options->cubin) module->cubin = g_variant_get_data_as_bytes(cubin);
  for (guint i = 0; names[i] && symbols[i]; i++)
    if (*symbols[i] && g_utf8_validate(symbols[i], -1, NULL))
      g_hash_table_insert(module->symbols, g_strdup(names[i]), g_strdup(symbols[i]));
  return module;
}

/* nvcc has no call that lowers a name. So a variable is set to each address, which also
 * instantiates a template, and the PTX then shows the symbol as that variable's initializer. */
#define ADDRESS_PREFIX "__cureduce_address"

static gboolean write_for_nvcc(const GPtrArray *sources, const char **names, const char *folder,
                               GError **error) {
  const Source *main = sources->pdata[0];
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_append_printf(text, "#include \"case/%s\"\n", main->name);
  for (guint i = 0; names[i]; i++)
    g_string_append_printf(text, "__device__ auto " ADDRESS_PREFIX "%u = &%s;\n", i, names[i]);
  g_autofree char *inner = g_build_filename(folder, "case", NULL);
  g_autofree char *path = g_build_filename(folder, "unit.cu", NULL);
  return source_array_write(sources, inner, error) &&
         g_file_set_contents_full(path, text->str, text->len, G_FILE_SET_CONTENTS_NONE, 0600,
                                  error);
}

static void read_symbols(Module *module, const char **names) {
  for (guint i = 0; names[i]; i++) {
    g_autofree char *pattern = g_strdup_printf(ADDRESS_PREFIX "%u = (?:generic\\()?([\\w$]+)", i);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(regex, module->ptx, 0, &match))
      g_hash_table_insert(module->symbols, g_strdup(names[i]), g_match_info_fetch(match, 1));
  }
}

static Module *compile_with_nvcc(const Compiler *self, const GPtrArray *sources, const char **names,
                                 const CompileOptions *compile_options, GCancellable *cancellable,
                                 GError **error) {
  g_autoptr(Folder) folder = scratch_folder(self->scratch, error);
  if (!folder || !write_for_nvcc(sources, names, folder, error)) return NULL;
  g_autofree char *arch = g_strconcat("-arch=sm_", compile_options->arch, NULL);
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_strv_builder_add_many(words, self->toolkit->nvcc, compile_options->cubin ? "-cubin" : "-ptx",
                          arch, "-w", "--keep", NVCC_LAMBDA_FLAGS, "unit.cu", NULL);
  g_strv_builder_addv(words, (const char **)compile_options->flags);
  g_auto(GStrv) argv = g_strv_builder_end(words);
  g_autofree char *here = g_strconcat("PWD=", folder, NULL);
  Command command = {(const char **)argv, folder, (const char *[]){here, NULL},
                     .timeout = compile_options->timeout, .temporary = folder};
  g_autoptr(Exit) exit = run_compiler(&command, cancellable, error);
  if (!exit) return NULL;
  if (exit->timed_out) return module_new(MODULE_CRASHED, "nvcc did not end");
  g_autoptr(GString) log = g_string_new(exit->output);
  g_string_replace(log, "case/", "", 0);
  if (exit->status) return module_new(classify_failure(log->str, sources), log->str);

  g_autoptr(Module) module = module_new(MODULE_COMPILED, log->str);
  g_autofree char *ptx = g_build_filename(folder, "unit.ptx", NULL);
  g_autoptr(GFile) cubin = g_file_new_build_filename(folder, "unit.cubin", NULL);
  if (!g_file_get_contents(ptx, &module->ptx, NULL, error) ||
      (compile_options->cubin && !(module->cubin = g_file_load_bytes(cubin, NULL, NULL, error))))
    return NULL;
  read_symbols(module, names);
  return g_steal_pointer(&module);
}

Module *compiler_compile(Compiler *self, const GPtrArray *sources, const Launch *launch,
                         const CompileOptions *compile_options, GCancellable *cancellable,
                         GError **error) {
  g_autofree const char **names = names_of(launch);
  g_autoptr(GPtrArray) renamed = source_array_new();
  for (guint i = 0; i < sources->len; i++) {
    Source *source = sources->pdata[i];
    g_autofree char *name = module_file_name(source->name);
    g_ptr_array_add(renamed, g_str_equal(name, source->name)
                                 ? source_ref(source)
                                 : source_new(name, source->text, source->length));
  }
  return compile_options->nvcc
             ? compile_with_nvcc(self, renamed, names, compile_options, cancellable, error)
             : compile_with_nvrtc(self, renamed, names, compile_options, cancellable, error);
}
