#include "cli/display.h"

#include "base/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum { LIVE_MICROSECONDS = 100000, PLAIN_MICROSECONDS = 1000000, SILENT_MICROSECONDS = 60000000 };

Display display_start(const Stats *stats) {
  gint64 now = g_get_monotonic_time();
  return (Display){terminal_is_live(), now, now, stats->counts.calls, stats->tokens_after};
}

char *display_time(double seconds) {
  guint whole = (guint)seconds;
  if (whole < 120) return g_strdup_printf("%.1f s", seconds);
  if (whole < 7200) return g_strdup_printf("%u min %u s", whole / 60, whole % 60);
  return g_strdup_printf("%u h %u min", whole / 3600, whole / 60 % 60);
}

void display_update(Display *self, const Stats *stats, const char *pass) {
  gint64 now = g_get_monotonic_time();
  gint64 pause =
      stats->tokens_after != self->shown_tokens ? PLAIN_MICROSECONDS : SILENT_MICROSECONDS;
  if (now - self->shown < (self->live ? LIVE_MICROSECONDS : pause)) return;
  self->shown = now;
  self->shown_tokens = stats->tokens_after;

  g_autofree char *time = display_time(stats->seconds);
  double rate =
      (double)(stats->counts.calls - self->first_calls) * G_USEC_PER_SEC / (now - self->started);
  g_autofree char *line = g_strdup_printf(
      "%s | %" G_GUINT64_FORMAT " tokens (%.1f%%) | %" G_GUINT64_FORMAT " tests, %.1f/s | %s", time,
      stats->tokens_after, 100.0 * stats->tokens_after / MAX(stats->tokens_before, 1),
      stats->counts.calls, rate, pass);
  struct winsize size = {0};
  if (self->live && (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || !size.ws_col))
    size.ws_col = 80;
  if (self->live)
    g_printerr("\r%.*s\033[K", size.ws_col - 1, line);
  else
    g_printerr("%s\n", line);
}
