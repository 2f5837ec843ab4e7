#include "oracle/sides/ptx/locate.h"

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

char *ptx_describe(const Region *region, gint64 offset) {
  if (region->allocation) {
    gint64 size = ptx_element_size(region);
    return g_strdup_printf("%s[%" G_GINT64_FORMAT "]", region->name,
                           (offset < 0 ? offset - size + 1 : offset) / size);
  }
  g_autofree char *name = plain_name(region->name ? region->name : "no object");
  return g_strdup_printf("byte %" G_GINT64_FORMAT " of %s", offset, name);
}

static char *describe_stray(Thread *thread, Access access) {
  guint64 address = access.address;
  const Region *region = ptx_find_region(thread, address);
  if (region) {
    gint64 offset = (gint64)(address - region->address);
    g_autofree char *place = ptx_describe(region, offset);
    if (ptx_fits(offset, access.size, region->size))
      return g_strdup_printf("%s, in a kind of memory that does not allow it", place);
    return g_strdup_printf("%s, %s", place, offset < 0 ? "before its start" : "past its end");
  }
  if (address >> 62 != WINDOW_LOCAL)
    return g_strdup(address < 1 << 20 ? "through a null pointer" : "an address in no object");
  const LocalObject *object = ptx_find_local(thread, address);
  if (!object || object->address >> 48 != address >> 48)
    return g_strdup("local memory of a function that has returned, or of another thread");
  return g_strdup_printf("byte %" G_GINT64_FORMAT " of a local variable of %u bytes",
                         (gint64)(address - object->address), object->extent.size);
}

void ptx_refuse(const Instruction *instruction, Thread *thread, Access access, gboolean inside) {
  const char *verb = access.writes ? "writes" : "reads";
  Site site = ptx_site(thread, instruction);
  if (access.address >> 32 == GRID_WORKSPACE >> 32) {
    ptx_give_up(thread->run, "cannot run a barrier for the whole grid");
  } else if (inside) {
    ptx_report(thread->run, VERDICT_UNDEFINED, site,
               "%s %u bytes at an address that is not a multiple of %u", verb, access.size,
               access.size);
  } else if (!thread->registers[instruction->base].unset &&
             ptx_is_news(thread->run, VERDICT_OUT_OF_BOUNDS)) {
    /* An unset address is a fault of its own, which this one would outrank. */
    g_autofree char *what = describe_stray(thread, access);
    ptx_report(thread->run, VERDICT_OUT_OF_BOUNDS, site, "%s %s", verb, what);
  }
}
