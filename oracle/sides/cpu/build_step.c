#include "oracle/sides/cpu/build_step.h"

#include "oracle/sides/run_compiler.h"

enum { COMPILE_SECONDS = 120, TRIES = 3 };

GStrvBuilder *build_command_new(const char *program, const char *const *flags) {
  GStrvBuilder *builder = g_strv_builder_new();
  g_strv_builder_add(builder, program);
  g_strv_builder_addv(builder, (const char **)flags);
  return builder;
}

static char *first_error(const Exit *exit) {
  if (exit->timed_out) return g_strdup("the host compiler takes too long");
  const char *output = exit->output, *line = strstr(output, "error: ");
  while (line && line > output && line[-1] != '\n') line--;
  if (!line) line = output;
  return g_strdup_printf("the host compiler fails: %.*s", (int)strcspn(line, "\n"), line);
}

static gboolean run(BuildStep *self, GStrvBuilder *builder, guint tries, GError **error) {
  g_auto(GStrv) argv = g_strv_builder_end(builder);
  Command command = {.argv = (const char **)argv,
                     .folder = self->folder,
                     .environment = (const char *[]){"LC_ALL=C", NULL},
                     .timeout = COMPILE_SECONDS,
                     .temporary = self->folder};
  g_autoptr(Exit) exit = NULL;
  g_autoptr(GError) failure = NULL;
  do {
    g_clear_error(&failure);
    exit = run_compiler(&command, self->cancellable, &failure);
  } while (!exit && --tries && !g_cancellable_is_cancelled(self->cancellable));
  if (!exit) return g_propagate_error(error, g_steal_pointer(&failure)), FALSE;
  if (exit->status != 0) self->unsupported = first_error(exit);
  return exit->status == 0;
}

gboolean build_step_run(BuildStep *self, GStrvBuilder *command, GError **error) {
  return run(self, command, 1, error);
}

gboolean build_step_run_retrying(BuildStep *self, GStrvBuilder *command, GError **error) {
  return run(self, command, TRIES, error);
}
