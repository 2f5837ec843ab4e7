/* Julia, from its tree-sitter grammar. The grammar has no node for a block, and writes a function's
 * head as the call that it looks like. */
#include "grammar/languages/readers.h"
#include "grammar/languages/shape_rules.h"

const TSLanguage *tree_sitter_julia(void);

/* The index of the first clause, such as `else`, from a child on; or the number of children. */
static guint clauses_start(const Draft *draft, guint from) {
  while (from < draft->children->len && draft_child(draft, from)->kind != NODE_ELSE) from++;
  return from;
}

static void gather_body(TreeBuilder *builder, Draft *draft, guint from, const char *field) {
  shape_gather_items(builder, draft, from, clauses_start(draft, from), NODE_SUITE, field);
}

static void shape_wrapper(TreeBuilder *builder, Draft *draft) {
  gather_body(builder, draft, 0, "branch");
}
static void shape_else(TreeBuilder *builder, Draft *draft) { gather_body(builder, draft, 0, ""); }
static void shape_elseif(TreeBuilder *builder, Draft *draft) {
  gather_body(builder, draft, 1, "branch");
}
static void shape_if(TreeBuilder *builder, Draft *draft) {
  gather_body(builder, draft, 1, "consequence");
}
static void shape_while(TreeBuilder *builder, Draft *draft) {
  gather_body(builder, draft, 1, "body");
}

/* `for`, `let` and `catch` have names of their own, in their first line. */
static void shape_binder(TreeBuilder *builder, Draft *draft) {
  guint body = 0;
  for (Draft *child; (child = draft_child(draft, body)); body++) {
    if (!draft_is(child, "for_binding let_binding") &&
        (!draft_is(child, "identifier") || tokens_at(builder->tokens, child->first)->starts_line))
      break;
    shape_bound_names(child, "declarator");
  }
  draft->reach = REACH_DECLARED;
  gather_body(builder, draft, body, draft->kind == NODE_LOOP ? "body" : "branch");
}

static void shape_for_clause(G_GNUC_UNUSED TreeBuilder *builder, Draft *draft) {
  for (guint i = 0; i < draft->children->len; i++)
    shape_bound_names(draft_child(draft, i), "declarator");
}

static void shape_generator(G_GNUC_UNUSED TreeBuilder *builder, Draft *draft) {
  for (guint i = 0; i < draft->children->len; i++)
    if (draft_is(draft_child(draft, i), "for_clause")) draft->reach = REACH_DECLARED;
}

static void shape_annotated(TreeBuilder *builder, Draft *draft) {
  shape_as_optional(builder, draft, 1);
}

static Draft *without_annotations(Draft *head) {
  while (draft_is(head, "typed_expression where_expression")) head = draft_child(head, 0);
  return head;
}

/* A method of another module's function is called without being named, so it does not count as a
 *
 * NODE_FUNCTION. */
static void shape_head(TreeBuilder *builder, Draft *function) {
  while (draft_is(draft_child(function, 0), "typed_expression where_expression"))
    draft_dissolve(function, 0);
  function->reach = REACH_ASSIGNED;
  Draft *head = draft_child(function, 0), *name = draft_child(head, 0);
  if (draft_is(head, "argument_list")) shape_as_parameters(builder, head);
  if (!draft_is(head, "call_expression") || !draft_is(draft_child(head, 1), "argument_list"))
    return;
  head->kind = NODE_SIGNATURE;
  shape_as_parameters(builder, draft_child(head, 1));
  function->kind = name->kind == NODE_NAME ? NODE_FUNCTION : NODE_OTHER;
  if (name->kind == NODE_NAME) name->field = "declarator";
}

/* The last expression is the result. */
static void shape_function(TreeBuilder *builder, Draft *draft) {
  Draft *body = shape_gather_items(builder, draft, 1, draft->children->len, NODE_BLOCK, "body");
  Draft *last = draft_child(body, -1), *value = draft_child(last, 0);
  if (value && last->kind == NODE_STATEMENT && value->kind != NODE_ASSIGNMENT &&
      value->kind != NODE_SPECIFIER && value->kind != NODE_CALL && value->kind != NODE_CAST)
    last->kind = NODE_RETURN;
  shape_head(builder, draft);
}

static void shape_assignment(TreeBuilder *builder, Draft *draft) {
  if (!draft_is(without_annotations(draft_child(draft, 0)), "call_expression")) {
    shape_bound_names(draft_child(draft, 0), "target");
    return;
  }
  draft->kind = NODE_OTHER;
  shape_function(builder, draft);
  Draft *result = draft_child(draft_child(draft, -1), 0);
  if (result && result->kind == NODE_STATEMENT) result->kind = NODE_RETURN;
}

static void shape_lambda(TreeBuilder *builder, Draft *draft) {
  draft->reach = REACH_ASSIGNED;
  gboolean listed = draft_is(draft_child(draft, 0), "argument_list");
  if (listed)
    shape_as_parameters(builder, draft_child(draft, 0));
  else if (!draft_is(draft, "do_clause"))
    shape_bound_names(draft_child(draft, 0), "declarator");
  if (draft_is(draft, "do_clause")) gather_body(builder, draft, listed, "branch");
}

static void shape_struct(TreeBuilder *builder, Draft *draft) {
  Draft *name = draft_child(draft, 0);
  if (draft_is(name, "binary_expression")) {
    shape_as_optional(builder, name, 1);
    name->kind = NODE_OTHER;
  }
  while (draft_child(name, 0)) name = draft_child(name, 0);
  shape_bound_names(name, "declarator");
  if (tokens_is(builder->tokens, draft->first, "mutable"))
    g_ptr_array_insert(draft->children, 0,
                       tree_builder_draft(builder, NODE_SPECIFIER, draft->first, draft->first + 1));
  guint from = 1 + tokens_is(builder->tokens, draft->first, "mutable");
  Draft *members =
      shape_gather_items(builder, draft, from, draft->children->len, NODE_MEMBERS, "body");
  for (guint i = 0; members && i < members->children->len; i++) {
    Draft *member = draft_child(members, i), *field = draft_child(member, 0);
    if (member->kind != NODE_STATEMENT || draft_is(field, "string_literal")) continue;
    member->kind = NODE_DECLARATION;
    while (draft_is(draft_child(member, 0), "assignment typed_expression"))
      draft_dissolve(member, 0);
    shape_bound_names(draft_child(member, 0), "declarator");
  }
}

static void shape_module(TreeBuilder *builder, Draft *draft) {
  shape_bound_names(draft_child(draft, 0), "declarator");
  gather_body(builder, draft, 1, "contents");
}

static void shape_call(G_GNUC_UNUSED TreeBuilder *builder, Draft *draft) {
  if (draft_is(draft_child(draft, 1), "argument_list")) draft_child(draft, 1)->field = "arguments";
}

static void shape_index(G_GNUC_UNUSED TreeBuilder *builder, Draft *draft) {
  if (draft_is(draft_child(draft, 1), "vector_expression"))
    draft_child(draft, 1)->kind = NODE_ARGUMENTS;
}

/* A macro may be left out, and so may each of its arguments but the last: `@cuda threads=n f(x)`.
 * A definition or a loop keeps its kind under a macro. */
static void shape_macro(TreeBuilder *builder, Draft *draft) {
  if (!draft_is(draft_child(draft, -1), "macro_argument_list")) {
    draft->kind = NODE_CALL;
    return;
  }
  guint from = draft->children->len - 1;
  draft_dissolve(draft, from);
  guint last = draft->children->len - 1;
  for (guint i = from; i < last; i++) {
    if (draft_is(draft_child(draft, i), "assignment")) {
      draft_child(draft, i)->kind = NODE_OTHER;
      shape_as_keyword(builder, draft_child(draft, i));
    }
    tree_builder_wrap(builder, draft, i, i + 1, NODE_SPECIFIER, "");
  }
  const Draft *subject = draft_child(draft, -1);
  if (!tree_builder_wrap(builder, draft, 0, last, NODE_SPECIFIER, "") ||
      draft_is_expression(subject))
    return;
  draft->kind = subject->kind;
  draft->reach = subject->reach;
  draft_dissolve(draft, 1);
}

static void shape_macro_name(G_GNUC_UNUSED TreeBuilder *builder, Draft *draft) {
  if (draft_child(draft, 0)) draft_child(draft, 0)->field = "name";
}

/* `const`, `local` and `global`. */
static void shape_qualified(TreeBuilder *builder, Draft *draft) {
  Draft *subject = draft_child(draft, 0);
  if (draft_is(draft, "global_statement"))
    shape_bound_names(
        subject && subject->kind == NODE_ASSIGNMENT ? draft_child(subject, 0) : subject, "global");
  g_ptr_array_insert(draft->children, 0,
                     tree_builder_draft(builder, NODE_SPECIFIER, draft->first, draft->first + 1));
}

static void shape_list(TreeBuilder *builder, Draft *draft) {
  guint from = draft_is(draft, "selected_import");
  if (draft->children->len > from + 1)
    tree_builder_wrap(builder, draft, from, draft->children->len, NODE_LIST, "");
}

/* `:name` is not a variable. */
static void shape_symbol(G_GNUC_UNUSED TreeBuilder *builder, Draft *draft) {
  if (!draft_is(draft_child(draft, 0), "identifier")) return;
  draft_child(draft, 0)->kind = NODE_OTHER;
  draft_child(draft, 0)->field = "field";
}

static void shape_string(G_GNUC_UNUSED TreeBuilder *builder, Draft *draft) {
  if (draft->end - draft->first > 1)
    draft->kind = NODE_CAST;
  else
    g_ptr_array_set_size(draft->children, 0);
}

/* The grammar takes `32 f(x)` for a product, as in `@cuda threads=32 f(x)`. So it is shown a name
 * in place of a number that a space follows. */
static char *mask_numbers(const Tokens *tokens) {
  char *text = g_strdup(tokens->source->text);
  for (guint i = 0; i < tokens->code->len; i++) {
    Range range = tokens_at(tokens, i)->range;
    if (tokens_at(tokens, i)->kind == TOKEN_NUMBER && text[range.end] == ' ' &&
        !tokens_is(tokens, i + 1, "end"))
      memset(text + range.start, 'n', range.end - range.start);
  }
  return text;
}

static void shape_name(TreeBuilder *builder, Draft *draft) {
  if (tokens_at(builder->tokens, draft->first)->kind != TOKEN_NUMBER) return;
  draft->kind = NODE_LITERAL;
  draft->type = "integer_literal";
}

static const ShapeRule RULES[] = {
    {"operator|content|escape_sequence|string_interpolation|signature|type_head", RULE_DISSOLVE,
     NULL},
    {"(function|macro)_definition", NODE_OTHER, shape_function},
    {"(struct|abstract|primitive)_definition", NODE_RECORD, shape_struct},
    {"module_definition", NODE_NAMESPACE, shape_module},
    {"(compound|quote|try)_statement", NODE_OTHER, shape_wrapper},
    {"let_statement", NODE_OTHER, shape_binder},
    {"if_statement", NODE_IF, shape_if},
    {"elseif_clause", NODE_ELSE, shape_elseif},
    {"(else|finally)_clause", NODE_ELSE, shape_else},
    {"catch_clause", NODE_ELSE, shape_binder},
    {"for_statement", NODE_LOOP, shape_binder},
    {"while_statement", NODE_LOOP, shape_while},
    {"return_statement", NODE_RETURN, NULL},
    {"(const|global|local)_statement", NODE_STATEMENT, shape_qualified},
    {"(export|public|import|using)_statement|selected_import", NODE_OTHER, shape_list},
    {"for_clause", NODE_OTHER, shape_for_clause},
    {"if_clause", NODE_SPECIFIER, NULL},
    {"argument_list", NODE_ARGUMENTS, shape_generator},
    {"named_(argument|field)", NODE_OTHER, shape_as_keyword},
    {"(tuple|vector|matrix)_expression", NODE_INITIALIZERS, NULL},
    {"assignment", NODE_ASSIGNMENT, shape_assignment},
    {"compound_assignment_expression", NODE_ASSIGNMENT, NULL},
    {"ternary_expression", NODE_TERNARY, NULL},
    {"(binary|range|juxtaposition)_expression|open_tuple", NODE_BINARY, NULL},
    {"(unary|adjoint)_expression", NODE_UNARY, NULL},
    {"comprehension_expression", NODE_CAST, shape_generator},
    {"macrocall_expression", NODE_CAST, shape_macro},
    {"(broadcast_)?call_expression", NODE_CALL, shape_call},
    {"index_expression", NODE_SUBSCRIPT, shape_index},
    {"field_expression", NODE_MEMBER, shape_as_member},
    {"parenthesized_expression", NODE_PARENTHESES, shape_generator},
    {"(typed|where|parametrized_type)_expression", NODE_PRIMARY, shape_annotated},
    {"quote_expression", NODE_PRIMARY, shape_symbol},
    {"arrow_function_expression|do_clause", NODE_LAMBDA, shape_lambda},
    {"macro_identifier", NODE_OTHER, shape_macro_name},
    {"identifier", NODE_NAME, shape_name},
    {".*(string|command)_literal", NODE_LITERAL, shape_string},
    {".*_literal", NODE_LITERAL, NULL},
    {0},
};

static gpointer compile_rules(G_GNUC_UNUSED gpointer data) {
  return shape_rules_new(tree_sitter_julia(), RULES);
}

void julia_parse(TreeBuilder *builder) {
  static GOnce rules = G_ONCE_INIT;
  g_autofree char *text = mask_numbers(builder->tokens);
  shape_rules_parse(g_once(&rules, compile_rules, NULL), builder, text);
}
