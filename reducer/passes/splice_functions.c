/* The `splice` pass, for languages that are written in lines: puts the statements of a function in
 * front of its only call. A parameter becomes its argument, as Fortran has it, or else a
 * variable. */
#include "reducer/passes/arguments.h"
#include "reducer/passes/calls.h"
#include "reducer/passes/copy_lines.h"
#include "reducer/passes/fortran_sections.h"
#include "reducer/passes/layout.h"
#include "reducer/passes/pass.h"
#include "reducer/passes/removal.h"
#include "reducer/passes/substitutes.h"

typedef struct {
  const View *view;
  const Symbol *symbol;
  const Node *function, *body;
  const Node *call;
  const Node *object, *arguments; /* either may be NULL */
  const Node *statement;          /* that has the call */
  GHashTable *substitutes;
  GHashTable *replaced; /* the symbols that need no declaration in the caller */
  GString *lines;
} CallSplice;

/* Sets the substitute of one of the function's tokens, and takes `text`. */
static void substitute(const CallSplice *self, TokenRef ref, char *text) {
  if (!tokens_is(ref.tree->tokens, ref.token, text))
    substitutes_put(
        self->substitutes, ref,
        g_strdup_printf(is_juxtaposed(ref.tree->tokens, ref.token) ? "(%s)" : "%s", text));
  else if (substitutes_have(self->substitutes, ref))
    substitutes_put(self->substitutes, ref, NULL);
  g_free(text);
}

/* Whether `call` repeats the spliced call in the same statement. It can then share the result. */
static gboolean is_repeated(const CallSplice *self, const Node *call) {
  if (!self->call || !call || enclosing_statement(call) != enclosing_statement(self->call))
    return FALSE;
  for (guint i = 0; node_size(call) == node_size(self->call); i++) {
    if (i == node_size(call)) return TRUE;
    g_autofree char *token = tokens_text(call->tree->tokens, call->first + i);
    if (!tokens_is(call->tree->tokens, self->call->first + i, token)) break;
  }
  return FALSE;
}

static gboolean find_call(CallSplice *self) {
  for (guint i = 0; i < self->symbol->uses->len; i++) {
    TokenRef use = token_ref_at(self->symbol->uses, i);
    CallSite call = call_at(use);
    if (token_ref_is_in(use, self->function) ? !call.node
                                             : node_is_field(token_ref_node(use), "declarator"))
      continue;
    if (is_repeated(self, call.node)) continue;
    gboolean bare = tokens_is(use.tree->tokens, use.token - 1, "call") && !call.node;
    if (self->call || !(call.node || bare) || token_ref_is_in(use, self->function)) return FALSE;
    self->call = bare ? token_ref_node(use) : call.node;
    self->object = call.object;
    self->arguments = call.arguments;
  }
  if (!self->call) return FALSE;
  self->statement = enclosing_statement(self->call);
  return self->statement &&
         tokens_at(self->statement->tree->tokens, self->statement->first)->starts_line;
}

/* Whether the caller has, or sees, another thing of the same name. */
static gboolean clashes(const CallSplice *self, const Symbol *symbol) {
  const Symbol *all = symbol_table_named(self->view->symbol_table, symbol->name);
  for (guint i = 0; all && all->namesakes && i < all->namesakes->len; i++) {
    const Symbol *other = all->namesakes->pdata[i];
    const Node *owner = token_ref_node(token_ref_at(other->declarations, 0));
    while (owner && (!owner->reach || owner->kind == NODE_NAMESPACE)) owner = owner->parent;
    if (other != symbol && other->kind != SYMBOL_FIELD &&
        (!owner || node_contains(owner, self->call)))
      return TRUE;
  }
  return FALSE;
}

static gboolean is_in_common(const Symbol *symbol) {
  for (guint i = 0; i <= symbol->uses->len; i++) {
    const Node *item = enclosing_statement(token_ref_node(
        i ? token_ref_at(symbol->uses, i - 1) : token_ref_at(symbol->declarations, 0)));
    if (node_is(item, NODE_DECLARATION) && tokens_is(item->tree->tokens, item->first, "common"))
      return TRUE;
  }
  return FALSE;
}

/* The name that one of the function's symbols gets in the caller. A label that clashes becomes the
 * next that is free. A common block's variable is the caller's own. */
static char *name_in_caller(const CallSplice *self, const Symbol *symbol) {
  if (!clashes(self, symbol)) return g_strdup(symbol->name);
  if (is_in_common(symbol)) {
    g_hash_table_add(self->replaced, (gpointer)symbol);
    return g_strdup(symbol->name);
  }
  guint64 label = g_ascii_strtoull(symbol->name, NULL, 10);
  for (guint serial = 2;; serial++) {
    g_autofree char *name = label ? g_strdup_printf("%" G_GUINT64_FORMAT, label + serial - 1)
                                  : g_strdup_printf("%s_%u", symbol->name, serial);
    if (!symbol_table_named(self->view->symbol_table, name)) return g_steal_pointer(&name);
  }
}

static void rename_clashes(const CallSplice *self) {
  for (TokenRef ref = {self->function->tree, self->function->first};
       ref.token < self->function->end; ref.token++) {
    const Symbol *symbol = symbol_table_symbol_at(self->view->symbol_table, ref);
    if (symbol && symbol != self->symbol &&
        token_ref_is_in(token_ref_at(symbol->declarations, 0), self->function))
      substitute(self, ref, name_in_caller(self, symbol));
  }
}

static void pass_argument(const CallSplice *self, const Symbol *parameter, const Node *argument) {
  if (!self->function->tree->language->is_fortran &&
      (symbol_is_written(parameter) || (node_size(argument) > 1 && parameter->uses->len > 1))) {
    g_autofree char *name = name_in_caller(self, parameter), *value = node_text(argument);
    append_line_start(self->lines, self->statement);
    g_string_append_printf(self->lines, "%s = %s", name, value);
    return;
  }
  g_hash_table_add(self->replaced, (gpointer)parameter);
  for (guint i = 0; i < parameter->uses->len; i++) {
    TokenRef use = token_ref_at(parameter->uses, i);
    if (token_ref_is_in(use, self->body))
      substitute(self, use, operand_text(argument, token_ref_node(use)));
  }
}

static gboolean pass_arguments(const CallSplice *self) {
  guint position = 0;
  for (const Node *parameter = node_nth(parameters_at(main_declaration(self->symbol)), 0);
       parameter; parameter = parameter->next) {
    const Symbol *symbol = first_declared(self->view, parameter);
    const Node *argument = symbol ? value_for(self->view, self->arguments, symbol, position) : NULL;
    if (symbol && !argument) return FALSE;
    if (symbol) pass_argument(self, symbol, argument);
    position++;
  }
  for (TokenRef ref = {self->body->tree, self->body->first};
       self->object && ref.token < self->body->end; ref.token++)
    if (tokens_is(ref.tree->tokens, ref.token, "self"))
      substitute(self, ref, node_text(self->object));
  return TRUE;
}

/* Fortran's result is a variable: the function's own name, unless it says otherwise. */
static char *result_variable(const CallSplice *self) {
  const Node *clause = node_field(self->function, "result");
  const Symbol *symbol = clause ? first_declared(self->view, clause) : NULL;
  return symbol ? name_in_caller(self, symbol) : g_strdup(self->symbol->name);
}

static void append_declarations(const CallSplice *self, GString *text, const Node *declaration,
                                const Node *place) {
  const Node *first = node_field(declaration, "declarator");
  for (const Node *declarator = first; declarator; declarator = declarator->next) {
    if (g_hash_table_contains(self->replaced, view_symbol(self->view, declarator))) continue;
    append_lines(text, declaration, first->first, self->substitutes, place);
    g_string_append_c(text, ' ');
    append_tokens(text, declarator->tree->tokens, declarator->first, declarator->end,
                  self->substitutes);
  }
}

/* Whether an item is a common block that the caller has too. */
static gboolean is_shared(const CallSplice *self, const Node *item) {
  const Node *first = item->kind == NODE_DECLARATION ? node_field(item, "declarator") : NULL;
  return first && g_hash_table_contains(self->replaced, view_symbol(self->view, first));
}

/* Moves the `use` statements and declarations, which Fortran wants at the top of the caller.
 * Returns the first statement that is left. */
static const Node *move_specification(const CallSplice *self, Edit *edit) {
  const Node *top = node_enclosing(self->statement, NODE_BLOCK),
             *rest = first_in_section(self->body, SECTION_ACTIONS);
  if (!top) return rest;
  g_autoptr(GString) uses = g_string_new(NULL), declarations = g_string_new(NULL);
  for (const Node *item = self->body->child; item != rest; item = item->next)
    if (section_of(item) == SECTION_USES)
      append_lines(uses, item, item->end, NULL, top->child);
    else if (node_field(item, "type") || tokens_is(item->tree->tokens, item->first, "dimension"))
      append_declarations(self, declarations, item, top->child);
    else if (section_of(item) == SECTION_DECLARATIONS && !is_shared(self, item))
      append_lines(declarations, item, item->end, self->substitutes, top->child);
  const Node *type = node_field(self->function, "type"),
             *actions = first_in_section(top, SECTION_ACTIONS);
  if (type) {
    g_autofree char *spelled = node_text(type), *name = result_variable(self);
    append_line_start(declarations, top->child);
    g_string_append_printf(declarations, "%s %s", spelled, name);
  }
  edit_insert_lines(edit, top->tree, top->first, uses);
  edit_insert_lines(edit, top->tree, actions ? actions->first : top->end, declarations);
  return rest;
}

/* What takes the call's place, or NULL if its statement is no longer needed. */
static char *result_text(const CallSplice *self, const Node *value) {
  gboolean alone = self->call->parent == self->statement && self->statement->kind != NODE_RETURN;
  if (self->function->tree->language->is_fortran) return alone ? NULL : result_variable(self);
  if (!value) return alone || self->call->parent == self->statement ? NULL : g_strdup("0");
  GString *text = g_string_new(NULL);
  append_expression(text, value, self->call, self->substitutes);
  return g_string_free(text, FALSE);
}

static void propose_splice(Pass *pass, const CallSplice *self) {
  rename_clashes(self);
  if (!pass_arguments(self)) return;
  Edit *edit = pass_propose(pass);
  edit_delete(edit, self->function);
  const Node *first = self->body->child, *last = last_child(self->body);
  if (self->function->tree->language->is_fortran) first = move_specification(self, edit);
  /* Julia's last statement is its result, whatever it is. */
  gboolean returns = last->kind == NODE_RETURN ||
                     (self->function->tree->language->layout == LAYOUT_LINES &&
                      !self->function->tree->language->is_fortran && last->kind == NODE_STATEMENT &&
                      node_is_expression(last->child));
  guint end = returns ? last->first : self->body->end;
  if (first) append_lines(self->lines, first, end, self->substitutes, self->statement);
  edit_insert_lines(edit, self->statement->tree, self->statement->first, self->lines);
  g_autofree char *result = result_text(self, returns ? last->child : NULL);
  for (guint i = 0; result && i < self->symbol->uses->len; i++) {
    const Node *call = call_at(token_ref_at(self->symbol->uses, i)).node;
    if (call != self->call && is_repeated(self, call)) edit_node(edit, call, result);
  }
  /* A space is no deletion, so edit_fit() does not think that the block is left empty. */
  edit_node(edit, result ? self->call : self->statement,
            result             ? result
            : self->lines->len ? " "
                               : NULL);
}

void propose_spliced_functions(Pass *pass) {
  pass->moves = TRUE;
  const GPtrArray *symbols = symbol_table_symbols(pass->view->symbol_table);
  for (guint i = 0; i < symbols->len; i++) {
    const Symbol *symbol = symbols->pdata[i];
    if (symbol->kind != SYMBOL_FUNCTION || symbol->declarations->len != 1) continue;
    g_autoptr(GHashTable) substitutes = substitutes_new(), replaced = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) lines = g_string_new(NULL);
    const Node *function = node_enclosing(token_ref_node(main_declaration(symbol)), NODE_FUNCTION);
    CallSplice self = {pass->view,
                       symbol,
                       function,
                       node_child(function, NODE_BLOCK),
                       .substitutes = substitutes,
                       .replaced = replaced,
                       .lines = lines};
    if (self.body && self.body->child && node_is_item(function) &&
        !tree_is_c_at(function->tree, function->first) && find_call(&self))
      propose_splice(pass, &self);
  }
}
