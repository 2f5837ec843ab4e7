#include "oracle/sides/ptx/region.h"

guint8 *ptx_region_new_bytes(gsize size) {
  guint8 *bytes = g_malloc(size + REGION_SLACK);
  memset(bytes + size, 0, REGION_SLACK);
  return bytes;
}

void ptx_region_wipe_shared(const PtxRun *run, PtxRegion *region) {
  memset(region->bytes, LAUNCH_UNSET_BYTE, region->size);
  memset(region->unset, run->unset_byte, region->size);
}

gboolean ptx_region_instantiate(PtxRun *run, PtxRegion *region) {
  if (!(region->bytes = g_try_malloc0(region->size + REGION_SLACK))) {
    ptx_give_up(run, "has no memory for %s", region->name);
    return FALSE;
  }
  if (region->space == SPACE_SHARED) {
    region->unset = ptx_region_new_bytes(region->size);
    ptx_region_wipe_shared(run, region);
  } else if (region - run->regions < run->program->variables->len) {
    const GByteArray *initial =
        g_array_index(run->program->variables, PtxVariable, region - run->regions).initial;
    if (initial && initial->len) memcpy(region->bytes, initial->data, initial->len);
  }
  return TRUE;
}

/* The last identifier in a mangled name: `tile` in `_ZZ7reversePKiPiE4tile`. */
static char *plain_name(const char *name) {
  for (const char *at = strchr(name, '\0'); g_str_has_prefix(name, "_Z") && at-- > name;) {
    char *start;
    gsize length = g_ascii_isdigit(*at) ? strtoul(at, &start, 10) : 0;
    if (length == 0 || length > strlen(start)) continue;
    const char *rest = start + length;
    if (!*rest || strcmp(rest, "E") == 0 || (rest[0] == '_' && g_ascii_isdigit(rest[1])))
      return g_strndup(start, length);
  }
  return g_strdup(name);
}

char *ptx_region_describe(const PtxRegion *region, gint64 offset) {
  if (region->allocation) {
    gint64 size = ptx_element_size(region);
    return g_strdup_printf("%s[%" G_GINT64_FORMAT "]", region->name,
                           (offset < 0 ? offset - size + 1 : offset) / size);
  }
  g_autofree char *name = plain_name(region->name ? region->name : "no object");
  return g_strdup_printf("byte %" G_GINT64_FORMAT " of %s", offset, name);
}
