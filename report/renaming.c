/* All names that are known to be declared in the sources are renamed in one test. Every other word
 * might be the language's or the user's (a macro's parameter, a label, anything in text that has no
 * grammar), so it gets a test of its own. In C, the clang precheck rejects most of those at the
 * cost of a parse. */
#include "report/renaming.h"

#include "report/rename_plan.h"

typedef struct {
  Renaming *renaming;
  const InterestingCase *base;
  InterestingCase *best;
  GPtrArray *edits; /* those that `best` has */
  Oracle *oracle;
  GCancellable *cancellable;
  gboolean parses_cleanly; /* libclang finds no error in the case */
} Renamer;

static gboolean try_groups(Renamer *self, RenameGroup **groups, guint count, Answer *answer,
                           GError **error) {
  guint before = self->edits->len;
  for (guint i = 0; i < count; i++) g_ptr_array_add(self->edits, groups[i]->edit);
  g_autoptr(Change) change = change_new(self->base->test_case, self->edits);
  g_autoptr(Case) renamed = change_apply(change, self->base->test_case);
  Judgement *judgement = NULL;
  if (!self->oracle->test(self->oracle, renamed, self->base->judgement, answer, &judgement,
                          self->cancellable, error))
    return FALSE;
  if (*answer != ANSWER_INTERESTING) return g_ptr_array_set_size(self->edits, before), TRUE;
  interesting_case_clear(self->best);
  *self->best = (InterestingCase){case_ref(renamed), judgement, measure_case(renamed)};
  for (guint i = 0; i < count; i++) {
    g_hash_table_insert(self->renaming->names, g_strdup(groups[i]->old), g_strdup(groups[i]->new));
    groups[i]->renamed = TRUE;
  }
  return TRUE;
}

/* Bisects the groups until each part can be renamed, or is a single group that cannot. */
static gboolean rename_groups(Renamer *self, RenameGroup **groups, guint count, GError **error) {
  Answer answer = ANSWER_INTERESTING;
  if (count == 1 && groups[0]->renamed) return TRUE;
  if (count && !try_groups(self, groups, count, &answer, error)) return FALSE;
  if (answer == ANSWER_INTERESTING) return TRUE;
  if (count > 1)
    return rename_groups(self, groups, count / 2, error) &&
           rename_groups(self, groups + count / 2, count - count / 2, error);
  /* Without libclang, a use of a declared name may have been missed, so try it together with its
   * twin. */
  RenameGroup *both[] = {groups[0], groups[0]->twin};
  if (both[1] && both[0]->declared && !self->oracle->parser) {
    if (!try_groups(self, both, 2, &answer, error)) return FALSE;
    if (answer == ANSWER_INTERESTING) return TRUE;
  }
  if (g_ptr_array_find_with_equal_func(self->renaming->kept, groups[0]->old, g_str_equal, NULL))
    return TRUE;
  /* If the case parses cleanly and renaming an undeclared word breaks the parse, the word is
   * declared outside the case. It is then not the user's, and is not listed as kept. */
  if (groups[0]->declared || groups[0]->is_string || answer != ANSWER_PRECHECK_REJECTED ||
      !self->parses_cleanly)
    g_ptr_array_add(self->renaming->kept, g_strdup(groups[0]->old));
  return TRUE;
}

Renaming *renaming_new(InterestingCase *interesting, Oracle *oracle, GCancellable *cancellable,
                       GError **error) {
  g_auto(InterestingCase) base = interesting_case_copy(interesting);
  g_autoptr(View) view = view_new(base.test_case, base.judgement, oracle, cancellable);
  g_autoptr(GPtrArray) groups = rename_plan_new(view), edits = g_ptr_array_new();

  g_autoptr(Renaming) self = g_new(Renaming, 1);
  *self = (Renaming){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                     g_ptr_array_new_with_free_func(g_free)};
  g_autoptr(UnitHandle) unit = symbol_table_is_resolved(view->symbol_table)
                                   ? unit_handle_new(oracle->parser, base.test_case->sources,
                                                     (UnitOptions){.cancellable = cancellable})
                                   : NULL;
  Renamer renamer = {
      self, &base, interesting, edits, oracle, cancellable, unit && unit_handle_is_clean(unit)};
  guint next = 0;
  while (next < groups->len && ((const RenameGroup *)groups->pdata[next])->declared) next++;
  gboolean ok = rename_groups(&renamer, (RenameGroup **)groups->pdata, next, error);
  for (; ok && next < groups->len; next++)
    ok = rename_groups(&renamer, (RenameGroup **)groups->pdata + next, 1, error);
  g_ptr_array_add(self->kept, NULL);
  return ok ? g_steal_pointer(&self) : NULL;
}

void renaming_free(Renaming *self) {
  g_hash_table_unref(self->names);
  g_ptr_array_unref(self->kept);
  g_free(self);
}
