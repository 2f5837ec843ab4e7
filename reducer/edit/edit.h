/* Edits, and how they combine.
 *
 * An Edit is a set of replacements, in any of a case's texts, that stand or fall together. A Change
 * is several edits merged, ready to apply. Replacements may nest, and then the outer one wins; so
 * "keep only this operand" is written as deleting what surrounds it, and composes with edits inside
 * it. Replacements that overlap without nesting conflict. */
#pragma once

#include "oracle/case.h"

typedef struct {
  guint file; /* the index of a text of the case */
  Range range;
  char *text; /* a GRefString, or NULL to delete */
} Replacement;

typedef struct {
  /* The first is the *primary* replacement: without that one, the edit has no point. */
  GArray *replacements;
  /* Tells apart the edits of one pass that have the same ranges. */
  guint alternative;
  /* Its worth, in tokens, beyond those that it removes. */
  double bonus;
  /* What the search expects of it; see reducer/search/risk_model.h. `risk` is its own, whatever
   * tokens it removes. `exposure` is how far the removal risk of those tokens is added: 1 for a
   * deletion, near 0 if it keeps the program's meaning. */
  double risk, exposure;
  /* It puts the code that it removes somewhere else, as inlining does. */
  gboolean moves;
  /* It is worth trying even if it makes the case larger; see reducer/search/search.h. */
  gboolean detour;
} Edit;

/* An edit with no replacements, and zeros for the rest. */
Edit *edit_new(void);
Edit *edit_copy(const Edit *self);
void edit_free(Edit *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Edit, edit_free)

/* Adds a replacement, with a copy of `text`. NULL deletes, and an empty range inserts; both
 * together add nothing. */
void edit_add(Edit *self, guint file, Range range, const char *text);

/* Borrowed, until the edit changes. */
static inline const Replacement *edit_at(const Edit *self, guint index) {
  return &g_array_index(self->replacements, Replacement, index);
}

/* Whether everything that `inner` replaces lies within what this edit does. */
gboolean edit_covers(const Edit *self, const Edit *inner);

typedef struct Change Change;

/* Merges an array of Edit. Where two replacements conflict, the earlier in the text wins. Spaces
 * are added where tokens would run together. */
Change *change_new(const Case *base, const GPtrArray *edits);
void change_free(Change *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Change, change_free)

/* The new case that the change makes of `base`, which must be the one that it was made for. */
Case *change_apply(const Change *self, const Case *base);

/* The same for a single edit. */
Case *edit_apply(const Edit *self, const Case *base);

/* Moves a range of the base to where it is after the change. FALSE if it was replaced, whole or in
 * part; a range that merely holds replacements shrinks or grows with them. */
gboolean change_move_range(const Change *self, guint file, Range *range);

/* Rebases an edit of the base onto the changed case. FALSE if one of its replacements conflicts
 * with the change, or its primary one is gone; it must not be used then. */
gboolean change_move_edit(const Change *self, Edit *edit);
