/* Writing an edit in terms of tokens, nodes and the values of the launch. */
#pragma once

#include "reducer/edit/edit.h"
#include "reducer/passes/view.h"

/* For an edit that leaves the meaning, and most likely the compiled code, as it is. */
void edit_mark_harmless(Edit *self);

/* In all of these, a NULL text deletes. */
void edit_tokens(Edit *self, const Tree *tree, guint first, guint end, const char *text);
void edit_node(Edit *self, const Node *node, const char *text);
void edit_token_ref(Edit *self, TokenRef ref, const char *text);

/* Leaves of `outer` only `inner`, in parentheses if an expression needs them there. */
void edit_hoist(Edit *self, const Node *outer, const Node *inner);

/* Deletes an element of a list, with one of the commas beside it. */
void edit_drop_element(Edit *self, const Node *element);

/* The same for a list in the launch. */
void edit_drop_value(Edit *self, const View *view, const Value *list, guint index);

/* Leaves of a list in the launch only one item, without the braces. */
void edit_hoist_value(Edit *self, const View *view, const Value *list, guint index);

/* The text of `expression`, in parentheses if it needs them to stand in for `place`. */
char *operand_text(const Node *expression, const Node *place);

/* Whether an expression of a kind needs parentheses to stand in for `place`. */
gboolean needs_parentheses(NodeKind kind, const Node *place);
