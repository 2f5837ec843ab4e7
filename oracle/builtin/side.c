#include "oracle/builtin/side.h"

#include "base/error.h"

static const char *const KINDS[] = {[SIDE_GPU] = "gpu", [SIDE_CPU] = "cpu", [SIDE_PTX] = "ptx"};

/* Options whose value nvcc also takes as the next word. NVRTC and our own filters need one word. */
static const char *const JOINED[] = {"-D", "-U", "-I", NULL};
static const char *const ASSIGNED[] = {"-Xptxas", "--ptxas-options", "--toolkit", NULL};

Side *side_parse(const char *text, GError **error) {
  g_autoptr(Side) self = g_new0(Side, 1);
  g_auto(GStrv) words = NULL;
  gboolean parsed = g_shell_parse_argv(text, NULL, &words, NULL);
  while (parsed && self->kind <= SIDE_PTX && !g_str_equal(words[0], KINDS[self->kind]))
    self->kind++;
  if (!parsed || self->kind > SIDE_PTX)
    return FAIL_NULL(error, ERROR_INPUT,
                     "'%s' is not a side; write gpu, cpu or ptx, then any compiler flags", text);

  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  for (char **word = words + 1; *word; word++) {
    gboolean joined = g_strv_contains(JOINED, *word);
    gboolean pair = word[1] && (joined || g_strv_contains(ASSIGNED, *word) || word[1][0] != '-');
    g_autofree char *flag = g_strjoin(joined ? "" : "=", word[0], pair ? word[1] : NULL, NULL);
    word += pair;
    if (g_str_has_prefix(flag, "--toolkit=")) {
      g_free(self->toolkit);
      self->toolkit = g_strdup(strchr(flag, '=') + 1);
    } else if (g_str_equal(flag, "--nvcc")) {
      self->nvcc = TRUE;
    } else if (g_str_has_prefix(flag, "-I")) {
      g_autofree char *folder = g_canonicalize_filename(flag + 2, NULL);
      g_autofree char *absolute = g_strconcat("-I", folder, NULL);
      g_strv_builder_add(flags, absolute);
    } else {
      g_strv_builder_add(flags, flag);
    }
  }
  self->flags = g_strv_builder_end(flags);
  self->text = g_strdup(text);
  return g_steal_pointer(&self);
}

void side_free(Side *self) {
  g_free(self->text);
  g_strfreev(self->flags);
  g_free(self->toolkit);
  g_free(self);
}

static GStrv flags_matching(const Side *self, const char *pattern) {
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  for (char **flag = self->flags; *flag; flag++)
    if (g_regex_match_simple(pattern, *flag, G_REGEX_RAW, 0)) g_strv_builder_add(flags, *flag);
  return g_strv_builder_end(flags);
}

GStrv side_language_flags(const Side *self) { return flags_matching(self, "^-([DUI]|-?std=)"); }

GStrv side_math_flags(const Side *self) {
  return flags_matching(self, "^--?(use_fast_math|ftz|prec-div|prec-sqrt)");
}
