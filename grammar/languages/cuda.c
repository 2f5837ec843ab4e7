/* C, C++ and CUDA, from tree-sitter's CUDA grammar. Its shapes are those that passes expect, so its
 * nodes go straight into the tree. */
#include "grammar/languages/readers.h"
#include "grammar/macro_mask.h"

#include <tree_sitter/api.h>

const TSLanguage *tree_sitter_cuda(void);

/* The grammar's names for each kind. */
static const char *const NAMES[] = {
    [NODE_SCOPE] = "translation_unit declaration_list",
    [NODE_MEMBERS] = "field_declaration_list",
    [NODE_BLOCK] = "compound_statement",
    [NODE_CASE] = "case_statement",
    [NODE_CONDITIONAL] = "preproc_if preproc_ifdef preproc_else preproc_elif preproc_elifdef",
    [NODE_FUNCTION] = "function_definition",
    [NODE_DECLARATION] = "declaration field_declaration",
    [NODE_TYPEDEF] = "type_definition",
    [NODE_ALIAS] = "alias_declaration",
    [NODE_RECORD] = "struct_specifier class_specifier union_specifier enum_specifier",
    [NODE_TEMPLATE] = "template_declaration",
    [NODE_INSTANTIATION] = "template_instantiation",
    [NODE_NAMESPACE] = "namespace_definition",
    [NODE_LINKAGE] = "linkage_specification",
    [NODE_ASSERTION] = "static_assert_declaration",
    [NODE_DEFINE] = "preproc_def preproc_function_def",
    [NODE_INCLUDE] = "preproc_include",
    [NODE_IF] = "if_statement",
    [NODE_LOOP] = "for_statement for_range_loop while_statement do_statement",
    [NODE_SWITCH] = "switch_statement",
    [NODE_RETURN] = "return_statement",
    [NODE_STATEMENT] = "expression_statement break_statement continue_statement goto_statement "
                       "labeled_statement attributed_statement",
    [NODE_ARGUMENTS] = "argument_list",
    [NODE_PARAMETERS] = "parameter_list",
    [NODE_TEMPLATE_ARGUMENTS] = "template_argument_list",
    [NODE_TEMPLATE_PARAMETERS] = "template_parameter_list",
    [NODE_LIST] = "enumerator_list field_initializer_list lambda_capture_specifier",
    [NODE_INITIALIZERS] = "initializer_list",
    [NODE_ASSIGNMENT] = "assignment_expression comma_expression",
    [NODE_TERNARY] = "conditional_expression",
    [NODE_BINARY] = "binary_expression",
    [NODE_UNARY] = "unary_expression pointer_expression sizeof_expression",
    [NODE_CAST] = "cast_expression",
    [NODE_UPDATE] = "update_expression",
    [NODE_CALL] = "call_expression compound_literal_expression",
    [NODE_SUBSCRIPT] = "subscript_expression",
    [NODE_MEMBER] = "field_expression",
    [NODE_PARENTHESES] = "parenthesized_expression",
    [NODE_PRIMARY] = "qualified_identifier template_function alignof_expression",
    [NODE_LAMBDA] = "lambda_expression",
    [NODE_NAME] = "identifier",
    [NODE_LITERAL] = "number_literal char_literal string_literal true false null",
    [NODE_ELSE] = "else_clause",
    [NODE_CONDITION] = "condition_clause",
    [NODE_PARAMETER] = "parameter_declaration optional_parameter_declaration "
                       "type_parameter_declaration optional_type_parameter_declaration",
    [NODE_INITIALIZED] = "init_declarator",
    [NODE_ARRAY] = "array_declarator",
    [NODE_POINTER] = "pointer_declarator reference_declarator abstract_pointer_declarator "
                     "abstract_reference_declarator",
    [NODE_SIGNATURE] = "function_declarator abstract_function_declarator",
    [NODE_TYPE] =
        "type_identifier primitive_type sized_type_specifier template_type dependent_type "
        "decltype placeholder_type_specifier",
    [NODE_SPECIFIER] = "type_qualifier storage_class_specifier base_class_clause noexcept "
                       "attribute_declaration explicit_function_specifier",
};

static gpointer map_symbols(G_GNUC_UNUSED gpointer data) {
  const TSLanguage *language = tree_sitter_cuda();
  guint count = ts_language_symbol_count(language);
  NodeKind *kinds = g_new0(NodeKind, count);
  for (guint kind = 0; kind < G_N_ELEMENTS(NAMES); kind++) {
    g_auto(GStrv) names = g_strsplit(NAMES[kind] ? NAMES[kind] : "", " ", -1);
    for (guint symbol = 0; symbol < count; symbol++)
      if (g_strv_contains((const char **)names, ts_language_symbol_name(language, symbol)))
        kinds[symbol] = kind;
  }
  return kinds;
}

static NodeKind kind_of(TSNode node) {
  static GOnce kinds = G_ONCE_INIT;
  if (ts_node_is_error(node)) return NODE_ERROR;
  return ((const NodeKind *)g_once(&kinds, map_symbols, NULL))[ts_node_symbol(node)];
}

/* Widens a node over the masked decorations before it, and over a `;` or `:` after it that the
 * grammar leaves out. */
static void widen(Node *self, const char *masked) {
  const Tokens *tokens = self->tree->tokens;
  if (self->kind == NODE_LOOP || self->kind == NODE_FUNCTION || self->kind == NODE_DECLARATION ||
      self->kind == NODE_PARAMETER || node_is_item(self))
    while (self->first > self->parent->first &&
           masked[tokens_at(tokens, self->first - 1)->range.start] == ' ')
      self->first--;
  if (node_is_item(self) && (self->kind == NODE_RECORD || self->kind == NODE_OTHER) &&
      tokens_is_any(tokens, self->end, "; :") && !tokens_at(tokens, self->first)->in_directive)
    self->end = MIN(self->end + 1, self->parent->end);
}

/* Adds the node at tree-sitter's cursor and returns it; or NULL if it is unnamed or has no
 * tokens. */
static Node *add_node(Tree *self, const TSTreeCursor *cursor, Node *parent, Node *previous,
                      const char *masked) {
  TSNode parsed = ts_tree_cursor_current_node(cursor);
  if (!ts_node_is_named(parsed)) return NULL;
  const char *field = ts_tree_cursor_current_field_name(cursor);
  Node node = {kind_of(parsed),
               field ? field : "",
               tokens_find(self->tokens, ts_node_start_byte(parsed)),
               MIN(tokens_find(self->tokens, ts_node_end_byte(parsed)), parent->end),
               parent,
               .tree = self};
  if (node.first >= node.end) return NULL;
  if (node.kind == NODE_FUNCTION || node.kind == NODE_LAMBDA || node.kind == NODE_BLOCK ||
      node.kind == NODE_LOOP)
    node.reach = REACH_DECLARED;
  widen(&node, masked);
  if (previous) node.first = MAX(node.first, previous->end);
  if (node.first >= node.end) return NULL;
  *(previous ? &previous->next : &parent->child) = self->end;
  *self->end = node;
  return self->end++;
}

/* Adds all nodes below the root. It does not recurse, since generated code nests deeply. */
static void add_nodes(Tree *self, TSNode root, const char *masked) {
  TSTreeCursor cursor = ts_tree_cursor_new(root);
  Node *parent = self->nodes, *previous = NULL;
  for (gboolean more = ts_tree_cursor_goto_first_child(&cursor); more;) {
    Node *node = add_node(self, &cursor, parent, previous, masked);
    if (node && ts_tree_cursor_goto_first_child(&cursor)) {
      parent = node;
      previous = NULL;
      continue;
    }
    if (node) previous = node;
    while (!(more = ts_tree_cursor_goto_next_sibling(&cursor)) && parent->parent) {
      ts_tree_cursor_goto_parent(&cursor);
      previous = parent;
      parent = parent->parent;
    }
  }
  ts_tree_cursor_delete(&cursor);
}

void cuda_parse(Tree *self, const MacroMask *mask) {
  g_autofree char *text = macro_mask_apply(mask, self->tokens, self->decorations);
  TSParser *parser = ts_parser_new();
  ts_parser_set_language(parser, tree_sitter_cuda());
  TSTree *parsed = ts_parser_parse_string(parser, NULL, text, self->tokens->source->length);
  TSNode root = ts_tree_root_node(parsed);
  self->nodes = self->end = g_new(Node, ts_node_descendant_count(root));
  *self->end++ = (Node){NODE_SCOPE, "", 0, self->tokens->code->len, .tree = self};
  add_nodes(self, root, text);
  ts_tree_delete(parsed);
  ts_parser_delete(parser);
}
