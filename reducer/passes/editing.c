#include "reducer/passes/editing.h"

void edit_tokens(Edit *self, const Tree *tree, guint first, guint end, const char *text) {
  if (first < end) {
    edit_add(self, tree->file, tokens_range(tree->tokens, first, end - 1), text);
  } else if (text) {
    guint offset = first ? tokens_at(tree->tokens, first - 1)->range.end : 0;
    edit_add(self, tree->file, (Range){offset, offset}, text);
  }
}

void edit_mark_harmless(Edit *self) {
  self->risk = 0.002;
  self->exposure = 0;
}

void edit_node(Edit *self, const Node *node, const char *text) {
  edit_tokens(self, node->tree, node->first, node->end, text);
}

void edit_token_ref(Edit *self, TokenRef ref, const char *text) {
  edit_add(self, ref.tree->file, token_ref_range(ref), text);
}

gboolean needs_parentheses(NodeKind kind, const Node *place) {
  const Node *parent = place->parent;
  if (kind < NODE_ASSIGNMENT || kind > NODE_UPDATE) return FALSE;
  switch (parent->kind) {
  case NODE_ASSIGNMENT: return FALSE;
  case NODE_TERNARY:
    return kind == NODE_ASSIGNMENT || (kind == NODE_TERNARY && parent->child == place);
  case NODE_BINARY:
  case NODE_UNARY:
  case NODE_CAST: return kind <= NODE_BINARY;
  case NODE_UPDATE:
  case NODE_CALL:
  case NODE_MEMBER:
  case NODE_SUBSCRIPT: return parent->child == place;
  default: return FALSE;
  }
}

char *operand_text(const Node *expression, const Node *place) {
  g_autofree char *text = node_text(expression);
  return needs_parentheses(expression->kind, place) ? g_strconcat("(", text, ")", NULL)
                                                    : g_steal_pointer(&text);
}

/* An operand of an operator binds as tightly as the whole did, so it needs nothing new. */
void edit_hoist(Edit *self, const Node *outer, const Node *inner) {
  gboolean operand =
      inner->parent == outer && outer->kind >= NODE_ASSIGNMENT && outer->kind <= NODE_UPDATE;
  gboolean wrap = !operand && needs_parentheses(inner->kind, outer);
  gboolean suffix_first = inner->first == outer->first;
  if (suffix_first) edit_tokens(self, outer->tree, inner->end, outer->end, wrap ? ")" : NULL);
  edit_tokens(self, outer->tree, outer->first, inner->first, wrap ? "(" : NULL);
  if (!suffix_first) edit_tokens(self, outer->tree, inner->end, outer->end, wrap ? ")" : NULL);
}

/* The space after a comma goes with it. */
void edit_drop_element(Edit *self, const Node *element) {
  const Tokens *tokens = element->tree->tokens;
  Range range = node_range(element);
  if (tokens_is(tokens, element->end, ",") && element->end + 1 < tokens->code->len)
    range.end = tokens_at(tokens, element->end + 1)->range.start;
  else if (element->first && tokens_is(tokens, element->first - 1, ","))
    range.start = tokens_at(tokens, element->first - 1)->range.start;
  edit_add(self, element->tree->file, range, NULL);
}

/* Deletes the named buffers that are used only within `gone`, since a launch may have no unused
 * one. */
static void drop_orphans(Edit *self, const View *view, Range gone) {
  const LaunchSyntax *launch = view->launch;
  for (guint i = 0; i < launch->definitions->len; i++) {
    const Definition *definition = &g_array_index(launch->definitions, Definition, i);
    guint uses = 0, lost = 0;
    for (guint j = 0; j < launch->values->len; j++) {
      const Value *value = launch->values->pdata[j];
      if (value->kind != VALUE_NAME || !g_str_equal(value->text, definition->name) ||
          range_contains(definition->range, value->range))
        continue;
      uses++;
      lost += range_contains(gone, value->range);
    }
    if (definition->variable || !lost || lost < uses || range_contains(definition->range, gone))
      continue;
    edit_add(self, view->launch_file, definition->range, NULL);
    drop_orphans(self, view, definition->range);
  }
}

void edit_drop_value(Edit *self, const View *view, const Value *list, guint index) {
  Range range = value_item(list, index)->range;
  if (index + 1 < list->items->len)
    range.end = value_item(list, index + 1)->range.start;
  else if (index)
    range.start = value_item(list, index - 1)->range.end;
  edit_add(self, view->launch_file, range, NULL);
  drop_orphans(self, view, range);
}

void edit_hoist_value(Edit *self, const View *view, const Value *list, guint index) {
  Range item = value_item(list, index)->range;
  edit_add(self, view->launch_file, (Range){list->range.start, item.start}, NULL);
  edit_add(self, view->launch_file, (Range){item.end, list->range.end}, NULL);
}
