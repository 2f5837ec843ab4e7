#include "driver/program_checks.h"

#include "grammar/unit.h"

static gboolean is_in_folder(const char *path, const char *folder) {
  return g_str_has_prefix(path, folder) && strchr("/", path[strlen(folder)]);
}

/* Code in a system header is neither expanded nor rewritten. */
static GStrv flags_hiding_libraries(const Task *task) {
  g_auto(GStrv) given = toolchain_flags(task->toolchain, task->toolchain->host);
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  for (char **flag = given; *flag; flag++)
    if (g_str_has_prefix(*flag, "-I") && !is_in_folder(*flag + 2, task->input->folder))
      g_strv_builder_add_many(flags, "-isystem", *flag + 2, NULL);
    else
      g_strv_builder_add(flags, *flag);
  return g_strv_builder_end(flags);
}

/* The source at `path`, followed by those that it may include. */
static GPtrArray *sources_of(const Task *task, const char *path) {
  const GPtrArray *all = task->input->test_case->sources;
  GPtrArray *sources = source_array_new();
  for (guint i = 0; i < all->len; i++) {
    Source *source = all->pdata[i];
    g_autofree char *own = g_build_filename(task->input->folder, source->name, NULL);
    if (g_str_equal(own, path))
      g_ptr_array_insert(sources, 0, source_ref(source));
    else if (i && !unit_is_separate(all, i))
      g_ptr_array_add(sources, source_ref(source));
  }
  return sources;
}

static void say_unchecked(const Task *task, const char *path, const char *why) {
  g_autofree char *name = g_path_get_basename(path);
  task_say(task, "The guards of C++ skip %s: %.*s\n", name, (int)strcspn(why, "\n"), why);
}

/* Writes a file's sources with checks under `folder`, and adds the main one's path to `paths`. */
static gboolean write_checked(const Task *task, const Rebuilt *file, const char *folder,
                              GStrvBuilder *paths, GError **error) {
  g_autoptr(GPtrArray) sources = sources_of(task, file->path);
  g_autoptr(UnitHandle) unit = unit_handle_new(task->toolchain->parser, sources,
                                               (UnitOptions){.cancellable = task->cancellable});
  g_auto(GStrv) flags = flags_hiding_libraries(task);
  g_autofree char *unsupported = NULL;
  g_autoptr(GPtrArray) checked =
      cpu_side_add_device_checks(task->toolchain->cpu, unit, (const char **)flags,
                                 DEVICE_CHECKS_ALL, &unsupported, task->cancellable, error);
  if (unsupported) return say_unchecked(task, file->path, unsupported), TRUE;
  if (!checked) return FALSE;
  g_autofree char *path = g_build_filename(folder, ((Source *)checked->pdata[0])->name, NULL);
  g_strv_builder_add(paths, path);
  return source_array_write(checked, folder, error);
}

Rebuild *program_checks_build(const Task *task, const GPtrArray *files,
                              const RebuildSettings *settings, GError **error) {
  g_autoptr(Folder) root = scratch_folder(settings->scratch, error);
  if (!root) return NULL;
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  for (guint i = 0; i < files->len; i++) {
    const Rebuilt *file = files->pdata[i];
    g_autofree char *folder = g_strdup_printf("%s/%u", root, i);
    if (file->ptx && strstr(file->ptx, ".entry") &&
        !write_checked(task, file, folder, builder, error))
      return NULL;
  }
  g_auto(GStrv) paths = g_strv_builder_end(builder);
  g_autoptr(Rebuild) rebuild = rebuild_start((const char **)paths, settings);
  const GPtrArray *built = rebuild_wait(rebuild);
  if (g_cancellable_set_error_if_cancelled(task->cancellable, error)) return NULL;
  for (guint i = 0; i < built->len; i++) {
    const Rebuilt *file = built->pdata[i];
    const char *cause = file->error ? strstr(file->error->message, "error") : NULL;
    if (file->error) say_unchecked(task, file->path, cause ? cause : file->error->message);
  }
  return g_steal_pointer(&rebuild);
}
