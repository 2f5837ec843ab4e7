#include "oracle/script/command_pair.h"

#include "oracle/crash_signature.h"

enum { NOT_RUNNABLE = 126, NOT_FOUND = 127 };

#define DIFFERS "--bad prints something else"

void command_pair_clear(CommandPair *self) {
  g_clear_pointer(&self->symptom, g_free);
  g_clear_pointer(&self->signature, g_free);
}

static G_GNUC_PRINTF(2, 3) Judgement *conclude(Verdict verdict, const char *format, ...) {
  Judgement *judgement = judgement_new(verdict);
  va_list arguments;
  va_start(arguments, format);
  judgement->message = g_strchomp(g_strdup_vprintf(format, arguments));
  va_end(arguments);
  return judgement;
}

static Judgement *conclude_failed(Verdict verdict, const char *option, const char *command,
                                  const CommandResult *run) {
  g_autofree char *ending = command_result_describe(run);
  Judgement *judgement = conclude(verdict, "%s %s: %s\n%s", option, ending, command, run->output);
  judgement->bad_output = g_strdup(run->output);
  return judgement;
}

static Judgement *conclude_different(const CommandPair *self, const CommandResult *good,
                                     const CommandResult *bad, const OutputDifference *difference) {
  guint line;
  g_autofree char *wrong = output_quote(bad->printed, difference->at[1], &line);
  g_autofree char *right = output_quote(good->printed, difference->at[0], &line);
  Judgement *judgement =
      conclude(VERDICT_INTERESTING,
               "line %u of the output differs\n--good  %s\n--bad   %s\nThe commands:\n--good  "
               "%s\n--bad   %s",
               line, right, wrong, self->good, self->bad);
  judgement->good_output = g_steal_pointer(&right);
  judgement->bad_output = g_steal_pointer(&wrong);
  return judgement;
}

/* Runs the good command again. Returns `differ`, which it takes, if that prints the same as before,
 * and else `invalid`. */
static Judgement *check_repeatable(const CommandPair *self, TestFolder *test_folder,
                                   const CommandResult *good, Judgement *differ, GError **error) {
  g_autoptr(Judgement) judgement = differ;
  g_autoptr(CommandResult) again = test_folder_run_shell(test_folder, self->good, TRUE, error);
  if (!again) return NULL;
  if (!command_result_succeeded(again))
    return conclude_failed(VERDICT_INVALID, "the second time, --good", self->good, again);
  OutputDifference difference = output_compare(good->printed, again->printed, self->tolerance, 0);
  if (!difference.kind) return g_steal_pointer(&judgement);
  guint line;
  g_autofree char *second = output_quote(again->printed, difference.at[1], &line);
  g_autofree char *first = output_quote(good->printed, difference.at[0], &line);
  return conclude(
      VERDICT_INVALID,
      "--good does not print the same twice, at line %u\nfirst   %s\nthen    %s\nIf "
      "that is a time or an address, filter it out in both commands, as with | grep -v. "
      "Otherwise the program has a race or reads an unset value.",
      line, first, second);
}

static Judgement *conclude_same(const CommandResult *good, const OutputDifference *difference) {
  Judgement *judgement = conclude(VERDICT_AGREE, "--good and --bad print the same");
  if (difference->tolerated)
    judgement_remark(judgement,
                     "Their numbers differ by up to %.1g of their size; a lower --tolerance would "
                     "count that.",
                     difference->tolerated);
  if (!g_bytes_get_size(good->printed))
    judgement_remark(judgement, "Neither prints anything on its standard output, which is what "
                                "is compared; add 2>&1, or cat the file that they write.");
  return judgement;
}

/* Judges the input, and records its failure in `self`, which must not have one yet. */
static Judgement *observe(CommandPair *self, TestFolder *test_folder, GError **error) {
  g_autoptr(CommandResult) good = test_folder_run_shell(test_folder, self->good, TRUE, error);
  if (!good) return NULL;
  if (!command_result_succeeded(good))
    return conclude_failed(VERDICT_INVALID, "--good", self->good, good);
  g_autoptr(CommandResult) bad = test_folder_run_shell(test_folder, self->bad, TRUE, error);
  if (!bad) return NULL;
  if (bad->status == NOT_RUNNABLE || bad->status == NOT_FOUND || (bad->stopped && !bad->hung))
    return conclude_failed(VERDICT_INVALID, "--bad", self->bad, bad);
  if (!command_result_succeeded(bad)) {
    self->hung = bad->hung;
    self->status = bad->status;
    self->signature = bad->hung ? NULL : crash_signature_of_output(bad->output);
    g_autofree char *ending = bad->hung ? g_strdup("does not end") : command_result_describe(bad);
    self->symptom =
        g_strconcat("--bad ", ending, self->signature ? ": " : NULL, self->signature, NULL);
    return conclude_failed(VERDICT_INTERESTING, "--bad", self->bad, bad);
  }
  OutputDifference difference = output_compare(good->printed, bad->printed, self->tolerance, 0);
  if (!difference.kind) return conclude_same(good, &difference);
  /* A wrong value must not turn into the noise of a cancellation, such as 1e-17 for 0. */
  self->floor = difference.size ? MIN(difference.size, 1) : 1;
  self->kind = difference.kind;
  self->symptom = g_strdup(DIFFERS);
  return check_repeatable(self, test_folder, good, conclude_different(self, good, bad, &difference),
                          error);
}

Judgement *command_pair_examine(CommandPair *self, TestFolder *test_folder, GError **error) {
  CommandPair seen = {self->good, self->bad, .tolerance = self->tolerance};
  Judgement *judgement = observe(&seen, test_folder, error);
  if (judgement && judgement->verdict == VERDICT_INTERESTING) {
    judgement->symptom = g_strdup(seen.symptom);
    if (!self->symptom) return *self = seen, judgement;
    if (g_strcmp0(self->symptom, seen.symptom) != 0) {
      judgement->verdict = VERDICT_AGREE;
      judgement_remark(judgement, "That is another failure than at the start, which was: %s.",
                       self->symptom);
    }
  }
  command_pair_clear(&seen);
  return judgement;
}

static Judgement *judge_crash(const CommandPair *self, TestFolder *test_folder, int *status,
                              GError **error) {
  g_autoptr(CommandResult) bad = test_folder_run_shell(test_folder, self->bad, TRUE, error);
  if (!bad) return NULL;
  *status = bad->status;
  g_autofree char *signature = crash_signature_of_output(bad->output);
  if (self->hung ? !bad->hung
                 : bad->stopped || bad->status != self->status ||
                       g_strcmp0(signature, self->signature) != 0)
    return judgement_new(VERDICT_AGREE);
  g_autoptr(CommandResult) good = test_folder_run_shell(test_folder, self->good, TRUE, error);
  if (!good) return NULL;
  return command_result_succeeded(good)
             ? conclude_failed(VERDICT_INTERESTING, "--bad", self->bad, bad)
             : judgement_new(VERDICT_INVALID);
}

Judgement *command_pair_judge(const CommandPair *self, TestFolder *test_folder, int *status,
                              GError **error) {
  if (!self->kind) return judge_crash(self, test_folder, status, error);
  g_autoptr(CommandResult) good = test_folder_run_shell(test_folder, self->good, TRUE, error);
  if (!good) return NULL;
  if (!command_result_succeeded(good)) return judgement_new(VERDICT_INVALID);
  g_autoptr(CommandResult) bad = test_folder_run_shell(test_folder, self->bad, TRUE, error);
  if (!bad) return NULL;
  *status = bad->status;
  if (!command_result_succeeded(bad)) return judgement_new(VERDICT_AGREE);
  OutputDifference difference =
      output_compare(good->printed, bad->printed, self->tolerance, self->floor);
  if (!difference.kind ||
      (self->kind == OUTPUT_DIFFERENCE_NUMBER && difference.kind != OUTPUT_DIFFERENCE_NUMBER))
    return judgement_new(VERDICT_AGREE);
  return check_repeatable(self, test_folder, good, conclude_different(self, good, bad, &difference),
                          error);
}
