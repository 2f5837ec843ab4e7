#include "oracle/sides/cpu/includes.h"

char *includes_leading(const Source *source) {
  GString *lines = g_string_new(NULL);
  for (const char *at = source->text, *end;;) {
    at += strspn(at, " \t\r\n");
    int length = strcspn(at, "\n");
    if (g_str_has_prefix(at, "/*") && (end = strstr(at + 2, "*/")))
      length = end + 2 - at;
    else if (g_str_has_prefix(at, "#include <") && (end = memchr(at, '>', length)))
      g_string_append_printf(lines, "%.*s\n", length = end + 1 - at, at);
    else if (!g_str_has_prefix(at, "//") && !g_str_has_prefix(at, "#line "))
      return g_string_free(lines, FALSE);
    at += length;
  }
}

const char *includes_device_library(const GPtrArray *sources) {
  static const char *const LIBRARIES[][2] = {{"include <cub/", "CUB"},
                                             {"include <thrust/", "Thrust"},
                                             {"include <mma.h>", "the tensor cores"}};
  for (guint file = 0; file < sources->len; file++)
    for (guint i = 0; i < G_N_ELEMENTS(LIBRARIES); i++)
      if (strstr(((const Source *)sources->pdata[file])->text, LIBRARIES[i][0]))
        return LIBRARIES[i][1];
  return NULL;
}
