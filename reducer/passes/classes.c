/* The `classes` pass: makes a class a plain struct, all public and with no base and no constructor.
 * Other passes can then take out its members one by one. */
#include "reducer/passes/pass.h"
#include "reducer/passes/substitutes.h"
#include "reducer/passes/variable_decl.h"

typedef struct {
  const View *view;
  const Node *record, *members;
  const Symbol *symbol;
} Class;

static gboolean is_access_label(const Node *node) {
  return tokens_is_any(node->tree->tokens, node->first, "public protected private");
}

static void propose_all_public(Pass *pass, const Class *self) {
  Edit *edit = pass_propose(pass);
  const Node *bases = node_child(self->record, NODE_SPECIFIER);
  for (const Node *member = self->members->child; member; member = member->next)
    if (is_access_label(member)) edit_node(edit, member, NULL);
  for (const Node *base = node_nth(bases, 0); base; base = base->next)
    if (is_access_label(base)) edit_node(edit, base, NULL);
  if (edit->replacements->len &&
      tokens_is(self->record->tree->tokens, self->record->first, "class"))
    edit_token_ref(edit, (TokenRef){self->record->tree, self->record->first}, "struct");
  edit_mark_harmless(edit);
}

/* Moves the members of a class's base into the class. They come first, as they do in memory, and
 * the base's name then means the class. */
static void propose_merged_base(Pass *pass, const Class *self) {
  const Node *bases = node_child(self->record, NODE_SPECIFIER);
  if (!bases || !tokens_is(bases->tree->tokens, bases->first, ":")) return;
  const Symbol *base =
      symbol_table_symbol_at(self->view->symbol_table, (TokenRef){bases->tree, bases->end - 1});
  if (!base || base->kind != SYMBOL_TYPE || base->declarations->len != 1) return;
  const Node *record = token_ref_node(token_ref_at(base->declarations, 0))->parent,
             *members = node_child(record, NODE_MEMBERS);
  if (!members || !node_is_item(record) || !node_field(record, "name")) return;

  g_autoptr(GHashTable) substitutes = substitutes_new();
  for (guint i = members->first; i < members->end; i++)
    if (tokens_is(members->tree->tokens, i, base->name))
      substitutes_put(substitutes, (TokenRef){members->tree, i}, g_strdup(self->symbol->name));
  g_autoptr(GString) text = g_string_new(NULL);
  append_tokens(text, members->tree->tokens, node_field(record, "name")->end, members->end - 1,
                substitutes);
  Edit *edit = pass_propose(pass);
  edit_node(edit, record, NULL);
  edit_tokens(edit, bases->tree, bases->first, self->members->first + 1, text->str);
  for (guint i = 0; i < base->uses->len; i++)
    edit_token_ref(edit, token_ref_at(base->uses, i), self->symbol->name);
}

/* A constructor that does nothing but initialize members. */
typedef struct {
  const Class *class;
  const Node *item, *parameters, *initializers;
} Constructor;

static gboolean find_constructor(const Class *class, Constructor *self) {
  *self = (Constructor){class, .item = NULL};
  for (const Node *item = class->members->child; item; item = item->next) {
    const Node *signature = node_child(item, NODE_SIGNATURE);
    if (!signature || !tokens_is(item->tree->tokens, signature->first, class->symbol->name))
      continue;
    const Node *body = node_child(item, NODE_BLOCK);
    if (self->item || !body || body->child) return FALSE;
    *self = (Constructor){class, item, node_child(signature, NODE_PARAMETERS),
                          node_child(item, NODE_LIST)};
  }
  return self->parameters != NULL;
}

/* Whether a list of arguments is just one object of type `record`. `T x(a)` reads as a function's
 * declaration, with a parameter around the name. */
static gboolean is_copy(const View *view, const Node *list, const Symbol *record) {
  if (list->kind == NODE_PARAMETERS && node_size(list) == 3) list = list->child;
  return list->child && !list->child->next &&
         symbol_table_typing(view->symbol_table, list->child).record == record;
}

static void append_member_value(GString *text, const Constructor *self, const Symbol *field,
                                GHashTable *substitutes) {
  const View *view = self->class->view;
  const Node *member = enclosing_statement(token_ref_node(main_declaration(field)));
  const Node *value = node_field(member, "default_value"), *given = node_nth(self->initializers, 0);
  while (given && view_symbol(view, given) != field) given = given->next;
  const Node *list = node_nth(given, 1), *type = node_field(member, "type");
  gboolean constructs = list && field->type == TYPE_STRUCT && !is_copy(view, list, field->record);
  if (constructs && type) append_node(text, type, NULL);
  if (list) value = constructs || field->type == TYPE_ARRAY ? list : list->child;
  if (value)
    append_node(text, value, substitutes);
  else
    g_string_append(text, "{}");
}

/* The braced initializer that does what the constructor does. `arguments` is the first of its
 * arguments. */
static char *aggregate_text(const Constructor *self, const Node *arguments) {
  g_autoptr(GHashTable) substitutes = substitutes_new();
  substitute_arguments(self->class->view, self->parameters, arguments, NULL, substitutes);
  GString *text = g_string_new("{");
  const GPtrArray *fields = self->class->symbol->fields;
  for (guint i = 0; fields && i < fields->len; i++)
    append_member_value(g_string_append(text, i ? ", " : ""), self, fields->pdata[i], substitutes);
  return g_string_free(g_string_append_c(text, '}'), FALSE);
}

/* Whether a node is the arguments that make an object of the class: `T(a)`, `T x{a}`, `member(a)`.
 */
static gboolean is_construction(const Class *self, const Node *node) {
  const Node *before = node->parent->child;
  if (node->kind != NODE_ARGUMENTS && node->kind != NODE_INITIALIZERS &&
      node->kind != NODE_PARAMETERS)
    return FALSE;
  const Symbol *named = before != node ? view_symbol(self->view, before) : NULL;
  gboolean constructs;
  if (node->parent->kind == NODE_CALL) {
    while (node_field(before, "name")) before = node_field(before, "name");
    named = view_symbol(self->view, before);
    constructs = named && named->kind == SYMBOL_TYPE &&
                 symbol_table_typing(self->view->symbol_table, node->parent).record == self->symbol;
  } else if (named && (named->kind == SYMBOL_VARIABLE || named->kind == SYMBOL_FIELD)) {
    constructs = named->record == self->symbol && named->type == TYPE_STRUCT;
  } else {
    constructs = node->kind == NODE_INITIALIZERS &&
                 symbol_table_typing(self->view->symbol_table, node).record == self->symbol;
  }
  return constructs && !is_copy(self->view, node, self->symbol);
}

/* Deletes a class's constructor, and puts braced initializers in the place of its calls. */
static void propose_aggregate(Pass *pass, const Class *class) {
  Constructor constructor;
  if (!find_constructor(class, &constructor)) return;
  Edit *edit = pass_propose(pass);
  edit->detour = TRUE;
  edit_node(edit, constructor.item, NULL);
  FOR_EACH_NODE(node, pass->view) {
    if (!is_construction(class, node)) continue;
    g_autofree char *text = aggregate_text(&constructor, node->child);
    edit_node(edit, node, text);
  }
  /* A constructor of one argument also converts. */
  const GPtrArray *symbols = symbol_table_symbols(pass->view->symbol_table);
  for (guint i = 0; i < symbols->len; i++) {
    const Symbol *symbol = symbols->pdata[i];
    VariableDecl variable;
    if (symbol->record != class->symbol || symbol->type != TYPE_STRUCT ||
        !variable_decl_find(symbol, &variable) || !node_is_expression(variable.value) ||
        symbol_table_typing(pass->view->symbol_table, variable.value).record == class->symbol ||
        variable.value->kind == NODE_INITIALIZERS)
      continue;
    g_autofree char *text = aggregate_text(&constructor, variable.value);
    edit_node(edit, variable.value, text);
  }
}

void propose_plainer_classes(Pass *pass) {
  pass->moves = TRUE;
  FOR_EACH_NODE(node, pass->view) {
    const Node *name = node->kind == NODE_RECORD ? node_field(node, "name") : NULL;
    Class class = {pass->view, node, node_child(node, NODE_MEMBERS),
                   name ? view_symbol(pass->view, name) : NULL};
    if (!class.members || !class.symbol || class.symbol->kind != SYMBOL_TYPE) continue;
    propose_all_public(pass, &class);
    propose_merged_base(pass, &class);
    propose_aggregate(pass, &class);
  }
}
