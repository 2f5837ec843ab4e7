/* Privacy: scrubs what identifies the user and the machine from text that is to be sent. That is
 * folders, the names of the user and the host, and the values of environment variables.
 * Thread-safe; the caller owns the results. */
#pragma once

#include <glib.h>

typedef struct Privacy Privacy;

/* `folders` are absolute paths that may appear in the texts. The home folder is added to them. */
Privacy *privacy_new(const char *const *folders);
void privacy_free(Privacy *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Privacy, privacy_free)

/* Scrubs all of that from a log, a string or a flag. Of any absolute path only the last part is
 * left. */
char *privacy_scrub(const Privacy *self, const char *text);

/* Scrubs code, where a slash may be a division and any word may be an identifier. So it only
 * shortens the paths that begin with a known folder, or stand in quotes. */
char *privacy_scrub_code(const Privacy *self, const char *text);

/* The same for PTX, where paths are also spelled as lists of bytes. Those keep their length. */
char *privacy_scrub_ptx(const Privacy *self, const char *text);
