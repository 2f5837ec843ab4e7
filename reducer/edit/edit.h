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
  /* The first is the edit's subject: without that one, the edit has no point. */
  GArray *replacements;
  /* Tells apart the edits of one pass that have the same ranges. */
  guint variant;
  /* Its worth, in tokens, beyond those that it removes. */
  double bonus;
  /* The hazard (see reducer/search/risk_model.h) that it fails whatever the tokens that it removes,
   * and how far theirs applies to it: 1 for a deletion, near 0 if it keeps the program's meaning.
   */
  double risk, exposure;
  /* It puts the code that it removes somewhere else, as inlining does. */
  gboolean moves;
  /* It is worth trying even if it makes the case larger; see reducer/search/search.c. */
  gboolean detour;
} Edit;

Edit *edit_new(void);
Edit *edit_copy(const Edit *self);
void edit_free(Edit *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Edit, edit_free)

/* Copies `text`, which may be NULL. An empty range inserts, and an empty range and text do nothing.
 */
void edit_add(Edit *self, guint file, Range range, const char *text);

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

Case *change_apply(const Change *self, const Case *base);

/* Where a range of the base is after the change. FALSE if it was replaced, whole or in part; a
 * range that merely holds replacements shrinks or grows with them. */
gboolean change_move_range(const Change *self, guint file, Range *range);

/* Makes an edit of the base into one of the changed case. FALSE if that is not possible, or there
 * is no point in it any more; it must not be used then. */
gboolean change_move_edit(const Change *self, Edit *edit);
