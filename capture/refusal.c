#include "capture/refusal.h"

#include "oracle/launch/shape_limits.h"
#include "oracle/sides/gpu/limits.h"

const RecordedLaunch *refusal_find(const Recording *recording, guint64 limit) {
  for (guint i = 0; i < recording->recorded_launches->len; i++) {
    const RecordedLaunch *recorded = recording->recorded_launches->pdata[i];
    if (recorded->refusal && recorded->number < limit) return recorded;
  }
  return NULL;
}

static char *check_extent(const char *name, const guint extent[3], const gint64 limits[3]) {
  static const char AXES[] = "xyz";
  for (guint i = 0; i < 3; i++)
    if (!extent[i] || extent[i] > limits[i])
      return g_strdup_printf("%s.%c is %u, and must be from 1 to %" G_GINT64_FORMAT, name, AXES[i],
                             extent[i], limits[i]);
  return NULL;
}

/* The device's limits come first, and then the kernel's own, which the driver gave. */
static char *describe_limit(const RecordedLaunch *recorded) {
  g_autoptr(Launch) launch = launch_new();
  launch->kernel = g_strdup(recorded->kernel);
  recorded_launch_copy_shape(recorded, launch);
  char *limit = check_extent("gridDim", recorded->grid, GRID_LIMITS);
  if (limit || (limit = check_extent("blockDim", recorded->block, BLOCK_LIMITS))) return limit;
  guint64 threads = launch_block_threads(launch);
  if (threads > BLOCK_THREAD_LIMIT)
    return g_strdup_printf("a block has %" G_GUINT64_FORMAT " threads, and can have %d", threads,
                           BLOCK_THREAD_LIMIT);
  g_autoptr(Module) module = recorded_launch_module(recorded, NULL);
  g_autofree char *arch = g_strdup_printf("%u", recorded->arch);
  if (module->ptx && recorded->arch && (limit = limits_check_declared(module, launch, arch)))
    return limit;
  if (recorded->most_threads && threads > recorded->most_threads)
    return g_strdup_printf("a block has %" G_GUINT64_FORMAT " threads, and this kernel's registers "
                           "or its __launch_bounds__ allow %u",
                           threads, recorded->most_threads);
  if (recorded->most_threads && recorded->shared_bytes > recorded->most_shared)
    return g_strdup_printf("it asks for %u bytes of dynamic shared memory, and this kernel's "
                           "cudaFuncAttributeMaxDynamicSharedMemorySize is %u",
                           recorded->shared_bytes, recorded->most_shared);
  return NULL;
}

char *refusal_describe(const RecordedLaunch *recorded) {
  g_autofree char *limit = describe_limit(recorded);
  return g_strdup_printf("never ran, since the driver refused it (%s)%s%s", recorded->refusal,
                         limit ? ": " : "", limit ? limit : "");
}
