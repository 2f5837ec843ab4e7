#include "grammar/unit.h"

#include "base/error.h"
#include "grammar/header_search.h"
#include "grammar/includes.h"

struct Parser {
  GPtrArray *arguments;
  char *root; /* the folder that libclang is told the sources are in; nothing is written to it */
  gint *crash_bytes; /* see parser_expect_crashes(); 0 while none is expected; atomic */
};

struct Unit {
  CXIndex index;
  CXTranslationUnit translation;
  GPtrArray *sources;
  CXFile *files;
};

/* clang knows few architectures, and the one named here only chooses its builtins. The caller's
 * flags define __CUDA_ARCH__ again for the real one. */
static const char *const CUDA_ARGUMENTS[] = {
    "-xcuda",
    "--cuda-device-only",
    "--cuda-gpu-arch=sm_90",
    "-nocudainc",
    "-nocudalib",
    "--cuda-path=/nonexistent",
    "-std=c++17",
    "-Xclang",
    "-fcuda-allow-variadic-functions",
    NULL,
};

/* What other compilers only warn of must not be an error here. */
static const char *const COMMON_ARGUMENTS[] = {
    "-ferror-limit=0", "-fno-spell-checking", "-fbracket-depth=2048", "-Wno-c++11-narrowing",
    "-Wno-register",   "-Wuninitialized",     "-Winfinite-recursion", NULL,
};

static void add_arguments(Parser *self, const char *const *arguments) {
  for (; *arguments; arguments++) g_ptr_array_add(self->arguments, g_strdup(*arguments));
}

static CXTranslationUnit translate(const Parser *self, CXIndex index, const char *path,
                                   const GArray *unsaved, unsigned options) {
  CXTranslationUnit translation = NULL;
  clang_parseTranslationUnit2(index, path, (const char *const *)self->arguments->pdata,
                              self->arguments->len, unsaved ? (void *)unsaved->data : NULL,
                              unsaved ? unsaved->len : 0, options, &translation);
  return translation;
}

static gboolean precompile(const Parser *self, const char *text, const char *header,
                           const char *compiled) {
  if (!g_file_set_contents(header, text, -1, NULL)) return FALSE;
  CXIndex index = clang_createIndex(FALSE, FALSE);
  CXTranslationUnit translation =
      translate(self, index, header, NULL,
                CXTranslationUnit_Incomplete | CXTranslationUnit_ForSerialization |
                    CXTranslationUnit_SkipFunctionBodies);
  gboolean ok = translation != NULL;
  for (guint i = 0; ok && i < clang_getNumDiagnostics(translation); i++) {
    CXDiagnostic diagnostic = clang_getDiagnostic(translation, i);
    ok = clang_getDiagnosticSeverity(diagnostic) < CXDiagnostic_Fatal;
    clang_disposeDiagnostic(diagnostic);
  }
  ok = ok && clang_saveTranslationUnit(translation, compiled, 0) == 0;
  clang_disposeTranslationUnit(translation);
  clang_disposeIndex(index);
  return ok;
}

static gboolean is_among(const GPtrArray *sources, const char *header) {
  for (guint i = 0; i < sources->len; i++)
    if (g_str_has_suffix(((const Source *)sources->pdata[i])->name, header)) return TRUE;
  return FALSE;
}

/* Appends the #include <...> lines at the top of each source, which no macro of the sources can
 * affect. Once they are precompiled, their include guards make them cost nothing. */
static void append_system_includes(GString *text, const GPtrArray *sources) {
  for (guint file = 0; sources && file < sources->len; file++) {
    g_autoptr(Tokens) tokens = tokens_new_leading_directives(sources->pdata[file]);
    for (guint i = 0; directive_is(tokens, i, "include pragma");
         i = tokens_line_end(tokens, i) + 1) {
      Include include;
      if (!include_at(tokens, i, &include) || include.form != INCLUDE_ANGLED) continue;
      g_autofree char *header = include_name(tokens, &include);
      if (!is_among(sources, header)) g_string_append_printf(text, "#include <%s>\n", header);
    }
  }
}

Parser *parser_new(const char *prelude, const char *const *flags, const GPtrArray *input,
                   const char *folder, GError **error) {
  g_autoptr(Parser) self = g_new(Parser, 1);
  self->root = g_build_filename(folder, "case", NULL);
  self->crash_bytes = g_new0(gint, 1);
  self->arguments = g_ptr_array_new_with_free_func(g_free);
  if (prelude) add_arguments(self, CUDA_ARGUMENTS);
  add_arguments(self, COMMON_ARGUMENTS);
  header_search_add_flags(self->arguments);
  add_arguments(self, flags);

  gboolean is_c =
      !prelude && input && g_str_has_suffix(((const Source *)input->pdata[0])->name, ".c");
  g_autofree char *header = g_build_filename(folder, is_c ? "prelude.h" : "prelude.hpp", NULL);
  g_autofree char *compiled = g_build_filename(folder, "prelude.pch", NULL);
  g_autofree char *least = prelude ? g_strdup_printf("#include \"%s\"\n", prelude) : g_strdup("");
  g_autoptr(GString) most = g_string_new(least);
  /* A file that launches kernels is one for nvcc, which includes this header implicitly. */
  for (guint i = 0; prelude && input && i < input->len; i++)
    if (strstr(((const Source *)input->pdata[i])->text, "<<<"))
      g_string_append(most, "#include <cuda_runtime.h>\n");
  append_system_includes(most, input);
  if (!precompile(self, most->str, header, compiled) && !precompile(self, least, header, compiled))
    return FAIL_NULL(error, ERROR_INPUT, "libclang cannot start; check the -D and --std options");
  add_arguments(self, (const char *[]){"-include-pch", compiled, NULL});
  return g_steal_pointer(&self);
}

void parser_free(Parser *self) {
  g_ptr_array_unref(self->arguments);
  g_free(self->root);
  g_free(self->crash_bytes);
  g_free(self);
}

static gint count_bytes(const GPtrArray *sources) {
  guint64 bytes = 0;
  for (guint i = 0; i < sources->len; i++) bytes += ((const Source *)sources->pdata[i])->length;
  return MIN(bytes, G_MAXINT);
}

void parser_expect_crashes(Parser *self, const GPtrArray *input) {
  g_atomic_int_set(self->crash_bytes, count_bytes(input));
}

/* At the end of a unit clang instantiates templates, and for CUDA also reads in every function of
 * the prelude, which takes twice as long as all the rest. Without templates that step can be left
 * out. */
static unsigned options_for(const GPtrArray *sources) {
  for (guint i = 0; i < sources->len; i++) {
    const char *text = ((const Source *)sources->pdata[i])->text;
    if (strstr(text, "template") || strstr(text, "auto") || strstr(text, "include"))
      return CXTranslationUnit_KeepGoing;
  }
  return CXTranslationUnit_KeepGoing | CXTranslationUnit_Incomplete;
}

gboolean unit_has_suffix(const char *name) {
  return g_regex_match_simple("\\.(cu|c|cc|cpp|cxx)$", name, G_REGEX_RAW, 0);
}

gboolean unit_is_separate(const GPtrArray *sources, guint file) {
  const char *name = ((const Source *)sources->pdata[file])->name;
  if (!file || !unit_has_suffix(name) || strpbrk(name, "\"\n")) return FALSE;
  g_autofree char *base = g_path_get_basename(name), *quoted = g_strconcat(base, "\"", NULL);
  for (guint i = 0; i < sources->len; i++)
    if (strstr(((const Source *)sources->pdata[i])->text, quoted)) return FALSE;
  return TRUE;
}

Unit *unit_parse(const Parser *parser, GPtrArray *sources, const char *epilogue) {
  gint crash_bytes = g_atomic_int_get(parser->crash_bytes);
  if (crash_bytes && count_bytes(sources) > crash_bytes / 4) return NULL;
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GArray) unsaved = g_array_new(FALSE, FALSE, sizeof(struct CXUnsavedFile));
  g_autoptr(GString) main_text = g_string_new(NULL);
  for (guint i = 0; i < sources->len; i++) {
    const Source *source = sources->pdata[i];
    g_ptr_array_add(paths, g_build_filename(parser->root, source->name, NULL));
    struct CXUnsavedFile file = {paths->pdata[i], source->text, source->length};
    if (i == 0) {
      g_string_append_len(main_text, source->text, source->length);
      g_string_append(main_text, "\n\n");
      for (guint other = 1; other < sources->len; other++)
        if (unit_is_separate(sources, other))
          g_string_append_printf(main_text, "#include \"%s/%s\"\n", parser->root,
                                 ((const Source *)sources->pdata[other])->name);
      g_string_append(main_text, epilogue ? epilogue : "");
      file = (struct CXUnsavedFile){paths->pdata[i], main_text->str, main_text->len};
    }
    g_array_append_val(unsaved, file);
  }

  g_autoptr(Unit) self = g_new(Unit, 1);
  self->sources = g_ptr_array_ref(sources);
  self->files = g_new0(CXFile, sources->len);
  self->index = clang_createIndex(TRUE, FALSE);
  self->translation =
      translate(parser, self->index, paths->pdata[0], unsaved, options_for(sources));
  if (crash_bytes)
    g_atomic_int_set(parser->crash_bytes, self->translation ? 0 : count_bytes(sources));
  if (!self->translation) return NULL;
  for (guint i = 0; i < sources->len; i++)
    self->files[i] = clang_getFile(self->translation, paths->pdata[i]);
  return g_steal_pointer(&self);
}

void unit_free(Unit *self) {
  clang_disposeTranslationUnit(self->translation);
  clang_disposeIndex(self->index);
  g_ptr_array_unref(self->sources);
  g_free(self->files);
  g_free(self);
}

CXTranslationUnit unit_translation(const Unit *self) { return self->translation; }

GPtrArray *unit_sources(const Unit *self) { return self->sources; }

/* Line numbers are slow to get, so only those who ask pay for them. */
static gboolean locate(const Unit *self, CXSourceLocation location, Place *place, guint *line) {
  CXFile file;
  clang_getFileLocation(location, &file, line, NULL, &place->offset);
  for (place->file = 0; file && place->file < self->sources->len; place->file++)
    if (self->files[place->file] == file)
      return place->offset <= ((const Source *)self->sources->pdata[place->file])->length;
  return FALSE;
}

gboolean unit_locate(const Unit *self, CXSourceLocation location, Place *place) {
  return locate(self, location, place, &place->line);
}

gboolean unit_range(const Unit *self, CXCursor cursor, guint *file, Range *range) {
  CXSourceRange extent = clang_getCursorExtent(cursor);
  Place start, end;
  if (!locate(self, clang_getRangeStart(extent), &start, NULL) ||
      !locate(self, clang_getRangeEnd(extent), &end, NULL))
    return FALSE;
  *file = start.file;
  *range = (Range){start.offset, end.offset};
  return start.file == end.file && start.offset <= end.offset;
}

char *unit_take_string(CXString string) {
  const char *text = clang_getCString(string);
  char *copy = g_strdup(text ? text : "");
  clang_disposeString(string);
  return copy;
}

char *unit_first_error(const Unit *unit) {
  char *text = NULL;
  guint total = clang_getNumDiagnostics(unit_translation(unit));
  for (guint i = 0; i < total && !text; i++) {
    CXDiagnostic diagnostic = clang_getDiagnostic(unit_translation(unit), i);
    Place place;
    if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error &&
        unit_locate(unit, clang_getDiagnosticLocation(diagnostic), &place)) {
      g_autofree char *message = unit_take_string(clang_getDiagnosticSpelling(diagnostic));
      const Source *source = unit_sources(unit)->pdata[place.file];
      text = g_strdup_printf("%s:%u: %s", source->name, place.line, message);
    }
    clang_disposeDiagnostic(diagnostic);
  }
  return text;
}
