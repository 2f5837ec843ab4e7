#include "cli/doctor.h"

#include "driver/doctor.h"
#include "driver/exit_status.h"

#include <stdio.h>

enum { TEXT_COLUMN = 24, MOST_LINES = 16 };

static void print_row(const char *status, const char *name, const char *text) {
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  printf("%-9s%-*s%s\n", status, TEXT_COLUMN - 9, name, lines[0] ? lines[0] : "");
  for (guint i = 1; i < MIN(g_strv_length(lines), MOST_LINES); i++)
    if (*lines[i]) printf("%*s%s\n", TEXT_COLUMN, "", lines[i]);
  fflush(stdout);
}

static void print_check(const DoctorCheck *check) {
  static const char *const STATUSES[] = {
      [DOCTOR_OK] = "ok", [DOCTOR_MISSING] = "missing", [DOCTOR_UNTRIED] = "untried"};
  print_row(STATUSES[check->status], check->name, check->text);
  if (check->status != DOCTOR_MISSING) return;
  print_row("", "  rules out:", check->rules_out);
  print_row("", "  to get it:", check->remedy);
}

int doctor_command(GCancellable *cancellable) {
  gboolean can_run = doctor_run(print_check, cancellable);
  if (g_cancellable_is_cancelled(cancellable)) return EXIT_MACHINERY;
  printf("\nThe built-in oracle %s run here.\n", can_run ? "can" : "cannot");
  return can_run ? EXIT_SUCCESS : EXIT_MACHINERY;
}
