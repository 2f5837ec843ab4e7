/* The terminal: messages on stderr that do not run into the progress line. */
#pragma once

#include <glib.h>

/* Whether stderr is a terminal on which a line can be redrawn. */
gboolean terminal_is_live(void);

/* Takes the progress line off the screen. */
void terminal_clear_line(void);

/* Prints a line in the place of the progress line. Thread-safe. */
void terminal_say(const char *text);
