/* Unit: libclang's translation unit for a set of sources in C, C++, or CUDA as device code. The
 * toolkit's own headers are too slow and too new for it, so a small precompiled prelude declares
 * what CUDA provides.
 *
 * A Parser holds the settings and may be used by many threads at once; a Unit by one at a time. */
#pragma once

#include "grammar/source.h"

#include <clang-c/Index.h>

typedef struct Parser Parser;
typedef struct Unit Unit;

/* A position in one of the unit's sources. */
typedef struct {
  guint file, offset, line;
} Place;

/* `prelude` is a header to read first; without one, sources are plain C or C++, as their names say.
 * `flags` are clang's -I, -isystem, -D, -U, --include and -std options; they come last, so they may
 * replace the macros that clang predefines. The system headers that `input` (sources, or NULL)
 * includes are precompiled with the prelude, into `folder`. */
Parser *parser_new(const char *prelude, const char *const *flags, const GPtrArray *input,
                   const char *folder, GError **error);
void parser_free(Parser *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Parser, parser_free)

/* Says that libclang crashed on `input`. Each crash prints a page and leaks, so until a parse
 * succeeds, only sources of at most a quarter of the size of the last that crashed are tried. */
void parser_expect_crashes(Parser *self, const GPtrArray *input);

/* Whether a file of this name is one to compile, and not only to include. */
gboolean unit_has_suffix(const char *name);

/* Whether one of the sources after the first is compiled on its own: its suffix says so, and no
 * other source includes it. */
gboolean unit_is_separate(const GPtrArray *sources, guint file);

/* Parses the first of `sources`, which may include the others, and then the separate ones as if it
 * included those too, with `epilogue` (or NULL) appended.
 * Code with errors still gives a unit; NULL means that libclang itself gave up. */
Unit *unit_parse(const Parser *parser, GPtrArray *sources, const char *epilogue);
void unit_free(Unit *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Unit, unit_free)

/* libclang's translation unit, and the array of sources. Both are borrowed. */
CXTranslationUnit unit_translation(const Unit *self);
GPtrArray *unit_sources(const Unit *self);

/* Where the user wrote `location`: in a macro's argument if it comes from one, else where the macro
 * is used. FALSE if that lies outside the sources, or in the epilogue. */
gboolean unit_locate(const Unit *self, CXSourceLocation location, Place *place);

/* The bytes of a cursor, by unit_locate() of both its ends. */
gboolean unit_range(const Unit *self, CXCursor cursor, guint *file, Range *range);

/* Returns a copy of a CXString for g_free(), and disposes of the CXString. */
char *unit_take_string(CXString string);

/* The first error in the unit's own sources, as "file:line: message"; or NULL. */
char *unit_first_error(const Unit *unit);
