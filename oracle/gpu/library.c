#include "oracle/gpu/library.h"

#include "grammar/error.h"

#include <gmodule.h>

gboolean library_load(const char *path, const Import *imports, guint count, GError **error) {
  GModule *library = g_module_open_full(path, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL, error);
  for (guint i = 0; library && i < count; i++)
    if (!g_module_symbol(library, imports[i].name, imports[i].slot))
      return FAIL(error, ERROR_INPUT, "%s is too old: it lacks %s", path, imports[i].name);
  return library != NULL;
}
