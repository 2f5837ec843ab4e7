#include "oracle/sides/gpu/compile_log.h"

#include "oracle/crash_signature.h"

/* How the front end and the host's preprocessor begin an error: with a place in the source. */
#define PLACED_ERROR                                                                               \
  "(?i)^(?:.*?[(:]\\d+\\)?|<command-line>): (?:catastrophic |fatal )?error(?: #\\S+)?: "

/* Failures after the front end that are the user's: a limit, a missing definition, a bad flag. */
#define USERS_FAULT                                                                                \
  "(nvrtc|nvcc) ?(: error|fatal)|[Cc]ommand-line error|Unresolved extern|too much|too large|"      \
  "[Oo]ption|exceeds|overflowed|not supported|requires|regcount|register count|inline asm|"        \
  "for constraint"

static gboolean matches(const char *pattern, const char *text) {
  return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* What a compiler does after its first error does not matter. NVVM calls a mistake in an asm
 * statement an internal error. */
ModuleStatus compile_log_classify(const char *log, const GPtrArray *sources) {
  g_autofree char *first = crash_signature_first_error(log);
  g_auto(GStrv) parts = g_regex_split_simple(PLACED_ERROR, first, G_REGEX_RAW, 0);
  if (parts[0] && parts[1])
    return matches("(?i)^internal compiler error(?!.*\\basm\\b)", parts[1]) ? MODULE_CRASHED
                                                                            : MODULE_REJECTED;
  if (matches("(?i)internal (compiler )?error|died (due to|with)|Segmentation", first))
    return MODULE_CRASHED;
  if (matches(USERS_FAULT, first)) return MODULE_REJECTED;
  for (guint i = 0; strstr(first, "ptxas") && i < sources->len; i++)
    if (matches("\\b(__)?asm(__)?\\b", ((const Source *)sources->pdata[i])->text))
      return MODULE_REJECTED;
  return MODULE_CRASHED;
}

guint compile_log_ptx_line(const char *log) {
  const char *at = strstr(log, "ptxas ");
  at = at ? strstr(at, ", line ") : NULL;
  return at ? g_ascii_strtoull(at + strlen(", line "), NULL, 10) : 0;
}

gboolean compile_log_is_inline_ptx(const char *ptx, guint line) {
  const char *end = ptx;
  while (line-- > 1 && strchr(end, '\n')) end = strchr(end, '\n') + 1;
  const char *begun = g_strrstr_len(ptx, end - ptx, "// begin inline asm");
  return begun && !g_strstr_len(begun, end - begun, "// end inline asm");
}

static gboolean append_decimal(const GMatchInfo *match, GString *text,
                               G_GNUC_UNUSED gpointer data) {
  g_autofree char *used = g_match_info_fetch(match, 1), *most = g_match_info_fetch(match, 2);
  g_string_append_printf(text, "(%" G_GUINT64_FORMAT " bytes, %" G_GUINT64_FORMAT " max)",
                         g_ascii_strtoull(used, NULL, 16), g_ascii_strtoull(most, NULL, 16));
  return FALSE;
}

char *compile_log_tidy(const char *log) {
  g_autofree char *valid = g_strchomp(g_utf8_make_valid(log, -1));
  if (!strstr(valid, " max)")) return g_steal_pointer(&valid);
  g_autoptr(GRegex) sizes = g_regex_new("\\((0x\\w+) bytes, (0x\\w+) max\\)", 0, 0, NULL);
  return g_regex_replace_eval(sizes, valid, -1, 0, 0, append_decimal, NULL, NULL);
}
