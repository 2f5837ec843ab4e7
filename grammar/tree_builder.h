/* TreeBuilder: a syntax tree that a language's reader is building, as Drafts, nodes that can still
 * be reshaped. All readers give their trees the shapes that the CUDA grammar has, so that the same
 * passes serve; docs/languages.md lists the fields that passes go by. */
#pragma once

#include "grammar/tree.h"

typedef struct {
  NodeKind kind;
  const char *field;
  guint first, end;
  Reach reach;
  const char *type, *role; /* for the reader alone: a grammar's name and field for it; or "" */
  GPtrArray *children;     /* of Draft, in order */
} Draft;

struct TreeBuilder {
  const Tokens *tokens;
  const Language *language;
  Draft *root;
  GPtrArray *drafts; /* owns them all */
};

/* Readers do not descend further than this, so that no input overflows the stack. */
enum { DEEPEST_DRAFT = 400 };

/* Runs the language's reader on the tokens. Borrows both. */
TreeBuilder *tree_builder_new(const Tokens *tokens, const Language *language);
void tree_builder_free(TreeBuilder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TreeBuilder, tree_builder_free)

/* Fills in the nodes of a tree. A draft is clipped to lie within its parent and after its previous
 * sibling, and an item takes the semicolon after it. */
void tree_builder_finish(const TreeBuilder *self, Tree *tree);

/* A new draft without a parent. The builder owns it. */
Draft *tree_builder_draft(TreeBuilder *self, NodeKind kind, guint first, guint end);

/* Wraps the children `from` up to but not including `to` in a new draft, which takes their place.
 * Returns it, or NULL if there are no such children. */
Draft *tree_builder_wrap(TreeBuilder *self, Draft *parent, guint from, guint to, NodeKind kind,
                         const char *field);

/* Appends a child, which may be NULL, widens the draft to hold it, and returns it. */
Draft *draft_add(Draft *self, Draft *child, const char *field);

/* Puts the children of a child in its place. */
void draft_dissolve(Draft *self, guint index);

/* Whether the `type` of a draft, which may be NULL, is one of the space-separated `types`. */
gboolean draft_is(const Draft *self, const char *types);

/* A child, counted from the end if `index` is negative; or NULL, also if there is no `self`. */
Draft *draft_child(const Draft *self, int index);

static inline gboolean draft_is_expression(const Draft *self) {
  return self->kind >= NODE_INITIALIZERS && self->kind <= NODE_LITERAL;
}
