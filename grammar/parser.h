/* Parser: libclang, kept at a distance. libclang can crash, or take any time and memory, so it runs
 * only in worker processes (grammar/unit_worker.h), under limits. Everyone else holds a UnitHandle,
 * and asks questions about the unit: functions that a worker runs, and whose answers are plain
 * data.
 *
 * A handle keeps its worker, and the worker its last unit, so sources are parsed once for all
 * questions. A worker that is killed is replaced, and parses them again. Both types are
 * thread-safe. */
#pragma once

#include "grammar/source.h"
#include "grammar/unit_question.h"

#include <gio/gio.h>

typedef struct Parser Parser;
typedef struct UnitHandle UnitHandle;

/* `program` is cureduce itself, to start workers from. `prelude` is a header to read first; without
 * one, sources are plain C or C++, as their names say. `flags` are clang's -I, -isystem, -D, -U,
 * --include and -std options; they come last, so they may replace the macros that clang predefines.
 * The system headers that `input` (sources, or NULL) includes are precompiled with the prelude,
 * into `folder`. */
Parser *parser_new(const char *program, const char *prelude, const char *const *flags,
                   const GPtrArray *input, const char *folder, GError **error);
void parser_free(Parser *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Parser, parser_free)

/* Starts workers in the background, so that there are enough for `threads` threads. At most once.
 */
void parser_warm(Parser *self, guint threads);

typedef struct {
  const char *epilogue; /* text to append to the first source, or NULL */
  /* A candidate may take ten times as long as the slowest input has, and an input two minutes. */
  gboolean is_candidate;
  const char *standard; /* a -std option to use in place of the parser's, which is slow; or NULL */
  GCancellable *cancellable; /* borrowed; or NULL */
} UnitOptions;

/* A handle on the unit of `sources`; see unit_parse(). They are parsed for its first question.
 * Borrows the parser. */
UnitHandle *unit_handle_new(const Parser *parser, GPtrArray *sources, UnitOptions options);
void unit_handle_free(UnitHandle *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UnitHandle, unit_handle_free)

/* The array of sources, borrowed. */
GPtrArray *unit_handle_sources(const UnitHandle *self);

/* Returns a worker's answer, which has the question's type but may hold anything. `argument` is
 * floating, or NULL. Fails with ERROR_INPUT if libclang gave up: it crashed, or exceeded a limit.
 * Any other error says nothing about the sources. */
GVariant *unit_handle_ask(UnitHandle *self, const UnitQuestion *question, GVariant *argument,
                          GError **error);

/* Whether a question failed because libclang gave up. */
gboolean unit_handle_gave_up(const GError *error);

/* unit_first_error(). Also NULL if there is no answer. */
char *unit_handle_first_error(UnitHandle *self);

/* Whether libclang has read the sources, and found no error in them. */
gboolean unit_handle_is_clean(UnitHandle *self);
