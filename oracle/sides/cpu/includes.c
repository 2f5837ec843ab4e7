#include "oracle/sides/cpu/includes.h"

#include "grammar/includes.h"

char *includes_leading(Source *source) {
  g_autoptr(Tokens) tokens = tokens_new_leading_directives(source);
  GString *lines = g_string_new(NULL);
  for (guint i = 0; i < tokens->code->len; i++) {
    Include include;
    if (include_at(tokens, i, &include) && include.form == INCLUDE_ANGLED) {
      g_autofree char *name = include_name(tokens, &include);
      g_string_append_printf(lines, "#include <%s>\n", name);
      i = include.end - 1;
    } else if (tokens_at(tokens, i)->starts_line && !directive_is(tokens, i, "line")) {
      break;
    }
  }
  return g_string_free(lines, FALSE);
}

static gboolean includes_header(Source *source, const char *prefix) {
  if (!strstr(source->text, prefix)) return FALSE; /* far cheaper than making tokens */
  g_autoptr(Tokens) tokens = tokens_new(source);
  for (Include include = {0}; include_next(tokens, &include);)
    if (include.form == INCLUDE_ANGLED &&
        g_str_has_prefix(source->text + include.name.start, prefix))
      return TRUE;
  return FALSE;
}

const char *includes_device_library(const GPtrArray *sources) {
  static const char *const LIBRARIES[][2] = {
      {"cub/", "CUB"}, {"thrust/", "Thrust"}, {"mma.h>", "the tensor cores"}};
  for (guint file = 0; file < sources->len; file++)
    for (guint i = 0; i < G_N_ELEMENTS(LIBRARIES); i++)
      if (includes_header(sources->pdata[file], LIBRARIES[i][0])) return LIBRARIES[i][1];
  return NULL;
}
