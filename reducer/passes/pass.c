#include "reducer/passes/pass.h"

#include "reducer/edit/keep.h"
#include "reducer/passes/layout.h"

#define ANY G_MAXUINT

/* `largest` is in tokens. For `risk` and `exposure`, see Edit. */
static const struct {
  const char *name;
  PassFunction *propose;
  gboolean traced;
  guint largest;
  double risk, exposure;
} PASSES[] = {
    {"comments", propose_no_comments, FALSE, ANY, 1e-5, 0},
    {"threads", propose_fewer_threads, FALSE, ANY, 0.1, 0},
    {"unreachable", propose_unreachable, FALSE, ANY, 0.05, 0.02},
    {"delete", propose_deletions, FALSE, ANY, 0.001, 1},
    {"lines", propose_lines, FALSE, ANY, 0.05, 1},
    {"temporaries", propose_without_temporaries, FALSE, 20000, 0.005, 0},
    {"addresses", propose_without_addresses, FALSE, 20000, 0.05, 0},
    {"resolve", propose_resolutions, FALSE, ANY, 0.01, 0.1},
    {"templates", propose_instances, FALSE, 20000, 0.05, 0.3},
    {"classes", propose_plainer_classes, FALSE, 5000, 0.1, 0.05},
    {"hoist", propose_hoisted_statements, FALSE, 20000, 0.03, 1},
    {"preprocess", propose_preprocessing, FALSE, 20000, 0.02, 0},
    {"elements", propose_elements, FALSE, 5000, 0.05, 1},
    {"operands", propose_operands, FALSE, 3000, 0.05, 1},
    {"constants", propose_constants, FALSE, 3000, 0.1, 1},
    {"parameters", propose_parameters, FALSE, 3000, 0.05, 0.5},
    {"inline-functions", propose_inlined_functions, FALSE, 3000, 0.2, 0.1},
    {"inline-variables", propose_inlined_variables, FALSE, 2000, 0.1, 0.1},
    {"types", propose_simpler_types, FALSE, 3000, 0.05, 1},
    {"scalars", propose_scalars, FALSE, 2000, 0.3, 0.5},
    {"ordinary", propose_ordinary_code, FALSE, 2000, 0.3, 0.5},
    {"names", propose_names, FALSE, ANY, 0.02, 1},
    {"parts", propose_parts, FALSE, 20000, 0.03, 1},
    {"fortran", propose_plainer_fortran, FALSE, 20000, 0.05, 0.5},
    {"records", propose_records, FALSE, 3000, 0.1, 1},
    {"assigned-values", propose_assigned_values, FALSE, 2000, 0.1, 0.1},
    {"splice", propose_spliced_functions, FALSE, 1000, 0.1, 0.1},
    {"data", propose_smaller_data, FALSE, 300, 0.1, 0},
    {"tokens", propose_token_runs, FALSE, 80, 1.5, 1},
    {"slice", propose_slice, TRUE, ANY, 0.05, 0.1},
    {"branches", propose_taken_branches, TRUE, ANY, 0.005, 0.4},
    {"values", propose_values, TRUE, ANY, 0.05, 0.8},
    {"excerpt", propose_calculations, TRUE, ANY, 0.5, 0},
    {"moment", propose_moment, TRUE, ANY, 0.2, 0.1},
};
G_STATIC_ASSERT(G_N_ELEMENTS(PASSES) < 64);

/* A pass that is in neither list runs only where there is libclang. */
#define FOR_ANY_LANGUAGE                                                                           \
  "comments unreachable delete lines hoist preprocess elements operands constants parameters "     \
  "inline-functions inline-variables types tokens"
#define WITHOUT_LIBCLANG "names parts fortran records assigned-values splice"

static gboolean suits(const char *name, const Language *language) {
  return is_among_words(name, strlen(name), FOR_ANY_LANGUAGE, FALSE) ||
         is_among_words(name, strlen(name), WITHOUT_LIBCLANG, FALSE) == !language->clang;
}

const char *passes_name(guint index) {
  return index < G_N_ELEMENTS(PASSES) ? PASSES[index].name : NULL;
}

Edit *pass_propose(Pass *self) {
  Edit *edit = edit_new();
  edit->risk = self->risk;
  edit->exposure = self->exposure;
  edit->moves = self->moves;
  g_ptr_array_add(self->edits, edit);
  return edit;
}

void pass_withdraw(Pass *self) { g_ptr_array_set_size(self->edits, (int)self->edits->len - 1); }

static void free_edits(gpointer edits) {
  if (edits) g_ptr_array_unref(edits);
}

/* In a large case only conditions are traced: a probe on everything would be slow to compile. */
enum { FULL_TRACE_TOKENS = 1500, TRACE_TOKENS = 200000 };

/* A slice takes some twenty times as long as a run. */
enum { SLICE_STEPS = 1000000 };

static gboolean trace(View *view, Oracle *oracle, guint64 size, GCancellable *cancellable) {
  if (oracle->traces_host && view_trace(view, oracle, PROBES_CALCULATIONS, cancellable))
    return TRUE;
  gboolean full = !oracle->traces_host && size <= FULL_TRACE_TOKENS;
  return view_trace(view, oracle, full ? PROBES_VALUES : PROBES_CONDITIONS, cancellable);
}

GPtrArray *passes_propose(const InterestingCase *base, Oracle *oracle, gboolean traced,
                          gboolean thorough, GCancellable *cancellable) {
  guint64 size = thorough ? 0 : base->measure.tokens;
  gboolean possible =
      !traced || ((base->judgement->steps || oracle->traces_host) && size <= TRACE_TOKENS);
  g_autoptr(View) view = possible ? view_new(base->subject, base->judgement, oracle) : NULL;
  if (possible && traced) possible = trace(view, oracle, size, cancellable);

  const Judgement *judgement = base->judgement;
  if (possible && traced && judgement->difference && judgement->steps <= SLICE_STEPS &&
      (thorough || size > FULL_TRACE_TOKENS / 4))
    view->slice = oracle->slice(oracle, base->subject, judgement, cancellable);

  GPtrArray *proposals = g_ptr_array_new_with_free_func(free_edits);
  for (guint i = 0; i < G_N_ELEMENTS(PASSES); i++) {
    Pass pass = {view, NULL, PASSES[i].risk, PASSES[i].exposure, FALSE};
    if (PASSES[i].traced == traced)
      pass.edits = g_ptr_array_new_with_free_func((GDestroyNotify)edit_free);
    g_ptr_array_add(proposals, pass.edits);
    if (!pass.edits || !possible || size > PASSES[i].largest ||
        !suits(PASSES[i].name, view->language))
      continue;
    PASSES[i].propose(&pass);
    for (guint j = 0; !view->language->clang && j < pass.edits->len; j++)
      edit_fit(pass.edits->pdata[j], view);
    keep_filter(base->subject, pass.edits);
    for (guint j = pass.edits->len; j-- > 0;)
      if (!((Edit *)pass.edits->pdata[j])->replacements->len)
        g_ptr_array_remove_index_fast(pass.edits, j);
  }
  return proposals;
}
