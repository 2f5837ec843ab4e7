#include "cli/status.h"

#include "base/json.h"
#include "cli/display.h"
#include "reducer/store/store.h"

#include <glib/gstdio.h>
#include <stdio.h>

static double number(const json_t *stats, const char *key) {
  return json_number_value(json_object_get(stats, key));
}

gboolean status_print(const char *folder, GError **error) {
  gboolean busy = FALSE;
  if (!store_is_busy(folder, &busy, error)) return FALSE;
  g_autofree char *path = g_build_filename(folder, RESULT_FILES_STATS, NULL);
  g_autoptr(json_t) stats = json_load_file(path, 0, NULL);
  gboolean finished = json_is_true(json_object_get(stats, "finished"));
  printf("%s: %s\n", folder,
         busy       ? "running"
         : finished ? "finished"
                    : "stopped; the same command carries on");
  const char *verdict = json_string_value(json_object_get(stats, "verdict"));
  GStatBuf file;
  if (!verdict || g_stat(path, &file) != 0) return TRUE;

  g_autofree char *spent = display_time(number(stats, "seconds"));
  g_autofree char *age = display_time(MAX(difftime(time(NULL), file.st_mtime), 0));
  printf("  verdict  %s\n  tokens   %.0f, from %.0f\n  tests    %.0f in %s\n  saved    %s ago\n",
         verdict, number(stats, "tokens_after"), number(stats, "tokens_before"),
         number(stats, "oracle_calls"), spent, age);
  double rate = number(stats, "failure_rate");
  if (rate > 0 && rate < 1) printf("  flaky    the input fails in %.0f%% of runs\n", 100 * rate);
  return TRUE;
}
