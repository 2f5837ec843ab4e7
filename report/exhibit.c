#include "report/exhibit.h"

#include "grammar/error.h"

#include "report/flatten.h"
#include "report/freeze.h"
#include "report/scripted.h"
#include "report/strip.h"

/* A script that is this quick is run several times, to see how reliably the failure shows. */
#define QUICK_SCRIPT_SECONDS 0.5
enum { RUNS = 3, FLAKY_RUNS = 100 };

/* Makes `subject` the exhibit's, with a judgement only if it fails. */
static gboolean judge(Exhibit *self, const Brief *brief, Case *subject, GError **error) {
  g_autoptr(Judgement) goal = judgement_expect_at((Judgement *)brief->judgement, 0, 0);
  Oracle *oracle = &brief->referee->oracle;
  Answer answer;
  Witness witness = {case_ref(subject), NULL, measure_case(subject)};
  witness_clear(&self->witness);
  self->witness = witness;
  return oracle->confirm(oracle, subject, goal, &answer, &self->witness.judgement,
                         brief->cancellable, error);
}

/* Where the failure needs a comment, or comments cannot be told from code, they stay. */
static gboolean choose_form(Exhibit *self, const Desk *desk, json_t *warnings, GError **error) {
  const Brief *brief = desk->brief;
  Case *best = brief->record->standing.best;
  g_autoptr(Case) whole =
      brief->lab ? flatten(best, brief->settings->flags, EXHIBIT_NAME) : case_ref(best);
  g_autoptr(Case) stripped = strip_case(whole, desk->privacy, FALSE),
                  commented = strip_case(whole, desk->privacy, TRUE);
  set_number(warnings, "foreign", !strip_knows_comments(whole));
  /* A failure that is flaky must not pass for one that needs its comments. */
  for (guint i = 0; i < RUNS && !self->witness.judgement; i++)
    if (!judge(self, brief, stripped, error)) return FALSE;
  if (self->witness.judgement) return TRUE;
  if (!brief->lab && !judge(self, brief, commented, error)) return FALSE;
  if (self->witness.judgement) {
    set_number(warnings, "comments",
               measure_case(stripped).identity != self->witness.measure.identity);
    return TRUE;
  }
  if (brief->lab || brief->anonymize)
    return FAIL(
        error, ERROR_INPUT,
        "the result does not fail as it would be sent, without comments and absolute paths; "
        "it may be flaky, or include a file by its absolute path");
  self->witness.judgement = judgement_new(VERDICT_INTERESTING);
  case_unref(self->witness.subject);
  self->witness.subject = case_ref(stripped);
  set_number(warnings, "unconfirmed", TRUE);
  return TRUE;
}

static gboolean mentions(const char *text, const char *definition) {
  g_autofree char *name = g_regex_escape_string(definition, strcspn(definition, "=("));
  g_autofree char *pattern = g_strdup_printf("\\b%s\\b", name);
  return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static GStrv public_flags(const Desk *desk, const Source *code) {
  const Brief *brief = desk->brief;
  const Side *suspect = brief->lab->suspect;
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  for (const char *const *flag = brief->settings->flags; *flag; flag++)
    if (g_str_has_prefix(*flag, "-std=")) g_strv_builder_add(flags, *flag);
  g_auto(GStrv) own =
      suspect->kind == SIDE_CPU ? side_language_flags(suspect) : g_strdupv(suspect->flags);
  for (char **flag = own; *flag; flag++) {
    gboolean macro = g_str_has_prefix(*flag, "-D") || g_str_has_prefix(*flag, "-U");
    if (g_regex_match_simple("^-(I|isystem|-include-path)", *flag, G_REGEX_RAW, 0) ||
        (macro && !mentions(code->text, *flag + 2)))
      continue;
    g_autofree char *scrubbed = strchr(*flag, '/') ? privacy_scrub(desk->privacy, *flag) : NULL;
    g_strv_builder_add(flags, scrubbed ? scrubbed : *flag);
  }
  return g_strv_builder_end(flags);
}

/* The runs that chose the exhibit are not counted, since they stopped at a success. */
static void count_failures(const Exhibit *self, const Brief *brief, guint runs, json_t *values) {
  guint failures = 0;
  if (!referee_count(brief->referee, self->witness.subject, self->witness.judgement, runs,
                     &failures, brief->cancellable, NULL))
    return;
  set_number(values, "runs", runs);
  set_number(values, "failures", failures);
}

static void describe_steadiness(const Exhibit *self, const Brief *brief, gboolean quick,
                                json_t *values) {
  const Steadiness *input = &brief->referee->steadiness;
  gboolean flaky = steadiness_is_flaky(input);
  set_number(values, "flaky", flaky);
  set_number(values, "input_runs", input->runs);
  set_number(values, "input_failures", input->failures);
  if (flaky || (quick && !brief->lab))
    count_failures(self, brief, flaky ? FLAKY_RUNS : RUNS, values);
}

/* A script's case can be sent untested, if it needs no renaming. */
static gboolean choose_in_time(Exhibit *self, const Desk *desk, json_t *warnings, GError **error) {
  const Brief *brief = desk->brief;
  if (choose_form(self, desk, warnings, error)) return TRUE;
  if (brief->lab || brief->anonymize || !g_cancellable_is_cancelled(brief->cancellable))
    return FALSE;
  g_clear_error(error);
  witness_clear(&self->witness);
  self->witness.subject = strip_case(brief->record->standing.best, desk->privacy, FALSE);
  self->witness.judgement = judgement_new(VERDICT_INTERESTING);
  set_number(warnings, "untested", TRUE);
  return TRUE;
}

static void warn_of_headers(const Case *subject, const Brief *brief, json_t *warnings) {
  g_auto(GStrv) headers = flatten_missing(subject, brief->settings->flags);
  for (char **header = headers; *header; header++)
    set_text(add_item(warnings, "headers"), "name", *header);
}

/* Random data that the failure needs are frozen only if they stand in the way, since the launch can
 * then no longer be shown. */
static Renaming *anonymize(Exhibit *self, const Brief *brief, GError **error) {
  g_auto(Witness) named = witness_copy(&self->witness);
  g_autoptr(Renaming) renaming =
      renaming_new(&self->witness, &brief->referee->oracle, brief->cancellable, error);
  if (!renaming || !renaming->kept->pdata[0] || !brief->lab ||
      !strstr(named.subject->launch->text, "random"))
    return g_steal_pointer(&renaming);
  g_autoptr(Case) frozen = freeze(brief->lab, named.subject);
  g_auto(Exhibit) other = {0};
  if (!judge(&other, brief, frozen, error)) return NULL;
  if (!other.witness.judgement) return g_steal_pointer(&renaming);
  witness_clear(&self->witness);
  self->witness = witness_copy(&other.witness);
  return renaming_new(&self->witness, &brief->referee->oracle, brief->cancellable, error);
}

static void add_macros_in_use(GString *names, const Case *subject, const char *const *flags) {
  for (; *flags; flags++) {
    gboolean used = FALSE;
    for (guint i = 0; g_str_has_prefix(*flags, "-D") && i < subject->sources->len; i++)
      used |= mentions(case_text(subject, i)->text, *flags + 2);
    if (used) g_string_append_printf(names, " %.*s", (int)strcspn(*flags + 2, "=("), *flags + 2);
  }
}

/* A macro that only the command line defines is the user's too. */
static void warn_of_names(const Exhibit *self, const Brief *brief, const Renaming *renaming,
                          json_t *warnings) {
  g_autofree char *kept = g_strjoinv(" ", (char **)renaming->kept->pdata);
  g_autoptr(GString) names = g_string_new(kept);
  add_macros_in_use(names, self->witness.subject, brief->settings->flags);
  if (brief->lab)
    add_macros_in_use(names, self->witness.subject, (const char **)brief->lab->suspect->flags);
  set_text(warnings, "kept_list", g_strchug(names->str));
}

gboolean exhibit_make(Exhibit *self, const Desk *desk, Section *section, GError **error) {
  const Brief *brief = desk->brief;
  json_t *warnings = json_object();
  json_object_set_new(section->values, "warnings", warnings);
  gint64 start = g_get_monotonic_time();
  if (!choose_in_time(self, desk, warnings, error)) return FALSE;
  gboolean quick = g_get_monotonic_time() - start < QUICK_SCRIPT_SECONDS * G_USEC_PER_SEC;
  g_autoptr(Renaming) renaming = NULL;
  if (brief->anonymize && !(renaming = anonymize(self, brief, error))) return FALSE;
  if (renaming) warn_of_names(self, brief, renaming, warnings);
  const Case *subject = self->witness.subject;
  warn_of_headers(subject, brief, warnings);
  if (brief->lab)
    self->flags = public_flags(desk, case_text(subject, 0));
  else
    scripted_ship(&self->witness, desk->privacy, renaming, section);
  if (!is_set(warnings, "unconfirmed")) describe_steadiness(self, brief, quick, section->values);
  return TRUE;
}

void exhibit_clear(Exhibit *self) {
  witness_clear(&self->witness);
  g_clear_pointer(&self->flags, g_strfreev);
}
