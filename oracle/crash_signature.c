#include "oracle/crash_signature.h"

#include <glib.h>

#define QUOTED_NAME "[`'\"\u2018].*?['`\"\u2019]"
#define PATH "\\S*/\\S*"
#define NUMBER "\\b\\d\\w*"
#define UNQUOTED_NAME "\\S*_\\S*|\\d+"

/* A warning, a note, or the line of code that one quotes. These may contain any word. */
#define WARNING_LINE "(?im)^( *\\d* \\|.*|.*\\b(warning|note)( #\\S+)?: .*)"

/* The most telling first. */
static const char *const CRASH_WORDS[] = {"internal (compiler )?error", "assert",
                                          "segmentation|signal|abort|panic|fatal",
                                          "error|exception"};

static char *replace(const char *text, const char *pattern, const char *replacement) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
  return g_regex_replace_literal(regex, text, -1, 0, replacement, 0, NULL);
}

/* Drops what matches `variable` from a line, and leaves single spaces between the rest. */
static char *normalize(const char *line, const char *variable) {
  g_autofree char *rest = replace(line, variable, " ");
  return g_strstrip(replace(rest, "\\s+", " "));
}

char *crash_signature_of_output(const char *output) {
  g_autofree char *text = replace(output, WARNING_LINE, "");
  for (guint i = 0; i < G_N_ELEMENTS(CRASH_WORDS); i++) {
    g_autofree char *pattern = g_strdup_printf("(?<![-/_])(%s).*", CRASH_WORDS[i]);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, text, 0, &match)) continue;
    g_autofree char *line = g_match_info_fetch(match, 0);
    return normalize(line, QUOTED_NAME "|" PATH "|" NUMBER);
  }
  return NULL;
}

char *crash_signature_of_log(const char *log) {
  g_autofree char *line = g_strndup(log, strcspn(log, "\n"));
  return normalize(line, QUOTED_NAME "|" PATH "|" UNQUOTED_NAME "|" NUMBER);
}
