/* The languages, each a row of the table in language.c. A row says how text becomes tokens and a
 * tree, and what else passes must know to write it. A file's name tells its language. */
#pragma once

#include "grammar/source.h"

typedef enum {
  CLANG_NONE, /* names are resolved by grammar/scopes.h */
  CLANG_HOST,
  CLANG_CUDA,
} ClangMode;

/* What white space means, beyond parting tokens. */
typedef enum {
  LAYOUT_FREE,
  LAYOUT_LINES,    /* a line ends a statement */
  LAYOUT_COLUMNS,  /* and labels have columns 1 to 5, and code 7 to 72 */
  LAYOUT_INDENTED, /* and indentation makes blocks */
} Layout;

/* Of fixed form: how many columns come before the code, and where that ends. */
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
  void (*parse)(TreeBuilder *builder); /* NULL for the CUDA grammar */
  /* For the languages that have no `parse`: fills in a tree's nodes and decorations directly. */
  void (*parse_c)(Tree *tree, const MacroMask *mask);
  const char *clang_flag; /* or NULL */
  const char *qualifiers; /* words that the CUDA grammar lacks, or NULL */
  const char *keywords;   /* words that a tree does not tell from names, or NULL */
  const char *nothing;    /* the statement that does nothing */
  const char *truths[2];  /* false and true, where a number will not do */
  guint indent;
  gboolean has_methods; /* several functions may have one name */
  gboolean is_fortran;  /* letter case means nothing, and variables start unset */
  gboolean is_text;     /* we know nothing of it: what looks like a comment may be none */
  const void *grammar;  /* the TSLanguage of one that was loaded */
} Language;

/* Fortran that may be in fixed form is taken to be, unless its text shows otherwise. */
const Language *language_of_source(const Source *source);

/* By the main file's name; C and C++ count as CUDA where any of the sources uses its keywords. */
const Language *language_of(const GPtrArray *sources);

/* A language whose trees come from the tree-sitter grammar in a shared library, which stays loaded.
 * Free it with g_free(). */
Language *language_load(const char *path, GError **error);
