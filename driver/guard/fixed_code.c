#include "driver/guard/fixed_code.h"

#include "grammar/device_code.h"
#include "grammar/parse.h"

struct FixedCode {
  GHashTable *spellings;
  gboolean device_may_change;
};

static void collect(const FixedCode *self, const Node *parent, GHashTable *spellings) {
  for (const Node *node = parent->child; node; node = node->next)
    if (node->kind == NODE_SCOPE || node->kind == NODE_NAMESPACE || node->kind == NODE_LINKAGE)
      collect(self, node, spellings);
    else if (!self->device_may_change || !is_device_function(node))
      g_hash_table_add(spellings, node_spelling(node));
}

static GHashTable *list_spellings(const FixedCode *self, const Case *test_case) {
  g_autoptr(GPtrArray) files = tokens_array_new(test_case->sources);
  g_autoptr(GPtrArray) trees = tree_array_new(files, language_of(test_case->sources));
  GHashTable *spellings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < trees->len; i++)
    collect(self, ((const Tree *)trees->pdata[i])->nodes, spellings);
  return spellings;
}

FixedCode *fixed_code_new(const Case *input, gboolean device_may_change) {
  FixedCode *self = g_new(FixedCode, 1);
  self->device_may_change = device_may_change;
  self->spellings = list_spellings(self, input);
  return self;
}

void fixed_code_free(FixedCode *self) {
  g_hash_table_unref(self->spellings);
  g_free(self);
}

static gboolean is_new(gpointer spelling, G_GNUC_UNUSED gpointer value, gpointer known) {
  return !g_hash_table_contains(known, spelling);
}

gboolean fixed_code_admits(const FixedCode *self, const Case *candidate) {
  g_autoptr(GHashTable) spellings = list_spellings(self, candidate);
  return !g_hash_table_find(spellings, is_new, self->spellings);
}
