/* Keeps what identifies the user and the machine out of text that is to be sent away: folders, the
 * names of the user and the host, and the values of environment variables. Thread-safe. */
#pragma once

#include <glib.h>

typedef struct Privacy Privacy;

/* `folders` are absolute paths that are known to be in play; the home folder is added to them. */
Privacy *privacy_new(const char *const *folders);
void privacy_free(Privacy *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Privacy, privacy_free)

/* For logs, strings and flags: hides it all. Of any absolute path only the last part is left. */
char *privacy_scrub(const Privacy *self, const char *text);

/* For code, where a slash may divide and any word may be a name: shortens only the paths that begin
 * with a known folder, or stand in quotes. */
char *privacy_scrub_code(const Privacy *self, const char *text);

/* The same for PTX, where paths are also spelled as lists of bytes. Those keep their length. */
char *privacy_scrub_ptx(const Privacy *self, const char *text);
