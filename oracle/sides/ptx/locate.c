#include "oracle/sides/ptx/locate.h"

static char *describe_out_of_bounds(Thread *thread, PtxAccess access) {
  guint64 address = access.address;
  if (address >> 32 == LAUNCH_HOST_ADDRESS >> 32)
    return g_strdup("through a pointer to host memory, or to memory that was freed");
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

/* Whether an address looks like a device's own, and so not like one of the emulator's objects with
 * an offset. Those are far from it, and the null pointer is far below. */
static gboolean is_foreign(Thread *thread, guint64 address) {
  const PtxRegion *region = ptx_find_region(thread, address);
  guint64 reach = region ? (1ULL << 35) + region->size : 0;
  return address >= 1ULL << 32 && address < 1ULL << 49 &&
         (!region || address - region->address + reach > 2 * reach);
}

void ptx_report_bad_access(const Instruction *instruction, Thread *thread, PtxAccess access) {
  const char *verb = access.writes ? "writes" : "reads";
  PtxSite site = ptx_site(thread, instruction);
  if (access.address >> 32 == GRID_WORKSPACE >> 32) {
    ptx_give_up(thread->run, "cannot run a barrier for the whole grid");
  } else if (thread->run->launch->is_partial && is_foreign(thread, access.address)) {
    ptx_give_up(thread->run, "reaches memory that was not recorded, such as that of the device's "
                             "or the host's malloc()");
  } else if (!thread->registers[instruction->base].unset &&
             ptx_is_first_finding(thread->run, VERDICT_OUT_OF_BOUNDS)) {
    /* An unset address is reported as such, and not as out of bounds, which would outrank that. */
    g_autofree char *what = describe_out_of_bounds(thread, access);
    ptx_report(thread->run, VERDICT_OUT_OF_BOUNDS, site, "%s %s", verb, what);
  }
}

gboolean ptx_report_alignment(const Instruction *instruction, Thread *thread, PtxAccess access,
                              const PtxRegion *region) {
  PtxRun *run = thread->run;
  gboolean misaligned = access.address % access.size != 0;
  if (misaligned ? !ptx_is_first_finding(run, VERDICT_UNDEFINED)
                 : ptx_has_doubt(run, DOUBT_ALIGNMENT))
    return misaligned;
  const char *verb = access.writes ? "writes" : "reads";
  PtxSite site = ptx_site(thread, instruction);
  g_autofree char *place = region ? ptx_region_describe(region, access.address - region->address)
                                  : g_strdup("a local variable");
  g_autofree char *cause = region && region->alignment && region->alignment < access.size
                               ? g_strdup_printf(": %s, which is declared with an alignment of %u",
                                                 place, region->alignment)
                               : g_strdup_printf(", in %s", place);
  if (misaligned)
    ptx_report(run, VERDICT_UNDEFINED, site,
               "%s %u bytes at an address that is not a multiple of %u%s", verb, access.size,
               access.size, cause);
  /* PTX does not say how each local variable is aligned. So where optimized code misaligns one,
   * unoptimized code may only have been lucky. */
  if (!misaligned || (!region && !run->options.guards))
    ptx_doubt(run, DOUBT_ALIGNMENT, site.place,
              "a thread %s %u bytes at once, which needs more alignment than it can rely on%s",
              verb, access.size, cause);
  return misaligned;
}
