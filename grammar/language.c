#include "grammar/language.h"

Language language_of(const GPtrArray *sources) {
  const char *name = ((const Source *)sources->pdata[0])->name;
  if (g_regex_match_simple("\\.cuh?$", name, G_REGEX_CASELESS | G_REGEX_RAW, 0))
    return LANGUAGE_CUDA;
  if (!g_regex_match_simple("\\.([ch](pp|xx|\\+\\+)?|cc|hh|ii?)$", name,
                            G_REGEX_CASELESS | G_REGEX_RAW, 0))
    return LANGUAGE_TEXT;
  for (guint i = 0; i < sources->len; i++) {
    const char *text = ((const Source *)sources->pdata[i])->text;
    if (strstr(text, "__global__") || strstr(text, "__device__")) return LANGUAGE_CUDA;
  }
  return LANGUAGE_C;
}
