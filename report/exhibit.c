#include "report/exhibit.h"

#include "grammar/error.h"
#include "grammar/language.h"
#include "reducer/rename.h"
#include "report/flatten.h"
#include "report/freeze.h"

/* A script that is this quick is run several times, to see how reliably the failure shows. */
#define QUICK_SCRIPT_SECONDS 0.5
enum { SCRIPT_RUNS = 3 };

/* The source without its comments and blank lines, and with scrubbed strings. */
static Source *strip(Source *source, const Privacy *privacy) {
  g_autoptr(Tokens) tokens = tokens_new(source);
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0, copied = 0, comment = 0; i < tokens->code->len; i++) {
    const Token *token = tokens_at(tokens, i);
    Range gap = {copied, token->range.start};
    gboolean commented = FALSE;
    for (; comment < tokens->comments->len &&
           g_array_index(tokens->comments, Range, comment).start < gap.end;
         comment++)
      commented = TRUE;
    if (token->starts_line) {
      guint start = gap.end;
      while (start > gap.start && strchr(" \t", source->text[start - 1])) start--;
      g_string_append_printf(text, "%s%.*s", i ? "\n" : "", (int)(gap.end - start),
                             source->text + start);
    } else {
      g_string_append_len(text, commented ? " " : source->text + gap.start,
                          commented ? 1 : gap.end - gap.start);
    }
    g_autofree char *spelling = tokens_text(tokens, i);
    g_autofree char *scrubbed =
        token->kind == TOKEN_STRING ? privacy_scrub(privacy, spelling) : NULL;
    g_string_append(text, scrubbed ? scrubbed : spelling);
    copied = token->range.end;
  }
  if (text->len) g_string_append_c(text, '\n');
  return source_new(source->name, text->str, text->len);
}

static Case *clean(const Desk *desk, const Case *subject, gboolean stripped) {
  g_autoptr(GPtrArray) sources = source_array_new();
  for (guint i = 0; i < subject->sources->len; i++) {
    Source *source = case_text(subject, i);
    g_autoptr(Source) bare = stripped ? strip(source, desk->privacy) : source_ref(source);
    g_autofree char *text = privacy_scrub_code(desk->privacy, bare->text);
    g_ptr_array_add(sources, source_new(source->name, text, -1));
  }
  return case_new(sources, subject->launch, subject->data);
}

/* Makes `subject` the exhibit's, with a judgement only if it fails. */
static gboolean judge(Exhibit *self, const Brief *brief, Case *subject, GError **error) {
  g_autoptr(Judgement) goal = judgement_expect_at((Judgement *)brief->judgement, 0, 0);
  Answer answer;
  Witness witness = {case_ref(subject), NULL, measure_case(subject)};
  witness_clear(&self->witness);
  self->witness = witness;
  return brief->oracle->confirm(brief->oracle, subject, goal, &answer, &self->witness.judgement,
                                brief->cancellable, error);
}

/* Where the failure needs a comment, or comments cannot be told from code, they stay. */
static gboolean choose_form(Exhibit *self, const Desk *desk, json_t *warnings, GError **error) {
  const Brief *brief = desk->brief;
  Case *best = brief->record->standing.best;
  g_autoptr(Case) whole =
      brief->lab ? flatten(best, brief->settings->flags, EXHIBIT_NAME) : case_ref(best);
  gboolean is_code = language_of(best->sources) != LANGUAGE_TEXT;
  g_autoptr(Case) stripped = clean(desk, whole, is_code), commented = clean(desk, whole, FALSE);
  if (!judge(self, brief, stripped, error)) return FALSE;
  set_number(warnings, "foreign", !is_code);
  if (self->witness.judgement) return TRUE;
  if (!brief->lab && !judge(self, brief, commented, error)) return FALSE;
  if (self->witness.judgement) {
    set_number(warnings, "comments",
               is_code && measure_case(stripped).identity != self->witness.measure.identity);
    return TRUE;
  }
  if (brief->lab || brief->anonymize)
    return FAIL(
        error, ERROR_INPUT,
        "the result does not fail as it would be sent, without comments and absolute paths; "
        "it may be flaky, or include a file by its absolute path");
  self->witness.judgement = judgement_ref((Judgement *)brief->judgement);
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

static gboolean respell(const GMatchInfo *match, GString *result, gpointer names) {
  g_autofree char *word = g_match_info_fetch(match, 0);
  const char *new = g_hash_table_lookup(names, word);
  g_string_append(result, new ? new : word);
  return FALSE;
}

static char *replace_matches(const char *pattern, const char *text, GHashTable *names) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  return g_regex_replace_eval(regex, text, -1, 0, 0, respell, names, NULL);
}

/* A script knows the files by their names, so they are renamed only now. */
static GHashTable *name_files(const Case *subject, gboolean anonymize) {
  GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  for (guint i = 0; anonymize && i < subject->sources->len; i++) {
    const char *name = case_text(subject, i)->name;
    g_autofree char *base = g_path_get_basename(name);
    const char *dot = strrchr(base, '.');
    char *new =
        g_strdup_printf("file%u%s", i + 1, dot && dot != base && strlen(dot) < 6 ? dot : "");
    g_hash_table_insert(names, g_strdup(name), new);
    if (!g_hash_table_contains(names, base))
      g_hash_table_insert(names, g_strdup(base), g_strdup(new));
  }
  return names;
}

static char *respell_files(const Case *subject, const char *text, GHashTable *names,
                           const char *before) {
  g_autoptr(GString) pattern = g_string_new(before);
  for (guint i = 0; i < subject->sources->len; i++) {
    g_autofree char *base = g_path_get_basename(case_text(subject, i)->name);
    g_autofree char *escaped = g_regex_escape_string(base, -1);
    g_string_append_printf(pattern, "%s%s", i ? "|" : "(?:[\\w.-]+/)*(?<![\\w-])(", escaped);
  }
  g_string_append(pattern, ")\\b");
  g_autoptr(GRegex) regex = g_regex_new(pattern->str, G_REGEX_RAW, 0, NULL);
  if (!g_hash_table_size(names)) return g_strdup(text);
  g_autoptr(GMatchInfo) match = NULL;
  GString *result = g_string_new(NULL);
  int copied = 0, start = 0, end = 0;
  for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *base = g_match_info_fetch(match, 1);
    g_match_info_fetch_pos(match, 0, &start, &end);
    g_string_append_len(result, text + copied, start - copied);
    g_string_append(result, g_hash_table_lookup(names, base));
    copied = end;
  }
  return g_string_free(g_string_append(result, text + copied), FALSE);
}

static void ship_scripted(const Exhibit *self, const Desk *desk, const Renaming *renaming,
                          Section *section) {
  const Case *subject = self->witness.subject;
  g_autoptr(GHashTable) names = name_files(subject, renaming != NULL);
  for (guint i = 0; i < subject->sources->len; i++) {
    const Source *source = case_text(subject, i);
    const char *new = g_hash_table_lookup(names, source->name);
    g_autofree char *name = g_strconcat("case/", new ? new : source->name, NULL);
    g_autofree char *text = respell_files(subject, source->text, names, "include\\s*[\"<]\\K");
    g_ptr_array_add(section->files, source_new(name, text, -1));
    json_t *item = add_item(section->values, "sources");
    set_text(item, "name", name);
    set_text(item, "text", text);
  }
  const char *message = self->witness.judgement->message;
  g_autofree char *scrubbed = privacy_scrub(desk->privacy, message ? message : "");
  g_autofree char *output = respell_files(subject, scrubbed, names, "");
  set_taken(section->values, "output",
            renaming ? replace_matches("\\w+", output, renaming->names) : g_strdup(output));
}

/* The first run was the one that confirmed the exhibit. */
static gboolean repeat_script(const Exhibit *self, const Brief *brief, json_t *values,
                              GError **error) {
  guint runs = 1, failures = 1;
  for (gint64 start = g_get_monotonic_time();
       runs < SCRIPT_RUNS && g_get_monotonic_time() - start < QUICK_SCRIPT_SECONDS * G_USEC_PER_SEC;
       runs++) {
    g_auto(Exhibit) again = {0};
    if (!judge(&again, brief, self->witness.subject, error)) return FALSE;
    failures += again.witness.judgement != NULL;
  }
  set_number(values, "runs", runs);
  set_number(values, "failures", failures);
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
      renaming_new(&self->witness, brief->oracle, brief->cancellable, error);
  if (!renaming || !renaming->kept->pdata[0] || !brief->lab ||
      !strstr(named.subject->launch->text, "random"))
    return g_steal_pointer(&renaming);
  g_autoptr(Case) frozen = freeze(brief->lab, named.subject);
  g_auto(Exhibit) other = {0};
  if (!judge(&other, brief, frozen, error)) return NULL;
  if (!other.witness.judgement) return g_steal_pointer(&renaming);
  witness_clear(&self->witness);
  self->witness = witness_copy(&other.witness);
  return renaming_new(&self->witness, brief->oracle, brief->cancellable, error);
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
  if (!choose_form(self, desk, warnings, error)) return FALSE;
  gboolean quick = g_get_monotonic_time() - start < QUICK_SCRIPT_SECONDS * G_USEC_PER_SEC;
  g_autoptr(Renaming) renaming = NULL;
  if (brief->anonymize && !(renaming = anonymize(self, brief, error))) return FALSE;
  if (renaming) warn_of_names(self, brief, renaming, warnings);
  const Case *subject = self->witness.subject;
  warn_of_headers(subject, brief, warnings);
  if (brief->lab) {
    self->flags = public_flags(desk, case_text(subject, 0));
    return TRUE;
  }
  ship_scripted(self, desk, renaming, section);
  return !quick || is_set(warnings, "unconfirmed") ||
         repeat_script(self, brief, section->values, error);
}

void exhibit_clear(Exhibit *self) {
  witness_clear(&self->witness);
  g_clear_pointer(&self->flags, g_strfreev);
}
