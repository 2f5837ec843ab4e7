#include "report/freeze_random.h"

#include "grammar/launch_syntax.h"
#include "oracle/builtin/evaluation.h"
#include "reducer/edit/edit.h"

static void replace(Edit *edit, const Case *test_case, const Value *value, const char *maker,
                    const char *argument) {
  g_autofree char *type = value->type ? g_strdup_printf("<%s>", value->type) : g_strdup("");
  g_autofree char *text = g_strdup_printf("%s%s(%s)", maker, type, argument);
  edit_add(edit, test_case->sources->len, value->range, text);
}

/* The bytes that a random() gives, or NULL if it does not fill a whole buffer. A Launch does not
 * record which value made an allocation, so this replaces the value by zeros() and sees which
 * allocation changes. */
static GBytes *bytes_of(const Evaluation *evaluation, const Value *value) {
  const char *count = value_item(value, 0)->text;
  g_autoptr(Edit) edit = edit_new();
  replace(edit, evaluation->test_case, value, "zeros", count);
  g_autoptr(Case) zeroed = edit_apply(edit, evaluation->test_case);
  g_autoptr(Evaluation) other = evaluation_new(evaluation->toolchain, zeroed, NULL, NULL);
  for (guint i = 0; other->launch && i < other->launch->allocations->len; i++) {
    const Allocation *ours = &g_array_index(evaluation->launch->allocations, Allocation, i);
    if (!g_bytes_equal(ours->data.bytes,
                       g_array_index(other->launch->allocations, Allocation, i).data.bytes) &&
        g_bytes_get_size(ours->data.bytes) ==
            g_ascii_strtoull(count, NULL, 0) * ours->element->size)
      return g_bytes_ref(ours->data.bytes);
  }
  return NULL;
}

Case *freeze_random(const Toolchain *toolchain, Case *test_case) {
  g_autoptr(Evaluation) evaluation = evaluation_new(toolchain, test_case, NULL, NULL);
  if (!evaluation->launch) return case_ref(test_case);
  g_autoptr(GHashTable) data = case_copy_data(test_case);
  g_autoptr(LaunchSyntax) syntax = launch_syntax_parse(test_case->launch, NULL);
  g_autoptr(Edit) edit = edit_new();
  for (guint i = 0; i < syntax->values->len; i++) {
    const Value *value = syntax->values->pdata[i];
    GBytes *bytes = value->kind == VALUE_RANDOM ? bytes_of(evaluation, value) : NULL;
    if (!bytes) continue;
    /* The user's data files are named without their folders, so none has this name. */
    char *name = g_strdup_printf("random/%u", i);
    g_autofree char *quoted = g_strdup_printf("\"%s\"", name);
    g_hash_table_insert(data, name, bytes);
    replace(edit, test_case, value, "file", quoted);
  }
  g_autoptr(Case) frozen = edit_apply(edit, test_case);
  return case_new(frozen->sources, frozen->launch, data);
}
