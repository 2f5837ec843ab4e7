/* Turns the tree of any tree-sitter grammar into a sketch, from the leaves up, by a table of rules.
 */
#pragma once

#include "grammar/tree_builder.h"

#include <tree_sitter/api.h>

/* Reshapes a draft whose children are finished. */
typedef void Shaper(TreeBuilder *builder, Draft *draft);

typedef struct {
  const char *types; /* a regular expression for the grammar's names; NULL ends the table */
  int kind;          /* a NodeKind, or RULE_DISSOLVE */
  Shaper *shape;     /* or NULL */
} Rule;

/* The node's children take its place. */
enum { RULE_DISSOLVE = -1 };

typedef struct Sitter Sitter;

/* The first rule that matches a node counts; without one, it is a NODE_OTHER. */
Sitter *sitter_new(const TSLanguage *grammar, const Rule *rules);

/* `text` is the source, or a disguise of it that is just as long. */
void sitter_parse(const Sitter *self, TreeBuilder *builder, const char *text);

/* Makes items of the children `from` up to `to`, and wraps them in a draft of a kind. Returns that,
 * or NULL if there are none. */
Draft *sitter_gather(TreeBuilder *builder, Draft *parent, guint from, guint to, NodeKind kind,
                     const char *field);

/* Makes items of all children. */
Shaper sitter_itemize;

/* The first child in one of the grammar's fields, or NULL. */
Draft *draft_role(const Draft *self, const char *role);

/* Makes a child one that may be left out, together with the tokens from the child before it. */
void sitter_make_optional(TreeBuilder *builder, Draft *parent, guint index);

/* For `object.member` and `key = value`: these words are not variables. */
Shaper sitter_shape_member, sitter_shape_keyword;

/* Gives a field to the names that a pattern binds, such as those of `a, (b, c)`. */
void sitter_bind(Draft *pattern, const char *field);

/* Makes a list one of parameters. */
void sitter_shape_parameters(TreeBuilder *builder, Draft *list);
