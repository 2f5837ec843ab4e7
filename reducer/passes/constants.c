/* The `constants` pass: puts 0, 1 or {} in the place of an expression, and shortens literals. */
#include "reducer/passes/pass.h"

static gboolean is_replaceable(const Node *node) {
  const Node *parent = node->parent;
  return node_is_expression(node) && node->kind != NODE_INITIALIZERS && !node_is_written(node) &&
         parent->kind != NODE_STATEMENT && parent->kind != NODE_PARENTHESES &&
         parent->kind != NODE_PRIMARY && !is_head_of_postfix(node);
}

static void propose_constant(Pass *pass, const Node *node, const char *text, double risk) {
  Edit *edit = pass_propose(pass);
  edit_node(edit, node, text);
  edit->alternative = g_str_hash(text);
  edit->risk += risk;
}

/* Proposes either half of a long string. It is split at a space, and so within no escape or
 * character. */
static void propose_halves(Pass *pass, const Node *literal, const char *text) {
  const char *middle = strlen(text) > 24 ? strchr(text + strlen(text) / 3, ' ') : NULL;
  if (!middle) return;
  g_autofree char *head = g_strdup_printf("%.*s\"", (int)(middle - text), text),
                  *tail = g_strconcat("\"", middle + 1, NULL);
  propose_constant(pass, literal, head, 0.3);
  propose_constant(pass, literal, tail, 0.3);
}

static void propose_simpler_literal(Pass *pass, const Node *literal) {
  g_autofree char *text = node_text(literal);
  if (text[0] == '"' && strlen(text) > 2) propose_constant(pass, literal, "\"\"", 0);
  if (text[0] == '"') propose_halves(pass, literal, text);
  if (text[0] == '"' || !text[1]) return;
  propose_constant(pass, literal, "0", 0.2);
  propose_constant(pass, literal, "1", 0.2);
  char *suffix = text + strlen(text);
  while (suffix > text && strchr("uUlL", suffix[-1])) suffix--;
  if (!*suffix || !g_ascii_isdigit(*text)) return;
  *suffix = '\0';
  propose_constant(pass, literal, text, 0);
}

void propose_constants(Pass *pass) {
  FOR_EACH_NODE(node, pass->view) {
    if (!is_replaceable(node)) continue;
    Typing typing = symbol_table_typing(pass->view->symbol_table, node);
    if (node->kind == NODE_LITERAL) {
      propose_simpler_literal(pass, node);
      continue;
    }
    if (typing.kind != TYPE_STRUCT) propose_constant(pass, node, "0", 0);
    if (!typing.known || type_kind_is_number(typing.kind)) propose_constant(pass, node, "1", 0.3);
    if ((!typing.known || typing.kind == TYPE_STRUCT) && node_size(node) > 2 &&
        !node_is_expression(node->parent))
      propose_constant(pass, node, "{}", 0.1);
  }
}
