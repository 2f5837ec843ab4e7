/* The `ordinary` pass: puts ordinary C in the place of CUDA's own means. That is a local variable
 * for shared memory, an argument for a variable that the launch sets, and an assignment for inline
 * PTX, which the cpu side cannot run. */
#include "reducer/passes/calls.h"
#include "reducer/passes/pass.h"
#include "reducer/passes/substitutes.h"
#include "reducer/passes/variable_decl.h"

/* Shared memory that one function has to itself becomes a local variable. */
static void propose_unshared(Pass *pass, const Symbol *symbol) {
  VariableDecl variable;
  if (!symbol->uses->len || !variable_decl_find(symbol, &variable) ||
      variable.declaration->parent->kind != NODE_SCOPE)
    return;
  const Tokens *tokens = variable.name->tree->tokens;
  const Node *body = node_child(
      node_enclosing(token_ref_node(token_ref_at(symbol->uses, 0)), NODE_FUNCTION), NODE_BLOCK);
  if (!body || !tokens_is(tokens, variable.type->first - 1, "__shared__") ||
      !token_ref_is_in(token_ref_at(symbol->uses, symbol->uses->len - 1), body))
    return;
  g_autoptr(GString) text = g_string_new("{ ");
  append_tokens(text, tokens, variable.type->first, variable.declarator->end, NULL);
  g_string_replace(g_string_append_c(text, ';'), "[]", "[1]", 1);
  Edit *edit = pass_propose(pass);
  edit_drop_variable(edit, &variable);
  edit_token_ref(edit, (TokenRef){body->tree, body->first}, text->str);
}

/* A variable that the launch sets becomes a new parameter of the kernel. */
static void propose_as_argument(Pass *pass, const Definition *definition) {
  const View *view = pass->view;
  const Symbol *symbol = symbol_table_named(view->symbol_table, definition->name);
  const Node *parameters = view->kernel ? parameters_at(main_declaration(view->kernel)) : NULL;
  VariableDecl variable;
  if (!definition->variable || !symbol || !parameters || !variable_decl_find(symbol, &variable) ||
      variable.value)
    return;
  const Value *arguments = view->launch->arguments;
  gboolean is_first = !arguments->items->len;
  g_autoptr(GString) parameter = g_string_new(is_first ? "" : ", ");
  append_tokens(parameter, variable.name->tree->tokens, variable.type->first,
                variable.declarator->end, NULL);
  g_autofree char *value = source_slice(view->launch->source, definition->value->range);
  g_autofree char *argument = g_strconcat(is_first ? "" : ", ", value, ")", NULL);
  Edit *edit = pass_propose(pass);
  edit_drop_variable(edit, &variable);
  g_string_append_c(parameter, ')');
  edit_tokens(edit, parameters->tree, is_first ? parameters->first + 1 : parameters->end - 1,
              parameters->end, parameter->str);
  edit_add(edit, view->launch_file, definition->range, NULL);
  edit_add(edit, view->launch_file, (Range){arguments->range.end - 1, arguments->range.end},
           argument);
}

/* An `asm` statement becomes an assignment of its last operand to its first. If the first is an
 * input it is most likely an address, and is dereferenced. */
static void propose_assignment(Pass *pass, const Tree *tree, guint keyword) {
  const Tokens *tokens = tree->tokens;
  guint open = keyword + 1 + tokens_is_any(tokens, keyword + 1, "volatile __volatile__");
  guint close = tokens_closer(tokens, open), first = 0, last = 0;
  for (guint i = open + 1; i < close && close < tokens->code->len;
       i = tokens_closer(tokens, i) + 1) {
    if (!tokens_is(tokens, i, "(") || tokens_at(tokens, i - 1)->kind != TOKEN_STRING) continue;
    if (!first) first = i;
    last = i;
  }
  if (first == last) return;
  gboolean is_output =
      strchr("=+", tokens->source->text[tokens_at(tokens, first - 1)->range.start + 1]) != NULL;
  Edit *edit = pass_propose(pass);
  edit_tokens(edit, tree, keyword, first, is_output ? NULL : "*");
  edit_tokens(edit, tree, tokens_closer(tokens, first) + 1, last, " = ");
  edit_tokens(edit, tree, tokens_closer(tokens, last) + 1, close + 1, NULL);
}

void propose_ordinary_code(Pass *pass) {
  const View *view = pass->view;
  const GPtrArray *symbols = symbol_table_symbols(view->symbol_table);
  for (guint i = 0; i < symbols->len; i++) propose_unshared(pass, symbols->pdata[i]);
  for (guint i = 0; view->launch && i < view->launch->definitions->len; i++)
    propose_as_argument(pass, &g_array_index(view->launch->definitions, Definition, i));
  for (guint file = 0; file < view->trees->len; file++) {
    const Tree *tree = view->trees->pdata[file];
    for (guint i = 0; i + 1 < tree->tokens->code->len; i++)
      if (tokens_is_any(tree->tokens, i, "asm __asm __asm__")) propose_assignment(pass, tree, i);
  }
}
