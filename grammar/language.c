#include "grammar/language.h"

#include "grammar/languages/readers.h"

#define FORTRAN                                                                                    \
  fortran_scan, fortran_parse, .nothing = "continue", .truths = {".false.", ".true."},             \
                               .indent = 2, .is_fortran = TRUE

/* The first is for any other file, and the second for C++ that turns out to be CUDA. */
static const Language LANGUAGES[] = {
    {"", .parse = blocks_parse, .is_text = TRUE},
    {"cu cuh hip", .clang = CLANG_CUDA},
    {"c h cpp hpp cxx hxx c++ h++ cc hh i ii", .clang = CLANG_HOST},
    {"cl", CLANG_HOST, .clang_flag = "-xcl",
     .qualifiers = "__kernel __global __local __constant __private __read_only __write_only "
                   "kernel global local constant private read_only write_only"},
    {"ptx", .parse = blocks_parse},
    {"f90 f95 f03 f08 f18 cuf", CLANG_NONE, LAYOUT_LINES, FORTRAN},
    {"f for f77 ftn fpp", CLANG_NONE, LAYOUT_COLUMNS, FORTRAN},
    {"jl", CLANG_NONE, LAYOUT_LINES, julia_scan, julia_parse, .keywords = "begin end nothing new",
     .nothing = "nothing", .truths = {"false", "true"}, .indent = 4},
    {"py", CLANG_NONE, LAYOUT_INDENTED, python_scan, python_parse, .keywords = "self cls",
     .nothing = "pass", .indent = 4},
};

const Language *language_of_file(const char *name) {
  const char *dot = strrchr(name, '.');
  for (guint i = 1; dot && i < G_N_ELEMENTS(LANGUAGES); i++)
    if (is_among_words(dot + 1, strlen(dot + 1), LANGUAGES[i].extensions, TRUE))
      return &LANGUAGES[i];
  return &LANGUAGES[0];
}

const Language *language_of(const GPtrArray *sources) {
  const Language *self = language_of_file(((const Source *)sources->pdata[0])->name);
  for (guint i = 0; self->clang == CLANG_HOST && !self->clang_flag && i < sources->len; i++) {
    const char *text = ((const Source *)sources->pdata[i])->text;
    if (strstr(text, "__global__") || strstr(text, "__device__")) return &LANGUAGES[1];
  }
  return self;
}
