/* The `fortran` pass: simplifies what only Fortran has. That is kinds, formats, modules that must
 * be used, and directives that come in pairs. */
#include "reducer/passes/calls.h"
#include "reducer/passes/copy_lines.h"
#include "reducer/passes/fortran_sections.h"
#include "reducer/passes/pass.h"
#include "reducer/passes/removal.h"

/* Deletes all `public` and `private` statements and `only` lists. They keep names from being
 * deleted, and can only go together. */
static void propose_all_public(Pass *pass) {
  Edit *edit = pass_propose(pass);
  edit_mark_harmless(edit);
  FOR_EACH_NODE(node, pass->view) {
    if (!node->tree->language->is_fortran) continue;
    const Tokens *tokens = node->tree->tokens;
    gboolean only = node->kind == NODE_SPECIFIER && tokens_is(tokens, node->first + 1, "only");
    for (guint i = node->first; only && i < node->end; i++) only = !tokens_is(tokens, i, "=>");
    if ((node_is_item(node) && begins_with(node, "private public")) ||
        (only && view_symbol(pass->view, node_field(node->parent, "module"))))
      edit_node(edit, node, NULL);
  }
}

/* `1.0_wp` becomes `1.0`. */
static void edit_drop_suffix(Edit *edit, const Node *literal) {
  g_autofree char *digits = tokens_text(literal->tree->tokens, literal->first);
  char *suffix = strrchr(digits, '_');
  if (!suffix || tokens_at(literal->tree->tokens, literal->first)->kind != TOKEN_NUMBER) return;
  *suffix = '\0';
  edit_node(edit, literal, digits);
}

/* What must go for a use to leave the default kind: `(wp)`, or the `, wp` of a call. Or NULL. */
static const Node *kind_selector(const Node *use) {
  if (use->parent->kind == NODE_LITERAL) return use->parent;
  const Node *element = node_field(use->parent, "key") ? use->parent : use, *list = element->parent;
  if (list->kind != NODE_ARGUMENTS || element->next) return NULL;
  if (list->parent->kind == NODE_SPECIFIER && node_is_field(list->parent->parent, "type"))
    return list->parent;
  return list->child != element && tokens_is_any(use->tree->tokens, list->parent->first,
                                                 "real int nint cmplx floor ceiling")
             ? element
             : NULL;
}

/* Drops a kind everywhere at once, or replaces it with `number` everywhere, since arguments must
 * keep matching. */
static void propose_kind(Pass *pass, const Symbol *symbol, const char *number) {
  Edit *edit = pass_propose(pass);
  edit->alternative = number != NULL;
  edit->exposure = 0.05;
  gboolean any = FALSE;
  for (guint i = 0; i < symbol->uses->len; i++) {
    const Node *use = token_ref_node(token_ref_at(symbol->uses, i)), *selector = kind_selector(use);
    if (!selector) continue;
    any = TRUE;
    if (number)
      edit_node(edit, use, number);
    else if (selector->kind == NODE_LITERAL)
      edit_drop_suffix(edit, selector);
    else if (selector->kind == NODE_SPECIFIER)
      edit_node(edit, selector, NULL);
    else
      edit_drop_element(edit, selector);
  }
  if (!any) pass_withdraw(pass);
}

/* `a(i)` becomes `a`, everywhere. */
static void propose_scalar(Pass *pass, const Node *name) {
  const Symbol *symbol = view_symbol(pass->view, name);
  const Node *shape = name->parent->kind == NODE_ARRAY ? name->next : NULL;
  const Node *declaration = enclosing_statement(name);
  for (const Node *part = declaration->child; part && !shape; part = part->next)
    if (part->kind == NODE_SPECIFIER && tokens_is(name->tree->tokens, part->first + 1, "dimension"))
      shape = part;
  if (!symbol || !shape) return;
  Edit *edit = pass_propose(pass);
  edit->risk += 0.3;
  edit_node(edit, shape, NULL);
  for (guint i = 0; i < symbol->uses->len; i++) {
    const Node *use = token_ref_node(token_ref_at(symbol->uses, i));
    if (node_is_field(use, "field")) use = use->parent;
    if (use->parent->child == use && use->next && node_is_field(use->next, "arguments"))
      edit_node(edit, use->next, NULL);
  }
}

static void propose_plain_output(Pass *pass, const Node *statement) {
  const Node *items = node_child(statement, NODE_ARGUMENTS),
             *format = node_field(statement, "format");
  if (format)
    edit_node(pass_propose(pass), format, "*");
  else if (items && begins_with(statement, "write print") &&
           !tokens_is(items->tree->tokens, statement->first + 1, "*"))
    edit_tokens(pass_propose(pass), statement->tree, statement->first, items->first, "print *, ");
}

/* A labelled statement becomes `continue`, so that it can still be jumped to. */
static void propose_bare_label(Pass *pass, const Node *item) {
  const Tokens *tokens = item->tree->tokens;
  if (tokens_at(tokens, item->first)->kind == TOKEN_NUMBER &&
      !tokens_is_any(tokens, item->first + 1, "continue format")) {
    Edit *edit = pass_propose(pass);
    edit->exposure = 1;
    edit_tokens(edit, item->tree, item->first + 1, item->end, "continue");
  }
}

/* The one statement that uses a module, or NULL. */
static const Node *only_user(const Symbol *module) {
  const Node *user = NULL;
  for (guint i = 0; module && i < module->uses->len; i++) {
    const Node *use = token_ref_node(token_ref_at(module->uses, i));
    if (!node_is_field(use, "module")) continue;
    if (user) return NULL;
    user = use->parent;
  }
  return user && node_is_item(user) ? user : NULL;
}

/* A module's declarations and procedures become those of its only user. */
static void propose_merged_module(Pass *pass, const Node *module) {
  const Node *user = only_user(first_declared(pass->view, module));
  if (!user) return;
  const Node *body = user->parent, *unit = body->parent,
             *place = first_in_section(body, SECTION_DECLARATIONS);
  const Node *procedures = node_nth(node_child(module, NODE_ELSE), 0),
             *own = node_child(unit, NODE_ELSE);
  g_autoptr(GString) uses = g_string_new(NULL), declarations = g_string_new(NULL),
                     contained = g_string_new(NULL);
  for (const Node *item = node_nth(node_field(module, "contents"), 0); item; item = item->next)
    if (section_of(item) != SECTION_RULES)
      append_lines(section_of(item) == SECTION_USES ? uses : declarations, item, item->end, NULL,
                   user);
  if (procedures)
    append_lines(contained, own ? procedures : procedures->parent, procedures->end, NULL, user);
  Edit *edit = pass_propose(pass);
  edit->exposure = 0;
  edit->moves = TRUE;
  edit_delete(edit, module);
  edit_delete(edit, user);
  edit_insert_lines(edit, user->tree, user->first, uses);
  edit_insert_lines(edit, user->tree, place ? place->first : body->end, declarations);
  edit_insert_lines(edit, user->tree, own ? own->end : body->end, contained);
}

/* `!$acc data` goes with its `!$acc end data`. */
static void propose_directive_pair(Pass *pass, const Node *opening) {
  const Tokens *tokens = opening->tree->tokens;
  g_autofree char *word = tokens_text(tokens, opening->first + 1);
  const Node *ending = opening->next;
  while (ending && !(tokens_at(tokens, ending->first)->in_directive &&
                     tokens_is(tokens, ending->first + 1, "end") &&
                     tokens_is(tokens, ending->first + 2, word)))
    ending = ending->next;
  if (!ending) return;
  Edit *edit = pass_propose(pass);
  edit_delete(edit, opening);
  edit_delete(edit, ending);
}

void propose_plainer_fortran(Pass *pass) {
  propose_all_public(pass);
  FOR_EACH_NODE(node, pass->view) {
    if (!node->tree->language->is_fortran) continue;
    const Symbol *declared = node->child ? NULL : view_declared(pass->view, node);
    if (declared && declared->kind == SYMBOL_VARIABLE) {
      propose_kind(pass, declared, NULL);
      propose_kind(pass, declared, "8");
    }
    if (node->kind == NODE_NAME && node_is_field(node, "declarator") &&
        node_is(enclosing_statement(node), NODE_DECLARATION))
      propose_scalar(pass, node);
    if (node->kind == NODE_LITERAL) edit_drop_suffix(pass_propose(pass), node);
    if (node->kind == NODE_NAMESPACE) propose_merged_module(pass, node);
    if (node_is_item(node)) propose_bare_label(pass, node);
    if (node->kind != NODE_OTHER || !node_is_item(node) || node_size(node) < 2) continue;
    if (tokens_at(node->tree->tokens, node->first)->in_directive)
      propose_directive_pair(pass, node);
    else
      propose_plain_output(pass, node);
  }
}
