/* ShapeRules: turns the tree of any tree-sitter grammar into Drafts, from the leaves up. A table of
 * rules gives each type of node its NodeKind, and perhaps a function that reshapes it. The shape_
 * functions below are for use in those. */
#pragma once

#include "grammar/tree_builder.h"

#include <tree_sitter/api.h>

/* Reshapes a draft whose children are finished. */
typedef void Shaper(TreeBuilder *builder, Draft *draft);

typedef struct {
  const char *types; /* a regular expression for the grammar's names; NULL ends the table */
  int kind;          /* a NodeKind, or RULE_DISSOLVE */
  Shaper *shape;     /* or NULL */
} ShapeRule;

/* As a rule's kind: the node is dropped, and its children take its place. */
enum { RULE_DISSOLVE = -1 };

typedef struct ShapeRules ShapeRules;

/* Compiles a table, which is borrowed. The first rule that matches a node counts; without one, it
 * is a NODE_OTHER. Free the result with g_free(). */
ShapeRules *shape_rules_new(const TSLanguage *grammar, const ShapeRule *rules);

/* Parses `text` into the builder's root. It is the source, or a masked copy of the same length. */
void shape_rules_parse(const ShapeRules *self, TreeBuilder *builder, const char *text);

/* Makes items of the children `from` up to `to`, and wraps them in a draft of a kind. Returns that,
 * or NULL if there are none. */
Draft *shape_gather_items(TreeBuilder *builder, Draft *parent, guint from, guint to, NodeKind kind,
                          const char *field);

/* Makes items of all children. */
Shaper shape_as_items;

/* The first child in one of the grammar's fields, or NULL. */
Draft *draft_role(const Draft *self, const char *role);

/* Marks a child as removable, together with the tokens between it and the previous child. */
void shape_as_optional(TreeBuilder *builder, Draft *parent, guint index);

/* For `object.member` and `key = value`: these words are not variables. */
Shaper shape_as_member, shape_as_keyword;

/* Gives a field to the names that a pattern binds, such as those of `a, (b, c)`. */
void shape_bound_names(Draft *pattern, const char *field);

/* Turns a list into a parameter list. */
void shape_as_parameters(TreeBuilder *builder, Draft *list);
