#include "grammar/languages/shape_rules.h"

struct ShapeRules {
  const TSLanguage *grammar;
  const ShapeRule *by_symbol[];
};

ShapeRules *shape_rules_new(const TSLanguage *grammar, const ShapeRule *rules) {
  guint count = ts_language_symbol_count(grammar);
  ShapeRules *self = g_malloc0(sizeof(ShapeRules) + count * sizeof(ShapeRule *));
  self->grammar = grammar;
  for (const ShapeRule *rule = rules; rule->types; rule++) {
    g_autofree char *whole = g_strdup_printf("^(%s)$", rule->types);
    g_autoptr(GRegex) pattern = g_regex_new(whole, G_REGEX_RAW, 0, NULL);
    for (guint symbol = 0; symbol < count; symbol++)
      if (!self->by_symbol[symbol] &&
          g_regex_match(pattern, ts_language_symbol_name(grammar, symbol), 0, NULL))
        self->by_symbol[symbol] = rule;
  }
  return self;
}

static void add_children(const ShapeRules *self, TreeBuilder *builder, TSTreeCursor *cursor,
                         Draft *parent, guint depth);

/* A token that the parser had to make up makes its parent an error. */
static void add_node(const ShapeRules *self, TreeBuilder *builder, TSTreeCursor *cursor,
                     Draft *parent, guint depth) {
  TSNode node = ts_tree_cursor_current_node(cursor);
  if (ts_node_is_missing(node) && parent != builder->root) parent->kind = NODE_ERROR;
  gboolean broken = ts_node_is_error(node);
  if (!ts_node_is_named(node) || (ts_node_is_extra(node) && !broken)) return;
  const ShapeRule *rule = broken ? NULL : self->by_symbol[ts_node_symbol(node)];
  if (rule && rule->kind == RULE_DISSOLVE) {
    add_children(self, builder, cursor, parent, depth);
    return;
  }
  Draft *draft = tree_builder_draft(builder,
                                    broken ? NODE_ERROR
                                    : rule ? rule->kind
                                           : NODE_OTHER,
                                    tokens_find(builder->tokens, ts_node_start_byte(node)),
                                    tokens_find(builder->tokens, ts_node_end_byte(node)));
  const char *role = ts_tree_cursor_current_field_name(cursor);
  draft->type = ts_node_type(node);
  draft->role = role ? role : "";
  if (g_str_equal(draft->role, "condition")) draft->field = role;
  add_children(self, builder, cursor, draft, depth);
  if (rule && rule->shape && draft->kind != NODE_ERROR && draft->first < draft->end)
    rule->shape(builder, draft);
  if (draft->first < draft->end) g_ptr_array_add(parent->children, draft);
}

static void add_children(const ShapeRules *self, TreeBuilder *builder, TSTreeCursor *cursor,
                         Draft *parent, guint depth) {
  if (depth > DEEPEST_DRAFT || !ts_tree_cursor_goto_first_child(cursor)) return;
  do add_node(self, builder, cursor, parent, depth + 1);
  while (ts_tree_cursor_goto_next_sibling(cursor));
  ts_tree_cursor_goto_parent(cursor);
}

/* Some grammars need the last line to end. */
void shape_rules_parse(const ShapeRules *self, TreeBuilder *builder, const char *text) {
  TSParser *parser = ts_parser_new();
  ts_parser_set_language(parser, self->grammar);
  g_autofree char *ended = g_strconcat(text, "\n", NULL);
  TSTree *parsed = ts_parser_parse_string(parser, NULL, ended, strlen(ended));
  TSNode root = ts_tree_root_node(parsed);
  TSTreeCursor cursor = ts_tree_cursor_new(root);
  add_children(self, builder, &cursor, builder->root, 0);
  shape_as_items(builder, builder->root);
  if (ts_node_is_error(root)) {
    Draft *all = tree_builder_draft(builder, NODE_ERROR, 0, builder->root->end);
    g_ptr_array_extend(all->children, builder->root->children, NULL, NULL);
    g_ptr_array_set_size(builder->root->children, 0);
    draft_add(builder->root, all, "");
  }
  ts_tree_cursor_delete(&cursor);
  ts_tree_delete(parsed);
  ts_parser_delete(parser);
}

void shape_as_items(TreeBuilder *builder, Draft *draft) {
  for (guint i = 0; i < draft->children->len; i++) {
    draft_child(draft, i)->field = "";
    if (draft_is_expression(draft_child(draft, i)))
      tree_builder_wrap(builder, draft, i, i + 1, NODE_STATEMENT, "");
  }
}

Draft *shape_gather_items(TreeBuilder *builder, Draft *parent, guint from, guint to, NodeKind kind,
                          const char *field) {
  Draft *holder = tree_builder_wrap(builder, parent, from, to, kind, field);
  if (holder) shape_as_items(builder, holder);
  return holder;
}

Draft *draft_role(const Draft *self, const char *role) {
  for (guint i = 0; i < self->children->len; i++)
    if (g_str_equal(draft_child(self, i)->role, role)) return draft_child(self, i);
  return NULL;
}

void shape_as_optional(TreeBuilder *builder, Draft *parent, guint index) {
  Draft *option = tree_builder_wrap(builder, parent, index, index + 1, NODE_SPECIFIER, "");
  if (option && index) option->first = draft_child(parent, index - 1)->end;
}

static void mark_word(Draft *word, const char *field) {
  if (!word || word->kind != NODE_NAME) return;
  word->kind = NODE_OTHER;
  word->field = field;
}

void shape_as_member(G_GNUC_UNUSED TreeBuilder *builder, Draft *draft) {
  if (draft->children->len > 1) mark_word(draft_child(draft, -1), "field");
}

void shape_as_keyword(G_GNUC_UNUSED TreeBuilder *builder, Draft *draft) {
  mark_word(draft_child(draft, 0), "key");
}

void shape_bound_names(Draft *pattern, const char *field) {
  if (!pattern) return;
  if (draft_is(pattern, "identifier")) {
    pattern->kind = NODE_NAME;
    pattern->field = field;
  } else if (pattern->kind == NODE_OTHER || pattern->kind == NODE_PRIMARY ||
             pattern->kind == NODE_PARENTHESES) {
    shape_bound_names(draft_child(pattern, 0), field);
  } else if (pattern->kind == NODE_INITIALIZERS || pattern->kind == NODE_BINARY) {
    for (guint i = 0; i < pattern->children->len; i++)
      shape_bound_names(draft_child(pattern, i), field);
  } else if (pattern->kind == NODE_SUBSCRIPT || pattern->kind == NODE_MEMBER) {
    pattern->field = "target";
  }
}

void shape_as_parameters(TreeBuilder *builder, Draft *list) {
  list->kind = NODE_PARAMETERS;
  list->field = "";
  for (guint i = 0; i < list->children->len; i++) {
    Draft *parameter = draft_child(list, i);
    shape_bound_names(parameter, "declarator");
    if (parameter->kind == NODE_PRIMARY ||
        (parameter->kind == NODE_OTHER && draft_child(parameter, 0)))
      parameter->kind = NODE_PARAMETER;
    else
      tree_builder_wrap(builder, list, i, i + 1, NODE_PARAMETER, "");
  }
}
