#include "oracle/crash_signature.h"

#include <glib.h>

#define QUOTED_NAME "[`'\"\u2018].*?['`\"\u2019]"
#define PATH "\\S*/\\S*"
#define NUMBER "\\b\\d\\w*"
#define UNQUOTED_NAME "\\S*_\\S*|\\d+"

/* A warning, a note, or the line of code that one quotes. These may contain any word. */
#define WARNING_LINE "(?im)^( *\\d* \\|.*|.*\\b(warning|note)( #\\S+)?: .*)"

/* A line of a device compiler's log that is quoted code, a warning or a remark. */
#define NO_ERROR_LINE                                                                              \
  "(?i)^\\s|^In file included|^((?!error ?[:#]).)*\\b(warning|note|remark|info)( #\\S+)? *: "

#define SOURCE_PLACE "^.*?\\(\\d+\\):"
#define QUOTED_WORD "[`'\"\u2018][^ `'\"]*['`\"\u2019]"

/* Words that say where in the compiler it crashed, which no reduction changes: the frames of NVRTC,
 * the part of nvcc and its signal, the line of an assertion, or the code of an error of ptxas. */
#define COMPILERS_OWN_PLACE                                                                        \
  "^NVRTC .*|'\\S+' died .*|[^/\"]+\\.(c|cpp|h)\", line \\d+( in \\w+)?|\\(C\\d{4}\\)"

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

char *crash_signature_first_error(const char *log) {
  g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
  for (char **line = lines; *line; line++)
    if (!g_regex_match_simple(NO_ERROR_LINE, *line, G_REGEX_RAW, 0) &&
        g_regex_match_simple("(?i)error|fatal|segmentation", *line, G_REGEX_RAW, 0))
      return g_strdup(*line);
  return g_strndup(log, strcspn(log, "\n"));
}

char *crash_signature_of_log(const char *log) {
  g_autofree char *line = crash_signature_first_error(log);
  g_autoptr(GRegex) own_place = g_regex_new(COMPILERS_OWN_PLACE, 0, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  if (g_regex_match(own_place, line, 0, &match)) return g_match_info_fetch(match, 0);
  return normalize(line, SOURCE_PLACE "|" QUOTED_WORD "|" PATH "|" UNQUOTED_NAME "|" NUMBER);
}
