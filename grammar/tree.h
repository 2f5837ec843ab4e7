/* The syntax tree of one file in any language, reduced to what passes need: named nodes, sorted
 * into a few kinds, each a run of whole tokens. Code that cannot be parsed is in nodes of kind
 * NODE_ERROR, or in no node at all. */
#pragma once

#include "grammar/tokens.h"

typedef enum {
  NODE_OTHER,
  NODE_ERROR,

  /* Containers of items: declarations, members or statements. */
  NODE_SCOPE,
  NODE_MEMBERS,
  NODE_BLOCK,
  NODE_CASE,
  NODE_SUITE,       /* statements with no brackets around them; not in C */
  NODE_CONDITIONAL, /* #if, or one of its later branches */

  /* Items. */
  NODE_FUNCTION,
  NODE_DECLARATION,
  NODE_TYPEDEF,
  NODE_ALIAS,
  NODE_RECORD,
  NODE_TEMPLATE,
  NODE_INSTANTIATION,
  NODE_NAMESPACE,
  NODE_LINKAGE,
  NODE_ASSERTION,
  NODE_DEFINE,
  NODE_INCLUDE,
  NODE_IF,
  NODE_LOOP,
  NODE_SWITCH,
  NODE_RETURN,
  NODE_STATEMENT,

  /* Lists, their elements separated by commas. */
  NODE_ARGUMENTS,
  NODE_PARAMETERS,
  NODE_TEMPLATE_ARGUMENTS,
  NODE_TEMPLATE_PARAMETERS,
  NODE_LIST,
  NODE_INITIALIZERS, /* also an expression */

  /* Expressions: those that may need parentheses as operands, then those that never do. */
  NODE_ASSIGNMENT,
  NODE_TERNARY,
  NODE_BINARY,
  NODE_UNARY,
  NODE_CAST,
  NODE_UPDATE,
  NODE_CALL,
  NODE_SUBSCRIPT,
  NODE_MEMBER,
  NODE_PARENTHESES,
  NODE_PRIMARY,
  NODE_LAMBDA,
  NODE_NAME,
  NODE_LITERAL,

  /* Parts. */
  NODE_ELSE,
  NODE_CONDITION,
  NODE_PARAMETER,
  NODE_INITIALIZED,
  NODE_ARRAY,
  NODE_POINTER,
  NODE_SIGNATURE,
  NODE_TYPE,
  NODE_SPECIFIER,
} NodeKind;

/* Whether a node is a scope, and which names are local to it; see grammar/scopes.h. */
typedef enum {
  REACH_NONE,     /* it is not a scope */
  REACH_DECLARED, /* the names that are declared in it, as in a block of C */
  REACH_ASSIGNED, /* also those that are first assigned in it, as in a function of Python */
} Reach;

typedef struct Node Node;

struct Node {
  NodeKind kind;
  const char *field; /* its role in its parent, as the grammar names it; or "" */
  guint first, end;  /* its tokens; with the decorations before it and the semicolon after it */
  Node *parent, *child, *next;
  const Tree *tree;
  Reach reach;
};

struct Tree {
  guint file; /* the index of its source in the case */
  const Tokens *tokens;
  Node *nodes, *end;   /* parents before their children, the root first */
  Node **owners;       /* of each token, the innermost node */
  GArray *decorations; /* of Range; see grammar/macro_mask.h */
  const Language *language;
};

/* Whether a token is C, C++ or CUDA, which it may also be within a string of another language. */
gboolean tree_is_c_at(const Tree *self, guint token);

/* A node's bytes, a copy of them, and its number of tokens. */
Range node_range(const Node *self);
char *node_text(const Node *self);

/* Its tokens with one space between each two, which is the same in any layout. */
char *node_spelling(const Node *self);
static inline guint node_size(const Node *self) { return self->end - self->first; }

static inline gboolean node_is(const Node *self, NodeKind kind) {
  return self && self->kind == kind;
}

static inline gboolean node_is_field(const Node *self, const char *field) {
  return g_str_equal(self->field, field);
}

/* Whether `inner` is this node or lies within it. */
gboolean node_contains(const Node *self, const Node *inner);

/* The first child in a field, or of a kind; NULL if there is none, or no `self`. */
const Node *node_field(const Node *self, const char *field);
const Node *node_child(const Node *self, NodeKind kind);

/* The child at a position, or NULL. */
const Node *node_nth(const Node *self, guint position);

/* The nearest node of a kind, from this one up; or NULL. */
const Node *node_enclosing(const Node *self, NodeKind kind);

/* Whether it is a declaration, member or statement that stands on its own. */
gboolean node_is_item(const Node *self);

/* Whether it is an expression, and not a name in a declarator. */
gboolean node_is_expression(const Node *self);

/* Whether it is assigned to, incremented, decremented, or has its address taken, perhaps inside
 * parentheses. */
gboolean node_is_written(const Node *self);
