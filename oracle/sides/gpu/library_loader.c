#include "oracle/sides/gpu/library_loader.h"

#include "base/error.h"

#include <gmodule.h>

gboolean library_load(const char *path, const Import *imports, guint count, GError **error) {
  GModule *library = g_module_open_full(path, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL, error);
  for (guint i = 0; library && i < count; i++)
    if (!g_module_symbol(library, imports[i].name, imports[i].slot))
      return FAIL(error, ERROR_INPUT, "%s is too old: it lacks %s", path, imports[i].name);
  return library != NULL;
}

/* NVRTC opens its builtins by name alone, which finds them only if they are loaded already. */
gboolean library_load_nvrtc(const char *path, const Import *imports, guint count, int *release,
                            GError **error) {
  int (*version)(int *major, int *minor) = NULL;
  if (!library_load(path, &(Import){"nvrtcVersion", &version}, 1, error) || !version) return FALSE;
  int major = 0, minor = 0;
  version(&major, &minor);
  if (release) *release = major * 100 + minor;
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *builtins =
      g_strdup_printf("%s/libnvrtc-builtins.so.%d.%d", folder, major, minor);
  library_load(builtins, NULL, 0, NULL);
  return library_load(path, imports, count, error);
}
