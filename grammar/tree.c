#include "grammar/tree.h"

#include "grammar/languages/readers.h"

static gboolean holds_items(const Node *self) {
  return self->kind >= NODE_SCOPE && self->kind <= NODE_CONDITIONAL;
}

static void find_owners(Tree *self) {
  for (Node *node = self->nodes; node < self->end; node++) {
    guint token = node->first;
    for (const Node *child = node->child;; token = child->end, child = child->next) {
      while (token < (child ? child->first : node->end)) self->owners[token++] = node;
      if (!child) break;
    }
  }
}

static void tree_free(gpointer data) {
  Tree *self = data;
  g_free(self->nodes);
  g_free(self->owners);
  g_array_unref(self->decorations);
  g_free(self);
}

/* A C or C++ case may call its headers anything. A loaded grammar is for files like the main one.
 */
static const Language *choose_language(const Tokens *tokens, const Tokens *main,
                                       const Language *language) {
  const Language *own = tokens->language;
  return own == main->language || (language->clang && (own->is_text || own->clang)) ? language
                                                                                    : own;
}

GPtrArray *tree_array_new(const GPtrArray *files, const Language *language) {
  GPtrArray *trees = g_ptr_array_new_with_free_func(tree_free);
  g_autoptr(MacroMask) mask = NULL;
  for (guint file = 0; file < files->len; file++) {
    const Tokens *tokens = files->pdata[file];
    Tree *self = g_new(Tree, 1);
    *self = (Tree){file, tokens, .owners = g_new(Node *, tokens->code->len + 1),
                   .decorations = g_array_new(FALSE, FALSE, sizeof(Range)),
                   .language = choose_language(tokens, files->pdata[0], language)};
    g_autoptr(TreeBuilder) builder =
        self->language->parse ? tree_builder_new(tokens, self->language) : NULL;
    if (builder)
      tree_builder_finish(builder, self);
    else
      cuda_parse(self, mask ? mask : (mask = macro_mask_new(files, language)));
    find_owners(self);
    g_ptr_array_add(trees, self);
  }
  return trees;
}

gboolean tree_is_c_at(const Tree *self, guint token) {
  return !self->language->parse ||
         (token < self->tokens->code->len && tokens_at(self->tokens, token)->embedded);
}

Range node_range(const Node *self) {
  return tokens_span(self->tree->tokens, self->first, self->end - 1);
}

char *node_text(const Node *self) {
  return source_slice(self->tree->tokens->source, node_range(self));
}

gboolean node_contains(const Node *self, const Node *inner) {
  return self->tree == inner->tree && self <= inner && inner->end <= self->end;
}

const Node *node_field(const Node *self, const char *field) {
  const Node *child = self ? self->child : NULL;
  while (child && !g_str_equal(child->field, field)) child = child->next;
  return child;
}

const Node *node_child(const Node *self, NodeKind kind) {
  const Node *child = self ? self->child : NULL;
  while (child && child->kind != kind) child = child->next;
  return child;
}

const Node *node_nth(const Node *self, guint position) {
  const Node *child = self ? self->child : NULL;
  for (; child && position; position--) child = child->next;
  return child;
}

const Node *node_enclosing(const Node *self, NodeKind kind) {
  while (self && self->kind != kind) self = self->parent;
  return self;
}

gboolean node_is_item(const Node *self) {
  return self->parent && holds_items(self->parent) && !*self->field;
}

gboolean node_is_expression(const Node *self) {
  if (!self || self->kind < NODE_INITIALIZERS || self->kind > NODE_LITERAL) return FALSE;
  if (tokens_at(self->tree->tokens, self->first)->in_directive) return FALSE;
  if (self->kind != NODE_NAME && self->kind != NODE_PRIMARY) return TRUE;
  if (self->tree->language->parse && self->parent->kind == NODE_SPECIFIER) return FALSE;
  return !node_is_field(self, "declarator") && !node_is_field(self, "name") &&
         !node_is_field(self, "type") && self->parent->kind != NODE_POINTER &&
         self->parent->kind != NODE_LIST;
}

gboolean node_is_written(const Node *self) {
  while (node_is(self->parent, NODE_PARENTHESES)) self = self->parent;
  const Node *parent = self->parent;
  const Tokens *tokens = self->tree->tokens;
  return node_is(parent, NODE_UPDATE) || node_is_field(self, "target") ||
         (node_is(parent, NODE_UNARY) && tokens_is(tokens, parent->first, "&")) ||
         (node_is(parent, NODE_ASSIGNMENT) && parent->child == self &&
          !tokens_is(tokens, self->end, ","));
}
