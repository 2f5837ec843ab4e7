/* The symbol walk: goes through a unit in a parser's worker, and reports what libclang knows of its
 * names and expressions as a list of events. It sees neither tokens nor trees;
 * grammar/symbol_table.c ties the events to those. The sources are walked first as they are
 * written, and then one instance of a template after another. */
#pragma once

#include "grammar/source.h"
#include "grammar/unit_question.h"

/* Each kind's comment says which members of the event it sets. */
typedef enum {
  WALK_SYMBOL, /* the next symbol, of the SymbolKind `detail`: named `text`, first declared `at` */
  /* `symbol` has the `type` that is spelled `text`. For a variable, `size` is its count and
   * `related` its record; see Symbol. */
  WALK_TYPE,
  WALK_VALUE,    /* `symbol` has the constant value `text` */
  WALK_INSTANCE, /* the declaration of `symbol` `at` a place has an instance */
  WALK_ARGUMENT, /* the template parameter `symbol`, `at`, is `text` in the instance at `start` */
  WALK_DECLARATION, /* of `symbol`, `at`; a field belongs to `related` */
  WALK_USE,         /* of `symbol`, or of something outside the sources, `at`; perhaps an extent */
  /* An extent, of the ExpressionForm `detail`, with `type`, `flags` and perhaps the value `text`. A
   * number has a `size`, and a struct is `related`. */
  WALK_EXPRESSION,
  WALK_NEXT_INSTANCE, /* see typings_next_instance() */
} WalkEventKind;

/* The flags of an expression. */
enum {
  HAS_TYPE = 1,
  IS_BIT_FIELD = 2,
  IS_FUNCTION = 4,     /* or a pointer to one */
  MAY_BE_ARGUMENT = 8, /* a literal in an instance, which may stand for a template's parameter */
};

typedef struct {
  guint32 file, offset;
} WalkPlace;

typedef struct {
  guint8 kind, detail, type, flags; /* `type` is a TypeKind */
  guint32 symbol, related;          /* symbols are numbered from 1; 0 is none */
  guint32 text;                     /* an offset into the texts; 0 is none */
  guint32 size;
  WalkPlace at;
  WalkPlace start; /* an extent goes from here to the offset `end` */
  guint32 end;
} WalkEvent;

/* Its argument, of type "at", lists the keys of the expressions to evaluate. Its answer is (the
 * bytes of the events; texts, each ended by a NUL). */
extern const UnitQuestion SYMBOLS_QUESTION;

/* The key of the expression with this extent. Others may have the same. */
static inline guint64 symbol_walk_key(guint file, Range extent) {
  return ((guint64)extent.end << 32 | extent.start) + file * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15);
}
