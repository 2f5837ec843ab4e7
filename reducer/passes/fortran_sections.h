/* The sections of a Fortran program, procedure or module: the order that its statements must come
 * in. */
#pragma once

#include "grammar/tree.h"

typedef enum {
  SECTION_USES,
  SECTION_RULES, /* `implicit`, `private` and their like, which cannot move to another unit */
  SECTION_DECLARATIONS,
  SECTION_ACTIONS,
} Section;

/* Whether an item is a statement with no NodeKind of its own that begins with one of these
 * keywords. */
gboolean begins_with(const Node *item, const char *keywords);

/* The section that an item belongs in. */
Section section_of(const Node *item);

/* The first item of a body that is in a section, or in a later one; or NULL. */
const Node *first_in_section(const Node *body, Section section);
