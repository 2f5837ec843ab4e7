#include "oracle/sides/cpu/rewrite_question.h"

#include "base/error.h"
#include "oracle/sides/cpu/diagnostics.h"
#include "oracle/sides/cpu/expand.h"

static GPtrArray *rewrite(const Unit *unit, const RewriteRequest *request) {
  switch (request->kind) {
  case REWRITE_FOR_HOST: return rewrite_unit(unit, &request->options);
  case REWRITE_FOR_DEVICE: return rewrite_for_device(unit, request->checks);
  default: return rewrite_merging_shared(unit);
  }
}

/* The argument is (the bytes of the RewriteRequest; whether to rewrite in any case; flags). */
static GVariant *answer_rewrite(const Unit *unit, GVariant *argument) {
  g_autoptr(GVariant) bytes = NULL;
  gboolean in_any_case;
  g_autofree const char **flags = NULL;
  g_variant_get(argument, "(@ayb^a&ay)", &bytes, &in_any_case, &flags);
  RewriteRequest request;
  memcpy(&request, g_variant_get_data(bytes), sizeof request);
  g_autoptr(GArray) diagnostics = diagnostics_read(unit);
  gboolean has_errors = diagnostics_find_error(diagnostics, NULL) != NULL;
  g_autoptr(GPtrArray) sources = in_any_case || (!has_errors && !expansion_is_needed(unit, flags))
                                     ? rewrite(unit, &request)
                                     : source_array_new();
  return g_variant_new("(b@*)", has_errors,
                       source_array_encode((Source **)sources->pdata, sources->len));
}

const UnitQuestion REWRITE_QUESTION = {"rewrite", "(b" SOURCES_TYPE ")", answer_rewrite, FALSE};

/* The sources are written to disk, so their names must be our own. */
static gboolean have_same_names(const GPtrArray *one, const GPtrArray *other) {
  for (guint i = 0; i < MIN(one->len, other->len); i++)
    if (!g_str_equal(((Source *)one->pdata[i])->name, ((Source *)other->pdata[i])->name))
      return FALSE;
  return one->len == other->len;
}

gboolean rewrite_ask(UnitHandle *unit, RewriteRequest request, const char *const *flags,
                     Rewritten *result, GError **error) {
  GVariant *bytes = g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, &request, sizeof request, 1);
  GVariant *argument =
      g_variant_new("(@ayb^aay)", bytes, !flags, flags ? flags : (const char *[]){NULL});
  g_autoptr(GVariant) answer = unit_handle_ask(unit, &REWRITE_QUESTION, argument, error);
  if (!answer) return FALSE;
  g_autoptr(GVariant) list = NULL;
  g_variant_get(answer, "(b@*)", &result->has_errors, &list);
  g_autoptr(GPtrArray) sources = source_array_decode(list);
  result->sources = NULL;
  if (flags && !sources->len) return TRUE;
  if (!have_same_names(sources, unit_handle_sources(unit)))
    return FAIL(error, ERROR_MACHINERY, "libclang's worker sent other files than it was given");
  result->sources = g_steal_pointer(&sources);
  return TRUE;
}
