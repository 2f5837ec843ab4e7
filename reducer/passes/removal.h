/* Removing a declaration together with what depends on it, so that the rest still compiles. */
#pragma once

#include "reducer/passes/editing.h"
#include "reducer/passes/nodes.h"

typedef enum {
  REMOVE_USERS, /* statements and declarations that use it go too, and so on from those */
  PATCH_USES,   /* a constant takes the place of each use that gives a number */
} RemovalStyle;

/* Adds to the edit what must change for the rest to compile without `gone`; the caller deletes that
 * itself. Returns the number of uses that were patched although they could have been removed, or -1
 * if there are too many dependents, or the launch's kernel is one. */
int edit_fix_uses(Edit *self, const View *view, const Node *gone, RemovalStyle style);

/* Deletes a statement or a declaration, leaving an empty statement where one is needed. */
void edit_delete(Edit *self, const Node *node);

/* Deletes a declarator, or an element of a NODE_LIST. Deletes the whole statement instead if it has
 * no others, or the node is neither. Returns the node that it deleted. */
const Node *edit_drop_declarator(Edit *self, const Node *node);

/* Deletes the element of a list at a position. Does nothing if `list` is NULL or too short. */
void edit_drop_nth(Edit *self, const Node *list, guint position);

/* Puts `text` in the place of each use of a symbol, which may be NULL, and of a pack's `...`. */
void edit_all_uses(Edit *self, const Symbol *symbol, const char *text);

/* Whether a declaration has other declarators beside this one. */
gboolean is_one_of_declarators(const Node *node);
