/* Python, from its tree-sitter grammar. CUDA source in a string gets the tree that it would have in
 * a file. */
#include "grammar/languages/readers.h"
#include "grammar/languages/shape_rules.h"
#include "grammar/parse.h"

const TSLanguage *tree_sitter_python(void);

/* Gives a field to a draft's block, and returns the block. A draft without one is an error: the
 * grammar lets a block be empty, and Python does not. */
static Draft *mark_block(Draft *draft, const char *field) {
  for (guint i = 0; i < draft->children->len; i++)
    if (draft_is(draft_child(draft, i), "block")) {
      draft_child(draft, i)->field = field;
      return draft_child(draft, i);
    }
  draft->kind = NODE_ERROR;
  return NULL;
}

static void shape_compound(G_GNUC_UNUSED TreeBuilder *builder, Draft *draft) {
  mark_block(draft, draft->kind == NODE_IF           ? "consequence"
                    : draft->kind == NODE_LOOP       ? "body"
                    : draft_is(draft, "else_clause") ? ""
                                                     : "branch");
}

static void shape_binder(G_GNUC_UNUSED TreeBuilder *builder, Draft *draft) {
  shape_bound_names(draft_role(draft, "left"), "declarator");
}

static void shape_for(TreeBuilder *builder, Draft *draft) {
  draft->reach = REACH_DECLARED;
  shape_binder(builder, draft);
  shape_compound(builder, draft);
}

static void shape_comprehension(G_GNUC_UNUSED TreeBuilder *builder, Draft *draft) {
  draft->reach = REACH_DECLARED;
}

static void make_annotation_optional(TreeBuilder *builder, Draft *draft) {
  for (guint i = 1; i < draft->children->len; i++)
    if (draft_is(draft_child(draft, i), "type")) shape_as_optional(builder, draft, i);
}

static void shape_function(TreeBuilder *builder, Draft *draft) {
  make_annotation_optional(builder, draft);
  draft->reach = REACH_ASSIGNED;
  Draft *body = mark_block(draft, "body");
  if (body) body->kind = NODE_BLOCK;
  shape_bound_names(draft_child(draft, 0), "declarator");
  Draft *signature = tree_builder_wrap(builder, draft, 0, 2, NODE_SIGNATURE, "");
  Draft *list = draft_child(signature, 1), *object = draft_child(list, 0);
  /* `self` is left out of the parameter list, since calls pass no argument for it. */
  if (object && tokens_is_any(builder->tokens, object->first, "self cls")) {
    g_ptr_array_insert(signature->children, 1, g_ptr_array_remove_index(list->children, 0));
    list->first = object->end;
  }
}

static void shape_lambda(G_GNUC_UNUSED TreeBuilder *builder, Draft *draft) {
  draft->reach = REACH_ASSIGNED;
}

static void shape_class(G_GNUC_UNUSED TreeBuilder *builder, Draft *draft) {
  shape_bound_names(draft_child(draft, 0), "declarator");
  Draft *members = mark_block(draft, "body"), *bases = draft_role(draft, "superclasses");
  if (bases) bases->kind = NODE_SPECIFIER;
  if (members) members->kind = NODE_MEMBERS;
  for (guint i = 0; members && i < members->children->len; i++) {
    Draft *member = draft_child(members, i);
    if (!draft_is(draft_child(member, 0), "assignment")) continue;
    member->kind = NODE_DECLARATION;
    draft_dissolve(member, 0);
    shape_bound_names(draft_child(member, 0), "declarator");
  }
}

/* A decorated definition takes the kind of the definition within it. */
static void shape_decorated(G_GNUC_UNUSED TreeBuilder *builder, Draft *draft) {
  const Draft *definition = draft_child(draft, -1);
  if (!definition) return;
  draft->kind = definition->kind;
  draft->reach = definition->reach;
  draft_dissolve(draft, draft->children->len - 1);
}

static void shape_assignment(TreeBuilder *builder, Draft *draft) {
  make_annotation_optional(builder, draft);
  shape_bound_names(draft_child(draft, 0), "target");
}

static void shape_alias(G_GNUC_UNUSED TreeBuilder *builder, Draft *draft) {
  shape_bound_names(draft_child(draft, -1), "target");
}

static void shape_global(G_GNUC_UNUSED TreeBuilder *builder, Draft *draft) {
  for (guint i = 0; i < draft->children->len; i++)
    shape_bound_names(draft_child(draft, i), "global");
}

/* The words of a dotted name are not variables, unless an import declares the first one. */
static void shape_path(G_GNUC_UNUSED TreeBuilder *builder, Draft *draft) {
  for (guint i = 0; i < draft->children->len; i++) {
    draft_child(draft, i)->kind = NODE_OTHER;
    draft_child(draft, i)->field = "field";
  }
}

static void shape_import(TreeBuilder *builder, Draft *draft) {
  guint from = draft_role(draft, "module_name") != NULL;
  for (guint i = from; i < draft->children->len; i++) {
    Draft *name = draft_child(draft, i);
    shape_bound_names(draft_child(name, draft_is(name, "aliased_import") ? -1 : 0), "declarator");
  }
  if (draft->children->len > from + 1)
    tree_builder_wrap(builder, draft, from, draft->children->len, NODE_LIST, "");
}

/* `kernel[grid](x)` is a call of the kernel. */
static void shape_call(G_GNUC_UNUSED TreeBuilder *builder, Draft *draft) {
  Draft *callee = draft_child(draft, 0), *arguments = draft_child(draft, 1);
  if (draft_is(arguments, "argument_list")) arguments->field = "arguments";
  if (draft_is(callee, "subscript") && draft_is(draft_child(callee, 0), "identifier"))
    draft_child(callee, 0)->field = "name";
}

static void add_copies(TreeBuilder *builder, Draft *parent, const Node *original, guint offset,
                       guint depth) {
  for (const Node *node = original->child; node && depth < DEEPEST_DRAFT; node = node->next) {
    Draft *copy = tree_builder_draft(builder, node->kind, node->first + offset, node->end + offset);
    copy->reach = node->reach;
    add_copies(builder, draft_add(parent, copy, node->field), node, offset, depth + 1);
  }
}

static void add_cuda(TreeBuilder *builder, Draft *string) {
  guint start = tokens_at(builder->tokens, string->first)->range.end;
  g_autoptr(GPtrArray) sources = source_array_new();
  g_ptr_array_add(sources,
                  source_new(".cu", builder->tokens->source->text + start,
                             tokens_at(builder->tokens, string->end - 1)->range.start - start));
  g_autoptr(GPtrArray) files = tokens_array_new(sources),
                       trees = tree_array_new(files, language_of(sources));
  Draft *scope = tree_builder_draft(builder, NODE_SCOPE, string->first + 1, string->end - 1);
  scope->reach = REACH_DECLARED;
  add_copies(builder, scope, ((const Tree *)trees->pdata[0])->nodes, scope->first, 0);
  draft_add(string, scope, "");
}

static void shape_string(TreeBuilder *builder, Draft *draft) {
  if (draft->end - draft->first == 1) return;
  gboolean cuda = tokens_at(builder->tokens, draft->end - 1)->embedded;
  draft->kind = cuda ? NODE_PRIMARY : NODE_CAST;
  if (cuda) add_cuda(builder, draft);
}

static const ShapeRule RULES[] = {
    {"string_(start|content|end)|escape_.*|interpolation|format_(specifier|expression)|"
     "type_conversion",
     RULE_DISSOLVE, NULL},
    {"block", NODE_SUITE, NULL},
    {"function_definition", NODE_FUNCTION, shape_function},
    {"class_definition", NODE_RECORD, shape_class},
    {"decorated_definition", NODE_OTHER, shape_decorated},
    {"decorator|if_clause", NODE_SPECIFIER, NULL},
    {"import_(from_)?statement", NODE_DECLARATION, shape_import},
    {"dotted_name", NODE_OTHER, shape_path},
    {"if_statement", NODE_IF, shape_compound},
    {"(elif|else|except|finally)_clause", NODE_ELSE, shape_compound},
    {"(try|with)_statement|case_clause", NODE_OTHER, shape_compound},
    {"for_statement", NODE_LOOP, shape_for},
    {"while_statement", NODE_LOOP, shape_compound},
    {"return_statement", NODE_RETURN, NULL},
    {"expression_statement", NODE_STATEMENT, NULL},
    {"global_statement", NODE_OTHER, shape_global},
    {"for_in_clause", NODE_OTHER, shape_binder},
    {"as_pattern", NODE_OTHER, shape_alias},
    {"(lambda_)?parameters", NODE_PARAMETERS, shape_as_parameters},
    {"typed_(default_)?parameter", NODE_OTHER, make_annotation_optional},
    {"argument_list", NODE_ARGUMENTS, NULL},
    {"keyword_argument", NODE_OTHER, shape_as_keyword},
    {"(tuple|list)(_pattern)?|set|dictionary", NODE_INITIALIZERS, NULL},
    {"assignment|named_expression", NODE_ASSIGNMENT, shape_assignment},
    {"augmented_assignment", NODE_ASSIGNMENT, NULL},
    {"conditional_expression", NODE_TERNARY, NULL},
    {"(binary|boolean|comparison)_operator|(expression|pattern)_list|concatenated_string",
     NODE_BINARY, NULL},
    {"(unary|not)_operator|await", NODE_UNARY, NULL},
    {".*_comprehension|generator_expression", NODE_CAST, shape_comprehension},
    {"call", NODE_CALL, shape_call},
    {"subscript", NODE_SUBSCRIPT, NULL},
    {"attribute", NODE_MEMBER, shape_as_member},
    {"parenthesized_expression", NODE_PARENTHESES, NULL},
    {"lambda", NODE_LAMBDA, shape_lambda},
    {"identifier", NODE_NAME, NULL},
    {"string", NODE_LITERAL, shape_string},
    {"integer|float|true|false|none", NODE_LITERAL, NULL},
    {0},
};

static gpointer compile_rules(G_GNUC_UNUSED gpointer data) {
  return shape_rules_new(tree_sitter_python(), RULES);
}

void python_parse(TreeBuilder *builder) {
  static GOnce rules = G_ONCE_INIT;
  shape_rules_parse(g_once(&rules, compile_rules, NULL), builder, builder->tokens->source->text);
}
