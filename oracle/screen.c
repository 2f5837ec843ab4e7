#include "oracle/screen.h"

#include "grammar/scopes.h"

/* What may be wrong with a name. A complaint is one of these letters and then the name. */
enum { UNDECLARED = 'd', NO_MEMBER = 'm', UNTYPED = 't', READ_FIRST = 'f', NEVER_SET = 'n' };

struct Screen {
  const Language *language;
  gboolean undefined;
  guint errors;
  GHashTable *known;   /* the complaints that the input's names could have */
  GHashTable *allowed; /* those that the input has */
};

typedef struct {
  GPtrArray *tokens, *trees;
  Facts *facts;
  GPtrArray *complaints;
  guint errors;
} Reading;

static void reading_clear(Reading *self) {
  facts_free(self->facts);
  g_ptr_array_unref(self->trees);
  g_ptr_array_unref(self->tokens);
  g_ptr_array_unref(self->complaints);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_clear)

static char *complaint_new(char letter, const char *name) {
  return g_strdup_printf("%c%s", letter, name);
}

static void complain(const Reading *self, char letter, const char *name) {
  g_ptr_array_add(self->complaints, complaint_new(letter, name));
}

static const Symbol *symbol_at(const Reading *self, const Node *node) {
  return facts_symbol_at(self->facts, (Spot){node->tree, node->first});
}

typedef enum { ACCESS_NONE, ACCESS_READS, ACCESS_SETS } Access;

/* Calls are followed only so far, as they may be recursive. */
enum { DEEPEST_CALL = 6 };

static Access first_access(const Reading *self, const Symbol *symbol, guint depth);

/* A procedure that is not in the sources may set anything, but an intrinsic function does not. */
static Access access_by_call(const Reading *self, const Node *call, const Node *argument,
                             guint depth) {
  const Symbol *callee = symbol_at(self, call);
  const Node *signature = callee && callee->kind == SYMBOL_FUNCTION
                              ? spot_node(spot_at(callee->declarations, 0))->parent
                              : NULL;
  if (!signature || depth >= DEEPEST_CALL || node_field(argument, "key"))
    return call->parent->kind == NODE_STATEMENT || signature ? ACCESS_SETS : ACCESS_READS;
  const Node *parameter = node_nth(node_child(signature, NODE_PARAMETERS), 0);
  for (const Node *other = argument->parent->child; parameter && other != argument;
       other = other->next)
    parameter = parameter->next;
  const Symbol *dummy = parameter ? symbol_at(self, parameter) : NULL;
  return dummy ? first_access(self, dummy, depth + 1) : ACCESS_SETS;
}

/* What happens to a member is told of that, and not of its object. */
static Access access_at(const Reading *self, const Node *node, guint depth) {
  if (node_is_field(node, "declarator"))
    return node->parent->kind == NODE_INITIALIZED || node->parent->parent->kind == NODE_INITIALIZED
               ? ACCESS_SETS
               : ACCESS_NONE;
  if (node_is_field(node, "key") || node_is_field(node, "name"))
    return node_is_field(node, "name") && node->parent->kind == NODE_OTHER ? ACCESS_SETS
                                                                           : ACCESS_NONE;
  if (node_is_field(node, "field")) node = node->parent;
  while ((node->parent->kind == NODE_CALL || node->parent->kind == NODE_SUBSCRIPT) &&
         node->parent->child == node)
    node = node->parent;
  if (node_is_written(node)) return ACCESS_SETS;
  if (node->parent->kind == NODE_MEMBER || node->parent->kind == NODE_LIST) return ACCESS_NONE;
  if (node_field(node->parent, "key")) node = node->parent;
  const Node *user = node->parent->parent;
  if (node->parent->kind != NODE_ARGUMENTS || user->kind == NODE_SUBSCRIPT) return ACCESS_READS;
  if (user->kind == NODE_CALL)
    return tokens_is_any(user->tree->tokens, user->first,
                         "size kind shape lbound ubound len allocated")
               ? ACCESS_NONE
               : access_by_call(self, user, node, depth);
  guint keyword = user->first + (tokens_at(user->tree->tokens, user->first)->kind == TOKEN_NUMBER);
  if (tokens_is_any(user->tree->tokens, keyword, "allocate deallocate")) return ACCESS_NONE;
  return tokens_is_any(user->tree->tokens, keyword, "print write stop") ? ACCESS_READS
                                                                        : ACCESS_SETS;
}

static const Node *unit_of(Spot spot) {
  const Node *node = spot_node(spot);
  while (node && node->reach != REACH_ASSIGNED) node = node->parent;
  return node;
}

/* Within a procedure it goes by the order of the text, except that `x = x + 1` reads first. Of
 * several procedures, one that sets it first may run first. */
static Access first_access(const Reading *self, const Symbol *symbol, guint depth) {
  Access first = access_at(self, spot_node(spot_at(symbol->declarations, 0)), depth);
  const Node *reader = NULL;
  for (guint i = 0; first != ACCESS_SETS && i < symbol->uses->len; i++) {
    Spot use = spot_at(symbol->uses, i);
    Access access =
        first && unit_of(use) == reader ? ACCESS_NONE : access_at(self, spot_node(use), depth);
    const Node *assignment =
        access == ACCESS_SETS ? node_enclosing(spot_node(use), NODE_ASSIGNMENT) : NULL;
    for (guint j = i + 1;
         assignment && j < symbol->uses->len && spot_is_in(spot_at(symbol->uses, j), assignment);
         j++)
      if (access_at(self, spot_node(spot_at(symbol->uses, j)), depth) == ACCESS_READS)
        access = ACCESS_READS;
    if (!access) continue;
    first = access;
    reader = unit_of(use);
  }
  return first;
}

/* A type's constructor sets all its members. */
static gboolean is_constructed(const Reading *self, const Symbol *field) {
  const Node *name = node_field(
      node_enclosing(spot_node(spot_at(field->declarations, 0)), NODE_RECORD), "declarator");
  const Symbol *type = name ? symbol_at(self, name) : NULL;
  for (guint i = 0; type && i < type->uses->len; i++)
    if (spot_node(spot_at(type->uses, i))->parent->kind == NODE_CALL) return TRUE;
  return FALSE;
}

/* A function's result is read when it returns. */
static void check_set(const Reading *self, const Symbol *symbol) {
  const Node *name = spot_node(spot_at(symbol->declarations, 0));
  gboolean result = symbol->kind == SYMBOL_FUNCTION
                        ? tokens_is(name->tree->tokens, name->first - 1, "function") &&
                              !node_field(name->parent->parent, "result")
                        : node_is_field(name->parent->parent, "result");
  if (!result && symbol->kind != SYMBOL_VARIABLE &&
      (symbol->kind != SYMBOL_FIELD || is_constructed(self, symbol)))
    return;
  gboolean read = result, set = access_at(self, name, 0) == ACCESS_SETS;
  for (guint i = 0; i < symbol->uses->len; i++) {
    Access access = access_at(self, spot_node(spot_at(symbol->uses, i)), 0);
    read |= access == ACCESS_READS;
    set |= access == ACCESS_SETS;
  }
  if (read && !set) complain(self, NEVER_SET, symbol->name);
  if (symbol->kind != SYMBOL_FUNCTION && first_access(self, symbol, 0) == ACCESS_READS)
    complain(self, READ_FIRST, symbol->name);
}

static void check_fortran(const Reading *self, const Symbol *symbol, gboolean undefined) {
  const Node *name = spot_node(spot_at(symbol->declarations, 0));
  if (!name->tree->language->is_fortran || symbol->kind == SYMBOL_MACRO) return;
  if (node_is_field(name, "target")) complain(self, UNDECLARED, symbol->name);
  gboolean typed = symbol->kind != SYMBOL_PARAMETER;
  for (guint i = 0; i < symbol->uses->len; i++)
    typed |= node_is_field(spot_node(spot_at(symbol->uses, i)), "declarator");
  if (!typed) complain(self, UNTYPED, symbol->name);
  if (undefined) check_set(self, symbol);
}

static void check_node(Reading *self, const Node *node) {
  self->errors += node->kind == NODE_ERROR;
  if (!node_is_mention(node) || symbol_at(self, node) || node_is_field(node, "key")) return;
  g_autofree char *name = tokens_name(node->tree->tokens, node->first);
  complain(self, node_is_field(node, "field") ? NO_MEMBER : UNDECLARED, name);
}

static Reading read_sources(const Screen *screen, const GPtrArray *sources) {
  Reading self = {tokens_array_new(sources), .complaints = g_ptr_array_new_with_free_func(g_free)};
  self.trees = tree_array_new(self.tokens, screen->language);
  self.facts = facts_new(self.trees, NULL);
  for (guint file = 0; file < self.trees->len; file++) {
    const Tree *tree = self.trees->pdata[file];
    for (const Node *node = tree->nodes + 1; node < tree->end; node++) check_node(&self, node);
  }
  const GPtrArray *symbols = facts_symbols(self.facts);
  for (guint i = 0; i < symbols->len; i++)
    if (((const Symbol *)symbols->pdata[i])->declarations->len)
      check_fortran(&self, symbols->pdata[i], screen->undefined);
  return self;
}

static GHashTable *set_new(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

Screen *screen_new(const GPtrArray *input, const Language *language, gboolean undefined) {
  Screen *self = g_new(Screen, 1);
  *self = (Screen){language, undefined, 0, set_new(), set_new()};
  g_auto(Reading) reading = read_sources(self, input);
  self->errors = reading.errors;
  const GPtrArray *symbols = facts_symbols(reading.facts);
  for (guint i = 0; i < symbols->len; i++) {
    const Symbol *symbol = symbols->pdata[i];
    const char letters[] = {symbol->kind == SYMBOL_FIELD ? NO_MEMBER : UNDECLARED, UNTYPED,
                            READ_FIRST, NEVER_SET};
    for (guint j = 0; j < sizeof letters; j++)
      g_hash_table_add(self->known, complaint_new(letters[j], symbol->name));
  }
  for (guint i = 0; i < reading.complaints->len; i++)
    g_hash_table_add(self->allowed, g_strdup(reading.complaints->pdata[i]));
  return self;
}

void screen_free(Screen *self) {
  g_hash_table_unref(self->known);
  g_hash_table_unref(self->allowed);
  g_free(self);
}

/* A name that the input lacks has an underscore if a pass made it. One without is anonymized, and
 * has only the faults that it had before. */
static gboolean is_new(const Screen *self, const char *complaint) {
  gboolean unset = *complaint == READ_FIRST || *complaint == NEVER_SET;
  return !g_hash_table_contains(self->allowed, complaint) &&
         (g_hash_table_contains(self->known, complaint) || (unset && strchr(complaint, '_')));
}

gboolean screen_admits(const Screen *self, const GPtrArray *sources) {
  g_auto(Reading) reading = read_sources(self, sources);
  for (guint i = 0; i < reading.complaints->len; i++)
    if (is_new(self, reading.complaints->pdata[i])) return FALSE;
  return reading.errors <= self->errors;
}
