/* One declaration of a unit as a tree that can be walked in all directions, which libclang's
 * cursors cannot, with the questions about it that the rewriting asks. */
#pragma once

#include "grammar/cursor.h"
#include "grammar/unit.h"
#include "oracle/sides/cpu/edits.h"

typedef struct Syntax Syntax;
struct Syntax {
  CXCursor cursor;
  enum CXCursorKind kind;
  Syntax *parent, *first, *last, *next; /* its first and last child, and its next sibling */
};

/* A function being rewritten. */
typedef struct {
  const Unit *unit;
  Edits *edits;
  GPtrArray *nodes; /* all its Syntax, each before its children */
  GHashTable *uses; /* for each declaration, a GPtrArray of the nodes that name it */
  gboolean is_constexpr;
  gboolean is_clang; /* the compiler that will build it */
} Function;

/* The nodes of a cursor's tree, for Function. The array owns them. */
GPtrArray *syntax_read(CXCursor cursor);

/* Their `uses`. */
GHashTable *syntax_index(const GPtrArray *nodes);

/* unit_range(), as a Span. */
gboolean cursor_span(const Unit *unit, CXCursor cursor, Span *span);

/* The canonical type. */
CXType syntax_type(const Syntax *self);
gboolean syntax_is_dependent(const Syntax *self);

/* Both look through parentheses and implicit conversions. The first goes down; the second goes up,
 * to the outermost node that is still this expression, whose parent is what uses it. */
const Syntax *syntax_inner(const Syntax *self);
const Syntax *syntax_outer(const Syntax *self);

gboolean syntax_is_cast(const Syntax *self);
gboolean syntax_is_within(const Syntax *self, enum CXCursorKind kind);
gboolean syntax_contains(const Syntax *self, const Syntax *inner);

/* Goes up from an object to the scalar member or element of it that the code names, which may be
 * the object itself. NULL if it names none, or a bit-field or a packed member, which no reference
 * can bind. */
const Syntax *syntax_scalar_part(const Syntax *self);

/* The outermost expression whose value this one provides, through `?:` too. */
const Syntax *syntax_chosen_by(const Syntax *self);

/* An operator and its operands, whether it is built in or, in a template, still open. */
typedef struct {
  char text[4];
  Span symbol;
  const Syntax *left, *right; /* `right` is NULL for a unary operator */
} Operation;

/* Whether the node is an operator, one of those that `choices` lists between spaces: " + - ". One
 * inside a macro is none. */
gboolean function_operates(const Function *self, const Syntax *node, const char *choices,
                           Operation *operation);

typedef enum { ACCESS_READ = 1, ACCESS_WRITE = 2 } Access;

/* What is done to a scalar lvalue on the spot: nothing, if only its address is used. */
Access function_access(const Function *self, const Syntax *lvalue);

/* The nodes that name a variable, in the order of the text; borrowed. */
const GPtrArray *function_uses(const Function *self, CXCursor variable);

typedef gboolean UseTest(const Function *function, const Syntax *use);
gboolean function_any_use(const Function *self, CXCursor variable, UseTest *test);

/* Whether a pointer expression is dereferenced on the spot, not just to take an address. */
gboolean function_accesses(const Function *self, const Syntax *pointer);

/* Whether an expression is an argument of a function whose name contains `part`. */
gboolean syntax_is_argument_of(const Syntax *self, const char *part);

/* Makes an expression the first argument of a function of shim/checks.h. `rest` ends the call. */
void function_wrap_with(const Function *self, const Syntax *node, const char *check,
                        const char *rest);
void function_wrap(const Function *self, const Syntax *node, const char *check);

/* Adds the statement `call(name);` after a variable's declaration, if that stands in a block. */
void function_follow_declaration(const Function *self, const Syntax *variable, const char *call);
