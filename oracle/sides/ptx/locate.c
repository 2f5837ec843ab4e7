#include "oracle/sides/ptx/locate.h"

static char *describe_out_of_bounds(Thread *thread, PtxAccess access) {
  guint64 address = access.address;
  const PtxRegion *region = ptx_find_region(thread, address);
  if (region) {
    gint64 offset = (gint64)(address - region->address);
    g_autofree char *place = ptx_region_describe(region, offset);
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

void ptx_report_bad_access(const Instruction *instruction, Thread *thread, PtxAccess access,
                           gboolean inside) {
  const char *verb = access.writes ? "writes" : "reads";
  PtxSite site = ptx_site(thread, instruction);
  if (access.address >> 32 == GRID_WORKSPACE >> 32) {
    ptx_give_up(thread->run, "cannot run a barrier for the whole grid");
  } else if (inside) {
    ptx_report(thread->run, VERDICT_UNDEFINED, site,
               "%s %u bytes at an address that is not a multiple of %u", verb, access.size,
               access.size);
  } else if (!thread->registers[instruction->base].unset &&
             ptx_is_first_finding(thread->run, VERDICT_OUT_OF_BOUNDS)) {
    /* An unset address is reported as such, and not as out of bounds, which would outrank that. */
    g_autofree char *what = describe_out_of_bounds(thread, access);
    ptx_report(thread->run, VERDICT_OUT_OF_BOUNDS, site, "%s %s", verb, what);
  }
}
