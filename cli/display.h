/* Display: a reduction's progress on stderr. It is one line that is redrawn on a terminal, and
 * otherwise a plain line now and then. */
#pragma once

#include "reducer/store/store.h"

typedef struct {
  gboolean live;         /* stderr is a terminal */
  gint64 started, shown; /* the monotonic times of the start and of the last line */
  guint64 first_calls, shown_tokens;
} Display;

/* Starts a display. `stats` are those that the run starts from. */
Display display_start(const Stats *stats);

/* Shows the stats and the latest pass, unless the last line is too recent. */
void display_update(Display *self, const Stats *stats, const char *pass);

/* Formats a duration: "4.2 s", "12 min 5 s", "3 h 20 min". */
char *display_time(double seconds);
