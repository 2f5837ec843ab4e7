#include "cli/diff.h"

#include <gio/gio.h>
#include <stdio.h>
#include <sys/mman.h>

/* Gives the child a text as the file /dev/fd/`descriptor`. */
static void pass_text(GSubprocessLauncher *launcher, const Source *text, int descriptor) {
  int file = memfd_create("text", MFD_CLOEXEC);
  if (file < 0) return;
  dprintf(file, "%s", text->text);
  g_subprocess_launcher_take_fd(launcher, file, descriptor);
}

void diff_print(const Case *before, const Case *after) {
  for (guint i = 0; i < case_text_count(after); i++) {
    const Source *old = case_text(before, i), *new = case_text(after, i);
    if (g_str_equal(old->text, new->text)) continue;
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_NONE);
    pass_text(launcher, old, 3);
    pass_text(launcher, new, 4);
    g_autoptr(GError) error = NULL;
    g_autoptr(GSubprocess) diff =
        g_subprocess_launcher_spawn(launcher, &error, "diff", "-au", "--label", old->name,
                                    "--label", new->name, "/dev/fd/3", "/dev/fd/4", NULL);
    if (!diff || !g_subprocess_wait(diff, NULL, &error))
      g_printerr("--print-diff: %s\n", error->message);
  }
}
