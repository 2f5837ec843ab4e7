/* Shell quoting: command lines as a user would type them. */
#pragma once

#include <glib.h>

/* Appends a word, after a space unless it is the first, and in quotes if it needs them. */
void shell_append(GString *line, const char *word);

/* A new string with all of a NULL-terminated list of words, quoted in the same way. */
char *shell_join(const char *const *words);
