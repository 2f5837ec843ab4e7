/* Shows a reduction's progress on stderr: one line that is redrawn on a terminal, and otherwise a
 * plain line now and then. */
#pragma once

#include "reducer/store/store.h"

typedef struct {
  gboolean live;
  gint64 started, shown;
  guint64 first_calls, shown_tokens;
} Display;

/* `stats` are those that the run starts from. */
Display display_start(const Stats *stats);
void display_update(Display *self, const Stats *stats, const char *pass);

/* "4.2 s", "12 min 5 s", "3 h 20 min". */
char *display_time(double seconds);
