/* The syntax tree of one declaration, for the cpu side's checks to query and wrap. Unlike
 * libclang's cursors, its nodes can be walked up and sideways. */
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
} SyntaxFunction;

/* The nodes of a cursor's tree, for SyntaxFunction.nodes. The array owns them. */
GPtrArray *syntax_read(CXCursor cursor);

/* A new table for SyntaxFunction.uses. */
GHashTable *syntax_index(const GPtrArray *nodes);

/* unit_range(), as a SourceSpan. */
gboolean cursor_span(const Unit *unit, CXCursor cursor, SourceSpan *span);

/* Whether a cursor declares a function, a member function, or a template of one. */
gboolean cursor_is_function(CXCursor cursor);

/* The canonical type. */
CXType syntax_type(const Syntax *self);

/* Whether the type depends on a template parameter, or is otherwise unknown. */
gboolean syntax_is_dependent(const Syntax *self);

/* Both look through parentheses and implicit conversions. The first goes down; the second goes up,
 * to the outermost node that is still this expression, whose parent is what uses it. */
const Syntax *syntax_inner(const Syntax *self);
const Syntax *syntax_outer(const Syntax *self);

/* Whether the node is a C-style, reinterpret, static or const cast. */
gboolean syntax_is_cast(const Syntax *self);

/* Whether the node or one of its ancestors is of `kind`. */
gboolean syntax_is_within(const Syntax *self, enum CXCursorKind kind);

/* Whether `inner` is the node or one of its descendants. */
gboolean syntax_contains(const Syntax *self, const Syntax *inner);

/* Goes up from an object to the scalar member or element of it that the code names, which may be
 * the object itself. NULL if it names none, or a bit-field or a packed member, which no reference
 * can bind. */
const Syntax *syntax_scalar_part(const Syntax *self);

/* The outermost expression whose value this one provides, through `?:` too. */
const Syntax *syntax_chosen_by(const Syntax *self);

/* An operator and its operands, whether it is built in or, in a template, not yet resolved. */
typedef struct {
  char text[4];
  SourceSpan symbol;
  const Syntax *left, *right; /* `right` is NULL for a unary operator */
} OperatorUse;

/* Whether the node is one of the operators that `choices` lists between spaces, such as " + - ". If
 * so, fills in `operation`. An operator inside a macro does not count. */
gboolean function_operates(const SyntaxFunction *self, const Syntax *node, const char *choices,
                           OperatorUse *operation);

typedef enum { ACCESS_READ = 1, ACCESS_WRITE = 2 } LvalueAccess;

/* How the enclosing expression accesses a scalar lvalue, as flags: 0 if only its address is
 * used. */
LvalueAccess function_access(const SyntaxFunction *self, const Syntax *lvalue);

/* The nodes that name a variable, in the order of the text; borrowed. */
const GPtrArray *function_uses(const SyntaxFunction *self, CXCursor variable);

/* Whether `test` holds for any node that names `variable`. */
typedef gboolean UseTest(const SyntaxFunction *function, const Syntax *use);
gboolean function_any_use(const SyntaxFunction *self, CXCursor variable, UseTest *test);

/* Whether the enclosing expression dereferences a pointer, other than just to take an address. */
gboolean function_accesses(const SyntaxFunction *self, const Syntax *pointer);

/* Whether a use of a variable does anything but read or write a scalar part of it. */
gboolean function_may_keep_address(const SyntaxFunction *self, const Syntax *use);

/* Whether the node is a cast to a reference. */
gboolean function_casts_to_reference(const SyntaxFunction *self, const Syntax *node);

/* Whether an expression is an argument of a function whose name contains `part`. */
gboolean syntax_is_argument_of(const Syntax *self, const char *part);

/* Makes an expression the first argument of a function of shim/checks.h. `rest` ends the call. */
void function_wrap_with(const SyntaxFunction *self, const Syntax *node, const char *check,
                        const char *rest);

/* The same, with no more arguments. */
void function_wrap(const SyntaxFunction *self, const Syntax *node, const char *check);

/* Adds the statement `call(name);` after a variable's declaration, if that stands in a block. */
void function_follow_declaration(const SyntaxFunction *self, const Syntax *variable,
                                 const char *call);
