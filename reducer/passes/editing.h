/* Writing an edit in terms of tokens, nodes and the values of the launch. */
#pragma once

#include "reducer/edit/edit.h"
#include "reducer/passes/view.h"

/* Lowers the risk of an edit that leaves the meaning, and most likely the compiled code, as it
 * is. */
void edit_mark_harmless(Edit *self);

/* These replace the tokens from `first` up to `end`, a node, or one token. A NULL text deletes. An
 * empty range of tokens inserts after the token before it. */
void edit_tokens(Edit *self, const Tree *tree, guint first, guint end, const char *text);
void edit_node(Edit *self, const Node *node, const char *text);
void edit_token_ref(Edit *self, TokenRef ref, const char *text);

/* Replaces `outer` with its part `inner`, in parentheses if an expression needs them there. */
void edit_hoist(Edit *self, const Node *outer, const Node *inner);

/* Deletes an element of a list, with one of the commas beside it. */
void edit_drop_element(Edit *self, const Node *element);

/* Deletes an item of a list in the launch, and the named buffers that only it used. */
void edit_drop_value(Edit *self, const View *view, const Value *list, guint index);

/* Replaces a list in the launch with one of its items. */
void edit_hoist_value(Edit *self, const View *view, const Value *list, guint index);

/* The text of `expression`, in parentheses if it needs them to stand in for `place`. */
char *operand_text(const Node *expression, const Node *place);

/* Whether an expression of a kind needs parentheses to stand in for `place`. */
gboolean needs_parentheses(NodeKind kind, const Node *place);
