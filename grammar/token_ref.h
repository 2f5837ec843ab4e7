/* TokenRef: a reference to one token in one file of a case. */
#pragma once

#include "grammar/tree.h"

typedef struct {
  const Tree *tree;
  guint token; /* its index in the tree's tokens */
} TokenRef;

/* An element of an array of TokenRef. */
static inline TokenRef token_ref_at(const GArray *refs, guint index) {
  return g_array_index(refs, TokenRef, index);
}

/* The innermost node that holds the token. */
static inline const Node *token_ref_node(TokenRef ref) { return ref.tree->owners[ref.token]; }

/* The token's bytes in its source. */
static inline Range token_ref_range(TokenRef ref) {
  return tokens_at(ref.tree->tokens, ref.token)->range;
}

/* Whether the token lies within a node. */
static inline gboolean token_ref_is_in(TokenRef ref, const Node *node) {
  return ref.tree == node->tree && ref.token >= node->first && ref.token < node->end;
}
