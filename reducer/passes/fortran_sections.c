#include "reducer/passes/fortran_sections.h"

gboolean begins_with(const Node *item, const char *keywords) {
  return item->kind == NODE_OTHER && tokens_is_any(item->tree->tokens, item->first, keywords);
}

Section section_of(const Node *item) {
  if (begins_with(item, "use")) return SECTION_USES;
  if (begins_with(item, "implicit import private public protected intent value optional"))
    return SECTION_RULES;
  return item->kind == NODE_DECLARATION || item->kind == NODE_RECORD ||
                 begins_with(item,
                             "interface abstract enum save external intrinsic data equivalence "
                             "namelist allocatable pointer target volatile attributes include")
             ? SECTION_DECLARATIONS
             : SECTION_ACTIONS;
}

const Node *first_in_section(const Node *body, Section section) {
  const Node *item = node_nth(body, 0);
  while (item && section_of(item) < section) item = item->next;
  return item;
}
