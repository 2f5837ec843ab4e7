/* Language: how a language's text becomes tokens and a tree, and what else passes must know to
 * write it. Each is a row of the table in grammar/languages/table.c. A file's name tells its
 * language. */
#pragma once

#include "grammar/source.h"

typedef enum {
  CLANG_NONE, /* names are resolved by grammar/scopes.h */
  CLANG_HOST,
  CLANG_CUDA,
} ClangMode;

/* What white space means, beyond separating tokens. */
typedef enum {
  LAYOUT_FREE,
  LAYOUT_LINES,    /* a line ends a statement */
  LAYOUT_COLUMNS,  /* and labels have columns 1 to 5, and code 7 to 72 */
  LAYOUT_INDENTED, /* and indentation makes blocks */
} Layout;

/* Fortran's fixed form: the columns before the code, and the code's last column. */
enum { FIXED_MARGIN = 6, FIXED_WIDTH = 72 };

typedef struct MacroMask MacroMask;
typedef struct Tokens Tokens;
typedef struct Tree Tree;
typedef struct TreeBuilder TreeBuilder;

typedef struct {
  const char *extensions; /* space-separated, in any case */
  ClangMode clang;
  Layout layout;
  void (*scan)(Tokens *tokens);        /* NULL for C's tokens */
  void (*parse)(TreeBuilder *builder); /* NULL for C, C++, CUDA and OpenCL */
  /* For the languages that have no `parse`: fills in a tree's nodes and decorations directly. */
  void (*parse_c)(Tree *tree, const MacroMask *mask);
  const char *clang_flag; /* names the language to libclang; or NULL */
  const char *qualifiers; /* words that the CUDA grammar lacks, or NULL */
  const char *keywords;   /* words that a tree does not tell from names, or NULL */
  const char *nothing;    /* the statement that does nothing */
  const char *truths[2];  /* false and true, where a number will not do */
  guint indent;           /* spaces for each level */
  gboolean has_methods;   /* several functions may have one name */
  gboolean is_fortran;    /* letter case means nothing, and variables start unset */
  gboolean is_text;       /* an unknown language: what looks like a comment may not be one */
  const void *grammar;    /* the TSLanguage, for a language from language_load() */
} Language;

/* The language of one file. A name that suggests Fortran's fixed form is believed, unless the text
 * is plainly in free form. */
const Language *language_of_source(const Source *source);

/* The language of a case, by its main file's name. C and C++ count as CUDA where any of the sources
 * uses its keywords. */
const Language *language_of(const GPtrArray *sources);

/* A language whose trees come from the tree-sitter grammar in a shared library, which stays loaded.
 * Free it with g_free(). */
Language *language_load(const char *path, GError **error);
