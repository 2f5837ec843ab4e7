/* Loads NVIDIA's libraries at run time, so that one binary serves every toolkit, and starts where
 * there is no driver. */
#pragma once

#include <glib.h>

/* A function's name, and the pointer that is to hold it. */
typedef struct {
  const char *name;
  gpointer slot;
} Import;

/* Fills in all `count` imports. The library stays loaded for good. */
gboolean library_load(const char *path, const Import *imports, guint count, GError **error);

/* The same for NVRTC. `release`, unless NULL, receives its version, as 1209 for 12.9. */
gboolean library_load_nvrtc(const char *path, const Import *imports, guint count, int *release,
                            GError **error);
