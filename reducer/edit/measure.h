/* The measure: the size of a case. Every step that the search keeps lowers it, and it cannot fall
 * for ever, so the search ends. Its parts are compared in the order in which they stand here. */
#pragma once

#include "grammar/launch_syntax.h"
#include "grammar/tokens.h"
#include "oracle/case.h"

typedef struct {
  guint64 threads;  /* of the launch */
  guint64 weight;   /* tokens of the sources, plus a surcharge for each indirection */
  guint64 names;    /* their words but `int` and `void`: a constant is simpler than a variable */
  guint64 data;     /* numbers in the launch; a data file counts as very many */
  guint64 letters;  /* bytes of all tokens and comments */
  guint64 tokens;   /* of the sources: the size that users are told. Not compared. */
  guint64 identity; /* a hash of all tokens and comments. Not compared. */
} Measure;

/* The weight that is added for each source after the first that has any tokens. */
enum { FILE_SURCHARGE = 150 };

/* Tokenizes and measures all of a case's texts. */
Measure measure_case(const Case *test_case);

/* Whether `self` is strictly smaller. */
gboolean measure_is_less(const Measure *self, const Measure *other);

/* What a token adds to the weight. A reader must look up each typedef, macro and template, so each
 * weighs more than its own tokens, and is resolved even where that makes the text a little longer.
 */
guint measure_weigh(const Tokens *tokens, guint index);

/* The same for all the tokens of a piece of source. */
guint measure_weigh_text(const char *text);

/* The number of threads in a launch; see measure_count() for sizes that are not literals. */
guint64 measure_threads(const LaunchSyntax *launch);

/* The count that a literal of the launch gives. If the value is no such literal, more than any
 * buffer has. */
guint64 measure_count(const Value *value);
