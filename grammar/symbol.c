#include "grammar/symbol.h"

const char *only_text(const GPtrArray *texts) {
  return texts && texts->len == 1 && *(const char *)texts->pdata[0] ? texts->pdata[0] : NULL;
}

gboolean symbol_is_operator(const Symbol *self) {
  const char *rest =
      g_str_has_prefix(self->name, "operator") ? self->name + strlen("operator") : "";
  return *rest && !g_ascii_isalnum(*rest) && *rest != '_';
}

gboolean symbol_is_written(const Symbol *self) {
  for (guint i = 0; i < self->uses->len; i++)
    if (node_is_written(token_ref_node(token_ref_at(self->uses, i)))) return TRUE;
  return FALSE;
}

gboolean symbol_has_instance_in(const Symbol *self, const Node *item) {
  for (guint i = 0; self->instantiated && i < self->instantiated->len; i++)
    if (token_ref_is_in(token_ref_at(self->instantiated, i), item)) return TRUE;
  return FALSE;
}
