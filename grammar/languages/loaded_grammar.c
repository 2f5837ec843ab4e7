/* A tree-sitter grammar that the user gives in --grammar. Its nodes are sorted into kinds by the
 * names that grammars customarily give them. */
#include "base/error.h"
#include "grammar/languages/shape_rules.h"

#include <gmodule.h>

static gboolean is_wrapped(const TreeBuilder *builder, const Draft *draft) {
  return tokens_is_any(builder->tokens, draft->first, "( [ {") &&
         tokens_closer(builder->tokens, draft->first) + 1 == draft->end;
}

/* Makes a block's contents, without its brackets, a branch: something that may replace the
 * statement around it. */
static void shape_block(TreeBuilder *builder, Draft *draft) {
  shape_gather_items(builder, draft, 0, draft->children->len, NODE_SUITE, "branch");
}

/* Passes count on an operator to have operands. */
static void shape_operation(TreeBuilder *builder, Draft *draft) {
  gboolean well_formed = draft->kind == NODE_PARENTHESES
                             ? is_wrapped(builder, draft) && draft->children->len == 1
                             : draft->children->len > (draft->kind == NODE_UNARY ? 0 : 1);
  if (!well_formed) draft->kind = NODE_PRIMARY;
}

static gboolean is_block(const Draft *draft) {
  return draft->children->len == 1 && draft_child(draft, 0)->kind == NODE_SUITE;
}

/* In any other node, children separated by commas become a list. Statements, and children on lines
 * of their own, become items. */
static void shape_other(TreeBuilder *builder, Draft *draft) {
  const Tokens *tokens = builder->tokens;
  for (guint i = 0; i < draft->children->len; i++) {
    guint end = i + 1;
    while (end < draft->children->len && tokens_is(tokens, draft_child(draft, end)->first - 1, ","))
      end++;
    if (end > i + 1) {
      tree_builder_wrap(builder, draft, i, end, NODE_LIST, "");
      continue;
    }
    const Draft *child;
    for (end = i; (child = draft_child(draft, end)); end++)
      if (child->first == draft->first ||
          !(g_str_has_suffix(child->type, "statement") ||
            tokens_at(tokens, child->first)->starts_line) ||
          is_block(child) || child->kind == NODE_ELSE)
        break;
    shape_gather_items(builder, draft, i, end, NODE_SUITE, "branch");
  }
}

static const ShapeRule RULES[] = {
    {".*comment", RULE_DISSOLVE, NULL},
    {"(.*_)?(block|body|suite|statements|statement_list|declaration_list)|compound_statement",
     NODE_OTHER, shape_block},
    {"else.*|elif.*|elsif.*", NODE_ELSE, shape_other},
    {".*(modifiers?|qualifier|annotation|decorator|attribute_item)", NODE_SPECIFIER, shape_other},
    {"(binary|math|relational|logical|boolean|comparison)(_expression|_operator)?", NODE_BINARY,
     shape_operation},
    {"(unary|not)(_expression|_operator)?", NODE_UNARY, shape_operation},
    {"parenthesized_.*", NODE_PARENTHESES, shape_operation},
    {"(.*_)?(call|invocation)(_expression)?", NODE_CALL, shape_operation},
    {"(index|subscript|field|member|selector)_expression|subscript", NODE_SUBSCRIPT,
     shape_operation},
    {"(simple_)?identifier", NODE_NAME, NULL},
    {".*literal|number|integer|float|string", NODE_LITERAL, NULL},
    {".*", NODE_OTHER, shape_other},
    {0},
};

static void parse(TreeBuilder *builder) {
  g_autofree ShapeRules *rules = shape_rules_new(builder->language->grammar, RULES);
  shape_rules_parse(rules, builder, builder->tokens->source->text);
}

/* The library's one function is called tree_sitter_NAME, whatever the file is called. */
static const TSLanguage *find_grammar(GModule *module, const char *bytes, gsize length) {
  static const char PREFIX[] = "tree_sitter_";
  const TSLanguage *(*function)(void) = NULL;
  for (const char *at = bytes; (at = memmem(at, bytes + length - at, PREFIX, strlen(PREFIX))); at++)
    if (!strstr(at, "_external_scanner_") && g_module_symbol(module, at, (gpointer *)&function))
      return function();
  return NULL;
}

Language *language_load(const char *path, GError **error) {
  g_autofree char *whole = g_canonicalize_filename(path, NULL), *bytes = NULL;
  gsize length;
  if (!g_file_get_contents(whole, &bytes, &length, NULL))
    return FAIL_NULL(error, ERROR_INPUT, "--grammar: cannot read %s", path);
  GModule *module = g_module_open(whole, G_MODULE_BIND_LOCAL);
  if (!module)
    return FAIL_NULL(error, ERROR_INPUT, "--grammar: %s; `tree-sitter build` makes such a library",
                     g_module_error());
  const TSLanguage *grammar = find_grammar(module, bytes, length);
  if (!grammar)
    return FAIL_NULL(error, ERROR_INPUT,
                     "--grammar: %s has no function tree_sitter_NAME, so it is no grammar", path);
  guint version = ts_language_abi_version(grammar);
  if (version < TREE_SITTER_MIN_COMPATIBLE_LANGUAGE_VERSION ||
      version > TREE_SITTER_LANGUAGE_VERSION)
    return FAIL_NULL(error, ERROR_INPUT,
                     "--grammar: %s has tree-sitter's ABI %u; generate it again with --abi %d",
                     path, version, TREE_SITTER_LANGUAGE_VERSION);
  return g_memdup2(&(Language){"", .parse = parse, .is_text = TRUE, .grammar = grammar},
                   sizeof(Language));
}
