#include "grammar/main_function.h"

gboolean has_main_function(const Tokens *tokens) {
  int depth = 0;
  for (guint i = 0; i < tokens->code->len; i++) {
    gboolean in_directive = tokens_at(tokens, i)->in_directive;
    if (!in_directive) depth += tokens_is(tokens, i, "{") - tokens_is(tokens, i, "}");
    if (!tokens_is(tokens, i, "main") || !tokens_is(tokens, i + 1, "(")) continue;
    /* The branches of an #if can leave the braces unbalanced, so `int` counts at any depth. */
    if (tokens_is(tokens, i - 1, "int")) return TRUE;
    if (tokens->language->clang && depth <= 0 && !in_directive &&
        !tokens_is_any(tokens, i - 1, ":: . ->"))
      return TRUE;
  }
  return FALSE;
}

gboolean sources_have_main(const GPtrArray *sources) {
  g_autoptr(GPtrArray) files = tokens_array_new(sources);
  for (guint i = 0; i < files->len; i++)
    if (has_main_function(files->pdata[i])) return TRUE;
  return FALSE;
}
