/* Removing a declaration together with what depends on it, so that the rest still compiles. */
#pragma once

#include "reducer/passes/editing.h"
#include "reducer/passes/nodes.h"

typedef enum {
  REMOVE_USERS, /* statements and declarations that use it go too, and so on from those */
  PATCH_USES,   /* a constant takes the place of each use that gives a number */
} RemovalStyle;

/* Adds to the edit what must change once `gone` has gone; deleting that is the caller's part.
 * Returns the number of uses that were patched although they could have been removed, or -1 if
 * there are too many dependents, or the launch's kernel is one. */
int edit_mend_uses(Edit *self, const View *view, const Node *gone, RemovalStyle style);

/* Deletes a statement or a declaration, leaving an empty statement where one is needed. */
void edit_delete(Edit *self, const Node *node);

/* Deletes a declarator, or an element of a NODE_LIST; with its statement if it has no others, or is
 * neither. Returns what goes. */
const Node *edit_drop_declarator(Edit *self, const Node *node);

/* Deletes the element of a list at a position, if there are both. */
void edit_drop_nth(Edit *self, const Node *list, guint position);

/* Puts `text` in the place of each use of a symbol, which may be NULL, and of a pack's `...`. */
void edit_all_uses(Edit *self, const Symbol *symbol, const char *text);

/* Whether a declaration has other declarators beside this one. */
gboolean is_one_of_declarators(const Node *node);
