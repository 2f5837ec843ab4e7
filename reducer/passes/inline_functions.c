/* The `inline-functions` pass: inlines a function, a method or a lambda into its callers, and
 * deletes it. */
#include "reducer/passes/calls.h"
#include "reducer/passes/pass.h"
#include "reducer/passes/removal.h"
#include "reducer/passes/substitutes.h"
#include "reducer/passes/variable_decl.h"

typedef struct {
  const View *view;
  const Symbol *symbol; /* NULL for a lambda that is called where it stands */
  const Node *function, *parameters, *body;
  const Node *result; /* what its last statement returns, or NULL */
  GArray *calls;      /* of CallSite: file by file, the inner ones first */
} Callee;

static gboolean is_member(const Symbol *symbol) {
  const Node *item =
      symbol->declarations->len
          ? enclosing_statement(token_ref_node(token_ref_at(symbol->declarations, 0)))
          : NULL;
  return item && item->parent->kind == NODE_MEMBERS && symbol->kind != SYMBOL_PARAMETER;
}

/* The first operand of an operator that is a method is its object. */
static gboolean is_operand_call(const Callee *self, CallSite call) {
  return call.arguments == call.node && self->symbol && is_member(self->symbol);
}

static const Node *first_argument(const Callee *self, CallSite call) {
  return node_nth(call.arguments, is_operand_call(self, call));
}

/* What a member's name needs before it at the call: `object.`, `pointer->` or `Class::`; or NULL.
 */
static char *member_prefix(const Callee *self, CallSite call, GHashTable *inlined) {
  const Node *object = is_operand_call(self, call) ? call.node->child : call.object;
  const Node *name = call.node->child;
  const Tokens *tokens = call.node->tree->tokens;
  if (!name || !self->symbol || !is_member(self->symbol)) return NULL;
  g_autoptr(GString) text = g_string_new(NULL);
  if (object) {
    gboolean wrap = object->kind >= NODE_ASSIGNMENT && object->kind <= NODE_UPDATE;
    append_tokens(g_string_append(text, wrap ? "(" : ""), tokens, object->first, object->end,
                  inlined);
    return g_strconcat(text->str, wrap ? ")" : "",
                       tokens_is(tokens, object->end, "->") ? "->" : ".", NULL);
  }
  while (node_field(name, "name")) name = node_field(name, "name");
  append_tokens(text, tokens, call.node->first, name->first, NULL);
  return text->len ? g_strdup(text->str) : NULL;
}

static void substitute_this(TokenRef ref, const char *prefix, GHashTable *substitutes) {
  const Tokens *tokens = ref.tree->tokens;
  gboolean pointer = g_str_has_suffix(prefix, "->");
  int length = (int)strlen(prefix) - 1 - pointer;
  if (tokens_is(tokens, ref.token + 1, "->")) {
    substitutes_put(substitutes, ref, g_strdup(prefix));
    substitutes_put(substitutes, (TokenRef){ref.tree, ref.token + 1}, g_strdup(""));
  } else if (!pointer && tokens_is(tokens, ref.token - 1, "*")) {
    substitutes_put(substitutes, (TokenRef){ref.tree, ref.token - 1}, g_strdup(""));
    substitutes_put(substitutes, ref, g_strndup(prefix, length));
  } else {
    substitutes_put(substitutes, ref,
                    g_strdup_printf(pointer ? "%.*s" : "(&%.*s)", length, prefix));
  }
}

/* What the call gives a parameter of the callee's template or its class's; or NULL. */
static char *template_argument(const Callee *self, CallSite call, const Symbol *parameter) {
  const Node *declared = token_ref_node(token_ref_at(parameter->declarations, 0)),
             *list = node_enclosing(declared, NODE_TEMPLATE_PARAMETERS);
  if (!list || node_contains(list->parent, call.node)) return NULL;
  const Node *name = call.node->child, *argument = NULL;
  while (list->next == self->function && name && !node_child(name, NODE_TEMPLATE_ARGUMENTS))
    name = node_field(name, name->kind == NODE_MEMBER ? "field" : "name");
  if (list->next == self->function)
    argument = node_nth(node_child(name, NODE_TEMPLATE_ARGUMENTS), 0);
  for (const Node *own = list->child; own && argument && !node_contains(own, declared);
       own = own->next)
    argument = argument->next;
  return argument ? node_text(argument) : g_strdup(only_text(parameter->arguments));
}

/* Substitutes for the words that mean something only within the callee's class or template. */
static void substitute_context(const Callee *self, CallSite call, const char *prefix,
                               GHashTable *substitutes) {
  const Tokens *tokens = self->body->tree->tokens;
  for (TokenRef ref = {self->body->tree, self->function->first}; ref.token < self->body->end;
       ref.token++) {
    const Symbol *symbol = symbol_table_symbol_at(self->view->symbol_table, ref);
    if (prefix && tokens_is(tokens, ref.token, "this")) substitute_this(ref, prefix, substitutes);
    if (!symbol || !symbol->declarations->len || tokens_is_any(tokens, ref.token - 1, ". -> ::"))
      continue;
    g_autofree char *word = tokens_text(tokens, ref.token);
    char *text = NULL;
    if (symbol->kind == SYMBOL_PARAMETER)
      text = template_argument(self, call, symbol);
    else if (prefix && is_member(symbol))
      text = symbol->kind == SYMBOL_TYPE ? g_strdup(only_text(symbol->types))
                                         : g_strconcat(prefix, word, NULL);
    if (text) substitutes_put(substitutes, ref, text);
  }
}

/* The text that takes the place of a call: the callee's result, with its type if it is a braced
 * list. */
static char *result_text(const Callee *self, const Node *call, const Node *result,
                         GHashTable *substitutes) {
  GString *text = g_string_new(NULL);
  const Node *type = result->kind == NODE_INITIALIZERS ? node_field(self->function, "type") : NULL;
  if (type) append_node(text, type, substitutes);
  append_expression(text, result, call, substitutes);
  return g_string_free(text, FALSE);
}

static Edit *propose_callee_deletion(Pass *pass, const Callee *self) {
  Edit *edit = pass_propose(pass);
  for (guint i = 0; self->symbol && i < self->symbol->declarations->len; i++)
    edit_delete(edit,
                enclosing_statement(token_ref_node(token_ref_at(self->symbol->declarations, i))));
  return edit;
}

/* Inlines a function that is one expression, into any number of calls. */
static void propose_as_expression(Pass *pass, const Callee *self, const Node *expression) {
  Edit *edit = propose_callee_deletion(pass, self);
  edit->detour = TRUE;
  g_autoptr(GHashTable) inlined = substitutes_new();
  for (guint i = 0; i < self->calls->len; i++) {
    CallSite call = g_array_index(self->calls, CallSite, i);
    if (i && g_array_index(self->calls, CallSite, i - 1).node->tree != call.node->tree)
      g_hash_table_remove_all(inlined);
    g_autoptr(GHashTable) substitutes = substitutes_new();
    g_autofree char *prefix = member_prefix(self, call, inlined);
    substitute_context(self, call, prefix, substitutes);
    substitute_arguments(self->view, self->parameters, first_argument(self, call), inlined,
                         substitutes);
    g_autofree char *text = result_text(self, call.node, expression, substitutes);
    edit_node(edit, call.node, text);
    for (TokenRef ref = {call.node->tree, call.node->first}; ref.token < call.node->end;
         ref.token++)
      substitutes_put(inlined, ref, g_strdup(ref.token == call.node->first ? text : ""));
  }
}

/* A name like `wanted` that `caller` does not have and that is not in `taken`. Adds it to
 * `taken`. */
static char *free_name(const Callee *self, const Node *caller, const char *wanted,
                       GHashTable *taken) {
  GString *name = g_string_new(wanted);
  for (;; g_string_append_c(name, '_')) {
    gboolean clashes = g_hash_table_contains(taken, name->str);
    for (TokenRef ref = {caller->tree, caller->first}; !clashes && ref.token < caller->end;
         ref.token++)
      clashes = tokens_is(ref.tree->tokens, ref.token, name->str) &&
                !token_ref_is_in(ref, self->function);
    if (!clashes) break;
  }
  g_hash_table_add(taken, g_strdup(name->str));
  return g_string_free(name, FALSE);
}

static void rename_clashes(const Callee *self, const Node *caller, GHashTable *taken,
                           GHashTable *substitutes) {
  const Node *first = self->parameters ? self->parameters : self->body;
  for (TokenRef ref = {first->tree, first->first}; ref.token < self->function->end; ref.token++) {
    const Symbol *symbol = symbol_table_declared_at(self->view->symbol_table, ref);
    g_autofree char *name = symbol ? free_name(self, caller, symbol->name, taken) : NULL;
    for (guint i = 0; name && i <= symbol->uses->len; i++)
      substitutes_put(substitutes, i ? token_ref_at(symbol->uses, i - 1) : ref, g_strdup(name));
  }
}

/* Whether an expression is cheap and has no side effects, so that it can be repeated at each
 * use. */
static gboolean is_plain(const Node *node) {
  if (node->kind == NODE_MEMBER) return is_plain(node->child);
  return node_size(node) == 1 || (node_size(node) == 2 && node->kind == NODE_UNARY);
}

static gboolean can_stand_for(const View *view, const Node *argument, const Symbol *parameter) {
  if (parameter->uses->len == 1 && argument->kind == NODE_LAMBDA) return TRUE;
  gboolean reference = tokens_is_any(token_ref_at(parameter->declarations, 0).tree->tokens,
                                     token_ref_at(parameter->declarations, 0).token - 1, "& &&");
  Typing given = symbol_table_typing(view->symbol_table, argument);
  for (guint i = 0; !reference && i < parameter->uses->len; i++) {
    const Node *use = token_ref_node(token_ref_at(parameter->uses, i));
    Typing taken = symbol_table_typing(view->symbol_table, use);
    while (use->parent->kind == NODE_MEMBER && taken.kind == TYPE_STRUCT) use = use->parent;
    if (node_is_written(use) || taken.record != given.record || taken.size != given.size ||
        (taken.size && taken.kind != given.kind))
      return FALSE;
  }
  return is_plain(argument);
}

/* Whether a parameter's type is one that each call deduces anew. */
static gboolean is_deduced(const Callee *self, const Node *parameter, GHashTable *substitutes) {
  for (TokenRef ref = {parameter->tree, parameter->first}; ref.token < parameter->end;
       ref.token++) {
    const Symbol *symbol = symbol_table_symbol_at(self->view->symbol_table, ref);
    if (symbol && symbol->arguments && !substitutes_have(substitutes, ref)) return TRUE;
  }
  return FALSE;
}

/* Declares each parameter as a variable in `text`, or substitutes its argument for it. */
static void bind_parameters(const Callee *self, CallSite call, GString *text,
                            GHashTable *substitutes) {
  const Node *argument = first_argument(self, call);
  for (const Node *parameter = node_nth(self->parameters, 0); parameter;
       parameter = parameter->next, argument = argument ? argument->next : NULL) {
    const Symbol *symbol = first_declared(self->view, parameter);
    const Node *fallback = node_field(parameter, "default_value"),
               *given = argument ? argument : fallback;
    if (!symbol || !given) continue;
    g_autofree char *value = node_text(given);
    if (can_stand_for(self->view, given, symbol)) {
      substitute_uses(symbol, given->kind, value, substitutes);
      continue;
    }
    guint name = token_ref_at(symbol->declarations, 0).token, first = parameter->first;
    if (is_deduced(self, parameter, substitutes)) {
      g_string_append(text, tokens_is_any(parameter->tree->tokens, name - 1, "& &&") ? "auto &&"
                                                                                     : "auto ");
      first = name;
    }
    append_tokens(text, parameter->tree->tokens, first,
                  fallback ? fallback->first - 1 : parameter->end, substitutes);
    g_string_append_printf(text, " = %s;\n", value);
  }
}

/* Puts the callee's body in front of the call's statement. FALSE if the call is in no function's
 * statement. */
static gboolean edit_call_as_statements(Edit *edit, const Callee *self, CallSite call,
                                        GHashTable *taken) {
  const Node *statement = enclosing_statement(call.node),
             *caller = node_enclosing(call.node, NODE_FUNCTION);
  if (!caller || !statement || statement == caller) return FALSE;
  gboolean braces = !node_is_item(statement);
  g_autoptr(GString) text = g_string_new(braces ? "{\n" : "");
  g_autoptr(GHashTable) substitutes = substitutes_new();
  g_autofree char *prefix = member_prefix(self, call, NULL);
  if (prefix && call.object && !is_plain(call.object) && g_str_has_suffix(prefix, ".")) {
    g_autofree char *name = free_name(self, caller, "self", taken),
                    *object = node_text(call.object);
    g_string_append_printf(text, "auto &&%s = %s;\n", name, object);
    g_free(prefix);
    prefix = g_strconcat(name, ".", NULL);
  }
  substitute_context(self, call, prefix, substitutes);
  rename_clashes(self, caller, taken, substitutes);
  bind_parameters(self, call, text, substitutes);
  gboolean used = self->result && call.node->parent->kind != NODE_STATEMENT;
  append_tokens(text, self->body->tree->tokens, self->body->first + 1,
                self->result ? self->result->parent->first : self->body->end - 1, substitutes);
  g_string_append_c(text, '\n');

  g_autofree char *result = used ? result_text(self, call.node, self->result, substitutes) : NULL;
  edit_node(edit, used ? call.node : statement, result);
  guint start = node_range(statement).start;
  edit_add(edit, statement->tree->file, (Range){start, start}, text->str);
  edit_tokens(edit, statement->tree, statement->end, statement->end, braces ? "}" : NULL);
  return TRUE;
}

enum { MOST_CALLS = 8, MOST_COPIES = 4 };

static void propose_as_statements(Pass *pass, const Callee *self) {
  Edit *edit = propose_callee_deletion(pass, self);
  edit->alternative = 1;
  g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < self->calls->len; i++)
    if (!edit_call_as_statements(edit, self, g_array_index(self->calls, CallSite, i), taken)) {
      pass_withdraw(pass);
      return;
    }
}

static int by_size(gconstpointer one, gconstpointer other) {
  const Node *a = ((const CallSite *)one)->node, *b = ((const CallSite *)other)->node;
  return a->tree != b->tree ? (int)a->tree->file - (int)b->tree->file
                            : (int)node_size(a) - (int)node_size(b);
}

static void propose_inlined(Pass *pass, const Symbol *symbol, const Node *function,
                            const Node *parameters, GArray *calls) {
  Callee self = {pass->view, symbol, function, parameters, node_child(function, NODE_BLOCK),
                 NULL,       calls};
  if (!self.body) return;
  g_array_sort(calls, by_size);
  const Node *last = last_child(self.body);
  self.result = node_is(last, NODE_RETURN) ? last->child : NULL;
  gboolean is_expression = last && last == self.body->child && last->kind >= NODE_RETURN &&
                           node_is_expression(last->child);
  if (is_expression) propose_as_expression(pass, &self, last->child);
  if (calls->len <= (is_expression ? 1 : MOST_COPIES) &&
      tree_is_c_at(self.body->tree, self.body->first))
    propose_as_statements(pass, &self);
}

static const Node *lambda_parameters(const Node *lambda) {
  return node_child(node_child(lambda, NODE_SIGNATURE), NODE_PARAMETERS);
}

/* The body of a lambda takes the place of the statement that passes it on. */
static void propose_lambda_body(Pass *pass, const Node *lambda) {
  const Node *statement = enclosing_statement(lambda), *body = node_child(lambda, NODE_BLOCK);
  if (!node_is(statement, NODE_STATEMENT) || !body) return;
  g_autoptr(GString) text = g_string_new("{");
  for (const Node *parameter = node_nth(lambda_parameters(lambda), 0); parameter;
       parameter = parameter->next) {
    g_autofree char *declared = node_text(parameter);
    if (first_declared(pass->view, parameter)) g_string_append_printf(text, "%s = {};", declared);
  }
  Edit *edit = pass_propose(pass);
  edit_tokens(edit, lambda->tree, statement->first, body->first + 1, text->str);
  edit_tokens(edit, lambda->tree, body->end, statement->end, NULL);
}

static void propose_lambda(Pass *pass, const Node *lambda) {
  const Node *callee = lambda;
  while (callee->parent->kind == NODE_PARENTHESES) callee = callee->parent;
  if (callee->parent->kind != NODE_CALL || !node_is(callee->next, NODE_ARGUMENTS)) {
    propose_lambda_body(pass, lambda);
    return;
  }
  g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(CallSite));
  g_array_append_vals(calls, &(CallSite){callee->parent, NULL, callee->next}, 1);
  propose_inlined(pass, NULL, lambda, lambda_parameters(lambda), calls);
}

/* The CallSites of a function. NULL unless each use is a call from elsewhere, and each declaration
 * can be deleted. */
static GArray *calls_of(const Symbol *symbol, const Node *function) {
  g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(CallSite));
  for (guint i = 0; i < symbol->uses->len; i++) {
    CallSite call = call_at(token_ref_at(symbol->uses, i));
    if (!call.node || node_contains(function, call.node)) return NULL;
    g_array_append_val(calls, call);
  }
  for (guint i = 0; i < symbol->declarations->len; i++)
    if (!enclosing_statement(token_ref_node(token_ref_at(symbol->declarations, i)))) return NULL;
  return g_steal_pointer(&calls);
}

void propose_inlined_functions(Pass *pass) {
  pass->moves = TRUE;
  FOR_EACH_NODE(node, pass->view) {
    if (node->kind == NODE_LAMBDA) propose_lambda(pass, node);
  }
  const GPtrArray *symbols = symbol_table_symbols(pass->view->symbol_table);
  for (guint i = 0; i < symbols->len; i++) {
    const Symbol *symbol = symbols->pdata[i];
    if (symbol == pass->view->kernel || !symbol->uses->len || symbol->uses->len > MOST_CALLS)
      continue;
    VariableDecl variable;
    gboolean is_lambda =
        variable_decl_find(symbol, &variable) && node_is(variable.value, NODE_LAMBDA);
    const Node *function = is_lambda ? variable.value : definition_of(symbol);
    g_autoptr(GArray) calls = function ? calls_of(symbol, function) : NULL;
    if (calls)
      propose_inlined(
          pass, symbol, function,
          is_lambda ? lambda_parameters(function) : parameters_at(main_declaration(symbol)), calls);
  }
}
