#include "grammar/tree.h"

static gboolean holds_items(const Node *self) {
  return self->kind >= NODE_SCOPE && self->kind <= NODE_CONDITIONAL;
}

gboolean tree_is_c_at(const Tree *self, guint token) {
  return !self->language->parse ||
         (token < self->tokens->code->len && tokens_at(self->tokens, token)->embedded);
}

Range node_range(const Node *self) {
  return tokens_range(self->tree->tokens, self->first, self->end - 1);
}

char *node_text(const Node *self) {
  return source_slice(self->tree->tokens->source, node_range(self));
}

char *node_spelling(const Node *self) {
  const Tokens *tokens = self->tree->tokens;
  GString *text = g_string_new(NULL);
  for (guint i = self->first; i < self->end; i++) {
    Range range = tokens_at(tokens, i)->range;
    if (i > self->first) g_string_append_c(text, ' ');
    g_string_append_len(text, tokens->source->text + range.start, range.end - range.start);
  }
  return g_string_free(text, FALSE);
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
