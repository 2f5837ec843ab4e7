#include "grammar/tree_builder.h"

static void draft_free(gpointer data) {
  g_ptr_array_unref(((Draft *)data)->children);
  g_free(data);
}

TreeBuilder *tree_builder_new(const Tokens *tokens, const Language *language) {
  TreeBuilder *self = g_new(TreeBuilder, 1);
  *self = (TreeBuilder){tokens, language, NULL, g_ptr_array_new_with_free_func(draft_free)};
  self->root = tree_builder_draft(self, NODE_SCOPE, 0, tokens->code->len);
  language->parse(self);
  return self;
}

void tree_builder_free(TreeBuilder *self) {
  g_ptr_array_unref(self->drafts);
  g_free(self);
}

static void add_children(Tree *tree, Node *parent, const Draft *draft, guint depth) {
  Node *previous = NULL;
  for (guint i = 0; i < draft->children->len && depth < 4 * DEEPEST_DRAFT; i++) {
    const Draft *child = draft->children->pdata[i];
    Node node = {child->kind,
                 child->field,
                 MAX(child->first, previous ? previous->end : parent->first),
                 MIN(child->end, parent->end),
                 parent,
                 .tree = tree,
                 .reach = child->reach};
    if (node.first >= node.end) continue;
    if (node_is_item(&node) && node.end < parent->end && tokens_is(tree->tokens, node.end, ";") &&
        !tokens_at(tree->tokens, node.end)->embedded)
      node.end++;
    *(previous ? &previous->next : &parent->child) = tree->end;
    *(previous = tree->end++) = node;
    add_children(tree, previous, child, depth + 1);
  }
}

void tree_builder_finish(const TreeBuilder *self, Tree *tree) {
  tree->nodes = tree->end = g_new(Node, self->drafts->len);
  *tree->end++ = (Node){NODE_SCOPE, "", 0, self->tokens->code->len, .tree = tree};
  add_children(tree, tree->nodes, self->root, 0);
}

Draft *tree_builder_draft(TreeBuilder *self, NodeKind kind, guint first, guint end) {
  Draft *draft = g_new(Draft, 1);
  *draft = (Draft){kind, "", first, end, REACH_NONE, "", "", g_ptr_array_new()};
  g_ptr_array_add(self->drafts, draft);
  return draft;
}

Draft *tree_builder_wrap(TreeBuilder *self, Draft *parent, guint from, guint to, NodeKind kind,
                         const char *field) {
  if (from >= to || to > parent->children->len) return NULL;
  Draft **children = (Draft **)parent->children->pdata;
  Draft *wrapper = tree_builder_draft(self, kind, children[from]->first, children[to - 1]->end);
  wrapper->field = field;
  for (guint i = from; i < to; i++) g_ptr_array_add(wrapper->children, children[i]);
  children[from] = wrapper;
  if (to - from > 1) g_ptr_array_remove_range(parent->children, from + 1, to - from - 1);
  return wrapper;
}

Draft *draft_add(Draft *self, Draft *child, const char *field) {
  if (!child) return NULL;
  child->field = field;
  g_ptr_array_add(self->children, child);
  self->first = MIN(self->first, child->first);
  self->end = MAX(self->end, child->end);
  return child;
}

void draft_dissolve(Draft *self, guint index) {
  const Draft *child = g_ptr_array_remove_index(self->children, index);
  for (guint i = 0; i < child->children->len; i++)
    g_ptr_array_insert(self->children, index + i, child->children->pdata[i]);
}

gboolean draft_is(const Draft *self, const char *types) {
  return self && is_among_words(self->type, strlen(self->type), types, FALSE);
}

Draft *draft_child(const Draft *self, int index) {
  if (!self) return NULL;
  guint position = index < 0 ? self->children->len + index : (guint)index;
  return position < self->children->len ? self->children->pdata[position] : NULL;
}
