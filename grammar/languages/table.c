/* The table of languages that grammar/language.h describes, and the look-up of a source in it. */
#include "grammar/language.h"

#include "grammar/languages/readers.h"

#define FORTRAN                                                                                    \
  fortran_scan, fortran_parse, .nothing = "continue", .truths = {".false.", ".true."},             \
                               .indent = 2, .is_fortran = TRUE

/* The rows that code refers to, since a file's name alone does not choose them. */
enum { ROW_TEXT, ROW_CUDA, ROW_FREE_FORM };

static const Language LANGUAGES[] = {
    [ROW_TEXT] = {"", .parse = fallback_parse, .is_text = TRUE},
    [ROW_CUDA] = {"cu cuh hip", CLANG_CUDA, .parse_c = cuda_parse},
    [ROW_FREE_FORM] = {"f90 f95 f03 f08 f18", CLANG_NONE, LAYOUT_LINES, FORTRAN},
    {"f for f77 ftn fpp cuf", CLANG_NONE, LAYOUT_COLUMNS, FORTRAN},
    {"c h cpp hpp cxx hxx c++ h++ cc hh i ii", CLANG_HOST, .parse_c = cuda_parse},
    {"cl", CLANG_HOST, .parse_c = cuda_parse, .clang_flag = "-xcl",
     .qualifiers = "__kernel __global __local __constant __private __read_only __write_only "
                   "kernel global local constant private read_only write_only"},
    {"ptx", .parse = fallback_parse},
    {"jl", CLANG_NONE, LAYOUT_LINES, julia_scan, julia_parse, .keywords = "begin end nothing new",
     .nothing = "nothing", .truths = {"false", "true"}, .indent = 4, .has_methods = TRUE},
    {"py", CLANG_NONE, LAYOUT_INDENTED, python_scan, python_parse, .keywords = "self cls",
     .nothing = "pass", .indent = 4},
};

const Language *language_of_source(const Source *source) {
  const char *dot = strrchr(source->name, '.');
  for (const Language *row = LANGUAGES + 1; dot && row < LANGUAGES + G_N_ELEMENTS(LANGUAGES); row++)
    if (is_among_words(dot + 1, strlen(dot + 1), row->extensions, TRUE))
      return row->layout == LAYOUT_COLUMNS && fortran_is_free(source->text)
                 ? &LANGUAGES[ROW_FREE_FORM]
                 : row;
  return &LANGUAGES[ROW_TEXT];
}

const Language *language_of(const GPtrArray *sources) {
  const Language *self = language_of_source(sources->pdata[0]);
  for (guint i = 0; self->clang == CLANG_HOST && !self->clang_flag && i < sources->len; i++) {
    const char *text = ((const Source *)sources->pdata[i])->text;
    if (strstr(text, "__global__") || strstr(text, "__device__")) return &LANGUAGES[ROW_CUDA];
  }
  return self;
}
