/* Scratch: a private temporary folder that is removed when the run ends, even if it is killed. It
 * starts out holding the files embedded in the program, each under its path in the source tree
 * (oracle/sides/cpu/embedded/shim.h). Thread-safe. */
#pragma once

#include <glib.h>

typedef struct Scratch Scratch;

/* Where scratch folders are made: in TMPDIR. If that is mounted with noexec, in the first of
 * /var/tmp, /tmp and the user's cache folder from which programs can run, if there is one. */
const char *scratch_parent(void);

/* Makes the folder under scratch_parent(). Also removes those that killed runs have left there. */
Scratch *scratch_new(GError **error);

/* Removes the folder and all in it. */
void scratch_free(Scratch *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_free)

/* The absolute path of `name` in the folder. */
char *scratch_path(const Scratch *self, const char *name);

/* Makes a symbolic link to the absolute path `target`, for tools that cannot take odd characters.
 * Returns its path, which has only letters, digits and slashes and holds only on this machine; or
 * NULL. */
char *scratch_link(const Scratch *self, const char *target);

/* The path of a folder that is removed, with all in it, by folder_remove() or g_autoptr(Folder). */
typedef char Folder;

/* A new empty folder inside the scratch folder. */
Folder *scratch_folder(const Scratch *self, GError **error);
void folder_remove(Folder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Folder, folder_remove)
