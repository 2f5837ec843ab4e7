#include "grammar/typings.h"

struct Typings {
  GPtrArray *files;      /* for each, a Typing for each node */
  GHashTable *instance;  /* the current instance's Typing by Node; NULL before the first instance */
  GHashTable *ambiguous; /* the Nodes on whose types instances disagree */
  GHashTable *constants; /* by Node; "" where instances disagree */
};

static Typing *typing_of(const Typings *self, const Node *node) {
  return (Typing *)self->files->pdata[node->tree->file] + (node - node->tree->nodes);
}

Typings *typings_new(const GPtrArray *trees) {
  Typings *self = g_new(Typings, 1);
  *self = (Typings){g_ptr_array_new_with_free_func(g_free), NULL, g_hash_table_new(NULL, NULL),
                    g_hash_table_new_full(NULL, NULL, NULL, g_free)};
  for (guint i = 0; i < trees->len; i++) {
    const Tree *tree = trees->pdata[i];
    g_ptr_array_add(self->files, g_new0(Typing, tree->end - tree->nodes));
  }
  return self;
}

void typings_free(Typings *self) {
  g_ptr_array_unref(self->files);
  g_clear_pointer(&self->instance, g_hash_table_unref);
  g_hash_table_unref(self->ambiguous);
  g_hash_table_unref(self->constants);
  g_free(self);
}

static gboolean gives_value(ExpressionForm form, const Node *node) {
  const Tokens *tokens = node->tree->tokens;
  switch (form) {
  case FORM_VALUE: return TRUE;
  case FORM_NAMED_CAST:
    return node->kind == NODE_CALL && node->child && !tokens_is(tokens, node->child->end - 2, "&");
  case FORM_BINARY: return node->kind == NODE_BINARY;
  case FORM_UNARY: return tokens_is_any(tokens, node->first, "- + ! ~");
  case FORM_C_CAST: return !tokens_is(tokens, tokens_closer(tokens, node->first) - 1, "&");
  default: return FALSE;
  }
}

gboolean typings_want_constant(const Node *node) {
  return node->parent && node_size(node) &&
         (node->parent->kind == NODE_CONDITION || node_is_field(node, "condition") ||
          node->kind == NODE_PRIMARY || (node->kind == NODE_CALL && node_size(node) < 40) ||
          tokens_is(node->tree->tokens, node->first, "sizeof"));
}

/* An expression that is not constant in a template may still be constant in each instance. */
static void note_constant(Typings *self, const Node *node, const char *value) {
  const char *earlier = g_hash_table_lookup(self->constants, node);
  if (value || self->instance)
    g_hash_table_insert(self->constants, (gpointer)node,
                        g_strdup(value && (!earlier || g_str_equal(earlier, value)) ? value : ""));
}

/* Conversions have the extent of their operand and come before it, so the operand's own type
 * wins. */
void typings_note(Typings *self, const Node *node, Typing found, ExpressionForm form,
                  const char *constant) {
  Typing *typing =
      self->instance ? g_hash_table_lookup(self->instance, node) : typing_of(self, node);
  gboolean outermost = !typing || !typing->known;
  if (!typing) g_hash_table_insert(self->instance, (gpointer)node, typing = g_new0(Typing, 1));
  found.rvalue = found.size && !found.bit_field && (typing->rvalue || gives_value(form, node));
  *typing = found;
  if (outermost && typings_want_constant(node)) note_constant(self, node, constant);
}

static void merge(gpointer node, gpointer typing, gpointer data) {
  const Typings *self = data;
  const Typing *ours = typing;
  Typing *all = typing_of(self, node);
  if (g_hash_table_contains(self->ambiguous, node)) return;
  if (!all->known) {
    *all = *ours;
  } else if (all->size && ours->size) {
    all->rvalue &= ours->rvalue;
  } else if (all->kind != ours->kind || all->record != ours->record) {
    *all = (Typing){0};
    g_hash_table_add(self->ambiguous, node);
  }
}

void typings_next_instance(Typings *self) {
  if (!self->instance) self->instance = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_hash_table_foreach(self->instance, merge, self);
  g_hash_table_remove_all(self->instance);
}

Typing typings_at(const Typings *self, const Node *node) { return *typing_of(self, node); }

const char *typings_constant(const Typings *self, const Node *node) {
  const char *value = g_hash_table_lookup(self->constants, node);
  return value && *value ? value : NULL;
}
