#include "oracle/sides/macros.h"

#include "grammar/includes.h"
#include "oracle/sides/outside_code.h"

/* The kind of macros that every side defines alike, or that none does. */
#define COMMON 0

static const struct {
  MacroKind kind;
  const char *names;
} NAMES[] = {
    {COMMON, "__CUDACC__ __cplusplus __LINE__ __FILE__ __COUNTER__ __VA_ARGS__ __VA_OPT__ "
             "__FUNCTION__ __PRETTY_FUNCTION__ __LP64__ __STDC__ __STDC_HOSTED__"},
    /* See flags_add_macros_of(). */
    {COMMON, "__CUDACC_DEBUG__ __CUDACC_RDC__ __CUDACC_EWP__"},
    /* Other systems, and other compilers. */
    {COMMON, "_WIN32 _WIN64 __WIN32__ _MSC_VER _MSVC_LANG _M_X64 _DEBUG __MINGW32__ __CYGWIN__ "
             "__APPLE__ __MACH__ __ANDROID__ __QNX__ __FreeBSD__ __HIP__ __HIPCC__ __HIPCC_RTC__ "
             "__HIP_DEVICE_COMPILE__ __HIP_PLATFORM_AMD__ __HIP_PLATFORM_HCC__ __AMDGCN__ "
             "__SYCL_DEVICE_ONLY__ __OPENCL_VERSION__ __METAL_VERSION__ __INTEL_COMPILER "
             "__INTEL_LLVM_COMPILER __PGI __NVCOMPILER _NVHPC_CUDA _OPENACC __INTELLISENSE__ "
             "__JETBRAINS_IDE__ __CLION_IDE__"},
    {MACRO_VERSION, "__CUDACC_VER_MAJOR__ __CUDACC_VER_MINOR__ __CUDACC_VER_BUILD__ "
                    "__CUDA_API_VER_MAJOR__ __CUDA_API_VER_MINOR__ CUDART_VERSION CUDA_VERSION"},
    {MACRO_COMPILER, "__NVCC__ __CUDACC_RTC__"},
    {MACRO_COMPILER, "__CUDACC_EXTENDED_LAMBDA__ __CUDACC_RELAXED_CONSTEXPR__"},
    {MACRO_HOST, "__GNUC__ __GNUC_MINOR__ __GNUG__ __linux__ __linux linux __unix__ __unix unix "
                 "__x86_64__ __amd64__ __i386__ __aarch64__ __arm__ __powerpc64__ __BYTE_ORDER__ "
                 "__ORDER_LITTLE_ENDIAN__ __ORDER_BIG_ENDIAN__ __SIZEOF_INT128__ "
                 "__SIZEOF_POINTER__ __SIZEOF_LONG__ __CHAR_BIT__ __has_include"},
    /* nvcc includes <math.h>, <limits.h> and <stdlib.h> unasked. */
    {MACRO_HOST, "M_E M_LOG2E M_LOG10E M_LN2 M_LN10 M_PI M_PI_2 M_PI_4 M_1_PI M_2_PI M_2_SQRTPI "
                 "M_SQRT2 M_SQRT1_2 M_PIf INFINITY NAN HUGE_VAL HUGE_VALF RAND_MAX"},
    /* NVRTC defines these even as 0, and nvcc never does. */
    {MACRO_HOST, "__USE_FAST_MATH__ __CUDA_FTZ __CUDA_PREC_DIV __CUDA_PREC_SQRT"},
};

/* Whether the name is one that C++ reserves for the compiler. */
static gboolean is_reserved(const char *name) {
  return name[0] == '_' && (name[1] == '_' || g_ascii_isupper(name[1]));
}

static MacroKind kind_of(const char *name) {
  for (guint i = 0; i < G_N_ELEMENTS(NAMES); i++)
    if (is_among_words(name, strlen(name), NAMES[i].names, FALSE)) return NAMES[i].kind;
  if (g_str_has_prefix(name, "__CUDA_ARCH_")) return MACRO_ARCH;
  return is_reserved(name) ? MACRO_UNKNOWN : COMMON;
}

typedef struct {
  MacroKind kinds;
  GPtrArray *used;     /* the names of those kinds, each once */
  GHashTable *defined; /* the names that the code defines */
} Search;

static void note_name(Search *self, const Tokens *tokens, guint index) {
  g_autofree char *name = tokens_text(tokens, index);
  if (kind_of(name) & self->kinds &&
      !g_ptr_array_find_with_equal_func(self->used, name, g_str_equal, NULL))
    g_ptr_array_add(self->used, g_steal_pointer(&name));
}

/* Outside directives, only the toolkit's macros are of interest: NVRTC rejects a name that it
 * lacks. */
static void search_source(Search *self, Source *source) {
  if (!strchr(source->text, '#') && !strstr(source->text, "CUDA")) return;
  g_autoptr(Tokens) tokens = tokens_new(source);
  guint condition_end = 0, definition_end = 0;
  for (guint i = 0; i < tokens->code->len; i++) {
    const char *text = source->text + tokens_at(tokens, i)->range.start;
    if (*text != '#') {
      gboolean is_macro = g_str_has_prefix(text, "__") && g_ascii_isupper(text[2]);
      gboolean is_toolkits = !strncmp(text, "__CUDA", 6) || !strncmp(text, "CUDART_V", 8);
      if (i < condition_end || (i < definition_end && is_macro) || is_toolkits)
        note_name(self, tokens, i);
    } else if (directive_is(tokens, i, "if ifdef ifndef elif elifdef elifndef")) {
      condition_end = tokens_line_end(tokens, i) + 1;
    } else if (directive_is(tokens, i, "define") && i + 2 < tokens->code->len) {
      definition_end = tokens_line_end(tokens, i) + 1;
      g_hash_table_add(self->defined, tokens_text(tokens, i + 2));
    }
  }
}

static gboolean is_given(const char *name, const char *const *flags) {
  for (; *flags; flags++)
    if (g_str_has_prefix(*flags, "-D") && strcspn(*flags + 2, "=(") == strlen(name) &&
        g_str_has_prefix(*flags + 2, name))
      return TRUE;
  return FALSE;
}

GStrv macros_list(const GPtrArray *sources, const char *const *flags, MacroKind kinds) {
  g_autoptr(GPtrArray) used = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GHashTable) defined = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GPtrArray) outside = sources ? outside_code_read(sources, flags) : NULL;
  Search search = {kinds, used, defined};
  for (guint i = 0; sources && i < sources->len; i++) search_source(&search, sources->pdata[i]);
  for (guint i = 0; outside && i < outside->len; i++) search_source(&search, outside->pdata[i]);
  g_autoptr(GStrvBuilder) names = g_strv_builder_new();
  for (guint i = 0; i < used->len; i++) {
    const char *name = used->pdata[i];
    /* An unknown name that the code defines is the user's own, such as an include guard. */
    gboolean is_own = kind_of(name) == MACRO_UNKNOWN && g_hash_table_contains(defined, name);
    if (!is_own && !is_given(name, flags)) g_strv_builder_add(names, name);
  }
  return g_strv_builder_end(names);
}

char *macros_find(const GPtrArray *sources, const char *const *flags, MacroKind kinds) {
  g_auto(GStrv) names = macros_list(sources, flags, kinds);
  return g_strdup(names[0]);
}

gboolean macros_follow_nvcc(const Toolkit *toolkit, const char *const *flags) {
  return toolkit->nvcc && !g_strv_contains(flags, "-D__CUDACC_RTC__") &&
         !g_strv_contains(flags, "-D__CUDACC_RTC__=1");
}

/* A part of the toolkit's version: 0 for the major one, 1 for the minor. */
static guint version_part(const Toolkit *toolkit, guint part) {
  if (g_strv_length(toolkit->macros) <= part) return 0;
  return g_ascii_strtoull(strchr(toolkit->macros[part], '=') + 1, NULL, 10);
}

void macros_add_definitions(GStrvBuilder *builder, const char *const *names, const Toolkit *toolkit,
                            const char *const *flags, const char *arch) {
  g_strv_builder_addv(builder, (const char **)toolkit->macros);
  if (!*names) return;
  char *suffix;
  guint number = g_ascii_strtoull(arch, &suffix, 10);
  guint major = version_part(toolkit, 0), minor = version_part(toolkit, 1);
  gboolean nvcc = macros_follow_nvcc(toolkit, flags), has_families = major * 100 + minor >= 1209;
  g_autofree char *features = g_strdup_printf("__CUDA_ARCH_FEAT_SM%u_ALL", number);
  const struct {
    const char *name;
    gboolean is_defined;
    guint value;
  } macros[] = {
      {"__NVCC__", nvcc, 1},
      {"__CUDACC_EXTENDED_LAMBDA__", nvcc, 1},
      {"__CUDACC_RELAXED_CONSTEXPR__", nvcc, 1},
      {"__CUDACC_RTC__", !nvcc, 1},
      {"__CUDA_API_VER_MAJOR__", TRUE, major},
      {"__CUDA_API_VER_MINOR__", TRUE, minor},
      {"CUDART_VERSION", TRUE, major * 1000 + minor * 10},
      {"__CUDA_ARCH_LIST__", TRUE, number * 10},
      {features, *suffix == 'a', 1},
      {"__CUDA_ARCH_SPECIFIC__", has_families && *suffix == 'a', number * 10},
      {"__CUDA_ARCH_FAMILY_SPECIFIC__", has_families && *suffix, number * 10},
  };
  for (guint i = 0; i < G_N_ELEMENTS(macros); i++) {
    if (!macros[i].is_defined || !g_strv_contains(names, macros[i].name)) continue;
    g_autofree char *flag = g_strdup_printf("-D%s=%u", macros[i].name, macros[i].value);
    g_strv_builder_add(builder, flag);
  }
}
