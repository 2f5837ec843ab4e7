/* The order that Fortran wants the statements of a program, procedure or module in. */
#pragma once

#include "grammar/tree.h"

typedef enum {
  SECTION_USES,
  SECTION_RULES, /* `implicit`, `private` and their like, which cannot move to another unit */
  SECTION_DECLARATIONS,
  SECTION_ACTIONS,
} Section;

/* Whether an item is one of the statements that have no kind, and has one of these keywords. */
gboolean begins_with(const Node *item, const char *keywords);

Section section_of(const Node *item);

/* The first item of a body that is in a section, or in a later one; or NULL. */
const Node *first_in_section(const Node *body, Section section);
