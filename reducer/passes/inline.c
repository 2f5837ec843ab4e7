/* Inlining a function into its callers, and deleting it. */
#include "reducer/passes/calls.h"
#include "reducer/passes/removal.h"

typedef struct {
  const View *view;
  const Symbol *symbol;
  const Node *function, *parameters, *body;
  const Node *result; /* what its last statement returns, or NULL */
} Callee;

static GHashTable *substitutes_new(void) { return g_hash_table_new_full(NULL, NULL, NULL, g_free); }

static void substitute(GHashTable *substitutes, Spot spot, char *text) {
  g_hash_table_insert(substitutes, GUINT_TO_POINTER(spot.token + 1), text);
}

/* In `object.method()`, the method's members are the object's. */
static void substitute_members(const Callee *self, Call call, GHashTable *substitutes) {
  if (!call.object) return;
  const Tokens *tokens = self->body->tree->tokens;
  g_autofree char *object = node_text(call.object);
  const char *arrow = tokens_is(call.object->tree->tokens, call.object->end, "->") ? "->" : ".";
  for (Spot spot = {self->body->tree, self->body->first}; spot.token < self->body->end;
       spot.token++) {
    const Symbol *symbol = facts_symbol_at(self->view->facts, spot);
    if (symbol && symbol->kind == SYMBOL_FIELD && !tokens_is_any(tokens, spot.token - 1, ". ->"))
      substitute(substitutes, spot, g_strconcat(object, arrow, symbol->name, NULL));
  }
}

/* `inlined` holds the calls within the arguments that are replaced already. */
static void substitute_arguments(const Callee *self, Call call, GHashTable *inlined,
                                 GHashTable *substitutes) {
  const Node *argument = call.arguments->child;
  for (const Node *parameter = self->parameters->child; parameter && argument;
       parameter = parameter->next) {
    const Symbol *symbol = first_declared(self->view, parameter);
    g_autoptr(GString) text = g_string_new(NULL);
    append_tokens(text, argument->tree->tokens, argument->first, argument->end, inlined);
    for (guint i = 0; symbol && i < symbol->uses->len; i++) {
      Spot use = spot_at(symbol->uses, i);
      substitute(substitutes, use,
                 g_strdup_printf(needs_parentheses(argument->kind, spot_node(use)) ? "(%s)" : "%s",
                                 text->str));
    }
    argument = argument->next;
  }
}

/* What stands in place of a call. */
static char *result_text(const Callee *self, const Node *call, const Node *result,
                         GHashTable *substitutes) {
  gboolean wrap = needs_parentheses(result->kind, call);
  GString *text = g_string_new(wrap ? "(" : "");
  const Node *type = result->kind == NODE_INITIALIZERS ? node_field(self->function, "type") : NULL;
  if (type) append_tokens(text, type->tree->tokens, type->first, type->end, NULL);
  append_tokens(text, result->tree->tokens, result->first, result->end, substitutes);
  return g_string_free(g_string_append(text, wrap ? ")" : ""), FALSE);
}

static Edit *propose_without(Pass *pass, const Callee *self) {
  Edit *edit = pass_propose(pass);
  for (guint i = 0; i < self->symbol->declarations->len; i++)
    edit_delete(edit, enclosing_statement(spot_node(spot_at(self->symbol->declarations, i))));
  return edit;
}

static int by_size(gconstpointer one, gconstpointer other) {
  return (int)node_size(((const Call *)one)->node) - (int)node_size(((const Call *)other)->node);
}

/* A function that is one expression goes into any number of calls, the inner ones first. */
static void propose_as_expression(Pass *pass, const Callee *self, const Node *expression) {
  g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(Call));
  for (guint i = 0; i < self->symbol->uses->len; i++) {
    Call call = call_at(spot_at(self->symbol->uses, i));
    g_array_append_val(calls, call);
  }
  g_array_sort(calls, by_size);
  Edit *edit = propose_without(pass, self);
  edit->detour = TRUE;
  g_autoptr(GHashTable) inlined = substitutes_new();
  for (guint i = 0; i < calls->len; i++) {
    Call call = g_array_index(calls, Call, i);
    g_autoptr(GHashTable) substitutes = substitutes_new();
    substitute_members(self, call, substitutes);
    substitute_arguments(self, call, inlined, substitutes);
    g_autofree char *text = result_text(self, call.node, expression, substitutes);
    edit_node(edit, call.node, text);
    for (Spot spot = {call.node->tree, call.node->first}; spot.token < call.node->end; spot.token++)
      substitute(inlined, spot, g_strdup(spot.token == call.node->first ? text : ""));
  }
}

/* A name that the caller has too gets an underscore. */
static void rename_clashes(const Callee *self, const Node *caller, GHashTable *substitutes) {
  const Tree *tree = self->function->tree;
  for (Spot spot = {tree, self->parameters->first}; spot.token < self->function->end;
       spot.token++) {
    const Symbol *symbol = facts_declared_at(self->view->facts, spot);
    gboolean clashes = FALSE;
    for (guint i = caller->first; symbol && !clashes && i < caller->end; i++)
      clashes = tokens_is(caller->tree->tokens, i, symbol->name);
    for (guint i = 0; clashes && i <= symbol->uses->len; i++)
      substitute(substitutes, i ? spot_at(symbol->uses, i - 1) : spot,
                 g_strconcat(symbol->name, "_", NULL));
  }
}

/* Any other goes in front of the statement of its only call, its parameters becoming variables. */
static void propose_as_statements(Pass *pass, const Callee *self) {
  Call call = call_at(spot_at(self->symbol->uses, 0));
  const Node *statement = enclosing_statement(call.node);
  const Node *caller = node_enclosing(call.node, NODE_FUNCTION);
  if (!caller || caller == self->function || !statement) return;
  const Tokens *tokens = self->body->tree->tokens;
  g_autoptr(GHashTable) substitutes = substitutes_new();
  substitute_members(self, call, substitutes);
  rename_clashes(self, caller, substitutes);

  gboolean braces = !node_is_item(statement);
  g_autoptr(GString) text = g_string_new(braces ? "{\n" : "");
  const Node *argument = call.arguments->child;
  for (const Node *parameter = self->parameters->child; parameter && argument;
       parameter = parameter->next) {
    if (first_declared(self->view, parameter)) {
      g_autofree char *value = node_text(argument);
      append_tokens(text, tokens, parameter->first, parameter->end, substitutes);
      g_string_append_printf(text, " = %s;\n", value);
    }
    argument = argument->next;
  }
  append_tokens(text, tokens, self->body->first + 1,
                self->result ? self->result->parent->first : self->body->end - 1, substitutes);
  g_string_append_c(text, '\n');

  Edit *edit = propose_without(pass, self);
  edit->variant = 1;
  guint start = node_range(statement).start;
  edit_add(edit, statement->tree->file, (Range){start, start}, text->str);
  gboolean used = self->result && call.node->parent->kind != NODE_STATEMENT;
  g_autofree char *result = used ? result_text(self, call.node, self->result, substitutes) : NULL;
  edit_node(edit, used ? call.node : statement, result);
  edit_tokens(edit, statement->tree, statement->end, statement->end, braces ? "}" : NULL);
}

/* The body of a lambda takes the place of the statement that calls it or passes it on. */
static void propose_lambda_body(Pass *pass, const Node *lambda) {
  const Node *statement = enclosing_statement(lambda), *body = node_child(lambda, NODE_BLOCK);
  if (!node_is(statement, NODE_STATEMENT) || !body) return;
  const Node *argument = lambda->parent->kind == NODE_CALL ? node_nth(lambda->next, 0) : NULL;
  g_autoptr(GString) text = g_string_new("{");
  for (const Node *parameter =
           node_nth(node_child(node_child(lambda, NODE_SIGNATURE), NODE_PARAMETERS), 0);
       parameter; parameter = parameter->next) {
    g_autofree char *declared = node_text(parameter),
                    *value = argument ? node_text(argument) : g_strdup("{}");
    if (first_declared(pass->view, parameter))
      g_string_append_printf(text, "%s = %s;", declared, value);
    argument = argument ? argument->next : NULL;
  }
  Edit *edit = pass_propose(pass);
  edit_tokens(edit, lambda->tree, statement->first, body->first + 1, text->str);
  edit_tokens(edit, lambda->tree, body->end, statement->end, NULL);
}

static gboolean is_only_called(const Symbol *symbol) {
  for (guint i = 0; i < symbol->uses->len; i++)
    if (!call_at(spot_at(symbol->uses, i)).node) return FALSE;
  for (guint i = 0; i < symbol->declarations->len; i++)
    if (!enclosing_statement(spot_node(spot_at(symbol->declarations, i)))) return FALSE;
  return symbol->uses->len > 0;
}

enum { MOST_CALLS = 8 };

void propose_inlined_functions(Pass *pass) {
  pass->moves = TRUE;
  FOR_EACH_NODE(node, pass->view) {
    if (node->kind == NODE_LAMBDA) propose_lambda_body(pass, node);
  }
  const GPtrArray *symbols = facts_symbols(pass->view->facts);
  for (guint i = 0; i < symbols->len; i++) {
    const Symbol *symbol = symbols->pdata[i];
    Callee callee = {pass->view, symbol, .function = definition_of(symbol)};
    if (!callee.function || symbol == pass->view->kernel || symbol->uses->len > MOST_CALLS ||
        !is_only_called(symbol))
      continue;
    callee.parameters = parameters_at(main_declaration(symbol));
    callee.body = node_child(callee.function, NODE_BLOCK);
    const Node *last = callee.body->child;
    while (last && last->next) last = last->next;
    callee.result = node_is(last, NODE_RETURN) ? last->child : NULL;
    if (last && last == callee.body->child && last->kind >= NODE_RETURN &&
        node_is_expression(last->child))
      propose_as_expression(pass, &callee, last->child);
    if (symbol->uses->len == 1 && tree_is_c_at(callee.body->tree, callee.body->first))
      propose_as_statements(pass, &callee);
  }
}
