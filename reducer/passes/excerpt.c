/* The `excerpt` pass: replaces a host program with just the calculation (see
 * reducer/passes/probes.h) at which its runs first differed, or at which one died, with the
 * operands that it had then. These are global variables, which no optimizer may fold.
 *
 * The failure may also need the calculations that gave those operands. They are found by value: the
 * *origin* of an operand is the latest calculation with that result, through whatever calls,
 * templates and memory lie between the two. */
#include "grammar/includes.h"
#include "reducer/passes/known_values.h"
#include "reducer/passes/pass.h"
#include "reducer/passes/probes.h"
#include "reducer/passes/substitutes.h"

#include <math.h>

/* Many calculations give an integer of at most COMMON_INTEGER, so such a value does not tell its
 * origin. */
enum { COMMON_INTEGER = 16, MOST_STEPS = 40, MOST_PRINTS = 8 };

/* The new program, as it is being written. */
typedef struct {
  const View *view;
  guint moment;
  const GPtrArray *calculations;  /* the Nodes of those before the moment, the latest first */
  GString *head, *inputs, *steps; /* its declarations, global variables and statements */
  GHashTable *names;              /* of the variables so far, by what they stand for */
  GHashTable *in_head;            /* the texts in `head` */
  GPtrArray *open;                /* the calculations that are being written */
  GHashTable *claims;             /* by calculation, the text of the operands that come from it */
  guint serial, step_count;
} Calculation;

static const Sample *sample_at(const Calculation *self, const Node *node) {
  return view_sample_at(self->view, node, self->moment);
}

/* Adds a line to the head, unless it is there already. Takes `line`. */
static void copy_to_head(Calculation *self, char *line) {
  if (g_hash_table_contains(self->in_head, line)) {
    g_free(line);
    return;
  }
  g_string_append_printf(self->head, "%s\n", line);
  g_hash_table_add(self->in_head, line);
}

static char *line_from(const Tokens *tokens, guint first) {
  return source_slice(tokens->source, tokens_range(tokens, first, tokens_line_end(tokens, first)));
}

static void copy_system_headers(Calculation *self) {
  for (guint file = 0; file < self->view->tokens->len; file++) {
    const Tokens *tokens = self->view->tokens->pdata[file];
    for (Include include = {0}; include_next(tokens, &include);)
      if (include.form == INCLUDE_ANGLED)
        copy_to_head(self, source_slice(tokens->source, include.range));
  }
}

/* Copies to the head what declares the words among some tokens. */
static void copy_declarations(Calculation *self, const Tree *tree, guint first, guint end,
                              int depth) {
  for (TokenRef ref = {tree, first}; ref.token < end && depth < 8; ref.token++) {
    if (tokens_at(tree->tokens, ref.token)->kind != TOKEN_WORD) continue;
    const Symbol *symbol = symbol_table_symbol_at(self->view->symbol_table, ref);
    if (!symbol) copy_system_headers(self);
    if (!symbol || !symbol->declarations->len) continue;
    TokenRef declared = token_ref_at(symbol->declarations, 0);
    const Tokens *tokens = declared.tree->tokens;
    const Node *item = enclosing_statement(token_ref_node(declared));
    if (symbol->kind == SYMBOL_MACRO) {
      copy_declarations(self, declared.tree, declared.token + 1,
                        tokens_line_end(tokens, declared.token) + 1, depth + 1);
      copy_to_head(self, line_from(tokens, declared.token - 2));
    } else if (symbol->kind == SYMBOL_FUNCTION && item) {
      g_autofree char *text = node_text(item);
      gboolean in_linkage = node_enclosing(item->parent, NODE_LINKAGE) != NULL;
      copy_to_head(self, g_strconcat(in_linkage ? "extern \"C\" " : "", text, NULL));
    }
  }
}

static const char *type_name_of(const Calculation *self, const Node *node) {
  Typing typing = symbol_table_typing(self->view->symbol_table, node);
  return typing.kind == TYPE_BOOL && is_c(self->view) ? "_Bool" : typing_name(typing);
}

/* Declares in `place` a new variable with the node's type and this value. Takes `key`, and returns
 * the name. */
static const char *declare(Calculation *self, GString *place, char *key, const Node *node,
                           const char *value) {
  char *name = fresh_name(self->view, &self->serial);
  g_string_append_printf(place, "%s %s = %s;\n", type_name_of(self, node), name, value);
  g_hash_table_insert(self->names, key, name);
  return name;
}

static void append_operation(Calculation *self, GString *text, const Node *node, int depth);

/* Appends a calculation. Its operands may have the values of a later iteration, but it cannot be
 * their origin. */
static void append_calculation(Calculation *self, GString *text, const Node *node, int depth) {
  g_ptr_array_add(self->open, (gpointer)node);
  append_operation(self, text, node, depth);
  g_ptr_array_remove(self->open, (gpointer)node);
}

/* The name of the variable that holds a calculation's result, declared at the first call. */
static const char *step_for(Calculation *self, const Node *calculation, int depth) {
  g_autofree char *key = g_strdup_printf("%p", (const void *)calculation);
  const char *name = g_hash_table_lookup(self->names, key);
  if (name) return name;
  self->step_count++;
  g_autoptr(GString) text = g_string_new(NULL);
  append_calculation(self, text, calculation, depth);
  return declare(self, self->steps, g_steal_pointer(&key), calculation, text->str);
}

/* Whether a calculation may be the origin of an operand. Two operands may be equal by chance, as on
 * both sides of a comparison that is about to flip. So it is the origin only of those that are
 * spelled like the first to claim it. */
static gboolean claim(const Calculation *self, const Node *calculation, const Node *operand) {
  g_autofree char *written = node_text(operand);
  const char *owner = g_hash_table_lookup(self->claims, calculation);
  if (owner) return g_str_equal(owner, written);
  return g_hash_table_insert(self->claims, (gpointer)calculation, g_steal_pointer(&written));
}

static const Node *find_origin(const Calculation *self, const Node *operand, const Sample *sample) {
  Typing typing = symbol_table_typing(self->view->symbol_table, operand);
  Number size = fabsl(sample_number(sample));
  if (!sample->age || size == 0 || (typing.kind != TYPE_FLOAT && size <= COMMON_INTEGER))
    return NULL;
  for (guint i = 0; i < self->calculations->len; i++) {
    const Node *calculation = self->calculations->pdata[i];
    const Sample *result = sample_at(self, calculation);
    Typing theirs = symbol_table_typing(self->view->symbol_table, calculation);
    if (result->age > sample->age && result->bits == sample->bits && theirs.kind == typing.kind &&
        theirs.size == typing.size && !g_ptr_array_find(self->open, calculation, NULL) &&
        claim(self, calculation, operand))
      return calculation;
  }
  return NULL;
}

/* The name of the global variable that holds an operand's value, declared at the first call. */
static const char *input_for(Calculation *self, const Node *operand, const KnownValue *known) {
  g_autofree char *literal = known_value_literal(known), *written = node_text(operand);
  const char *value = literal                ? literal
                      : isnan(known->number) ? "__builtin_nan(\"\")"
                      : known->number < 0    ? "-__builtin_inf()"
                                             : "__builtin_inf()";
  g_autofree char *key = g_strconcat(value, " ", written, NULL);
  const char *name = g_hash_table_lookup(self->names, key);
  return name ? name : declare(self, self->inputs, g_steal_pointer(&key), operand, value);
}

static void append_operand(Calculation *self, GString *text, const Node *node, int depth) {
  const Sample *sample = sample_at(self, node);
  const Symbol *symbol = node->kind == NODE_NAME ? view_symbol(self->view, node) : NULL;
  KnownValue known;
  if (is_operation(self->view, node) || (node->kind == NODE_PARENTHESES && !sample)) {
    append_operation(self, text, node, depth);
  } else if (known_value_from(self->view, node, sample, &known)) {
    const Node *origin =
        depth && self->step_count < MOST_STEPS ? find_origin(self, node, sample) : NULL;
    g_string_append(text,
                    origin ? step_for(self, origin, depth - 1) : input_for(self, node, &known));
  } else if (sample) {
    g_string_append(text, "0");
  } else if (symbol && only_text(symbol->values)) {
    g_string_append_printf(text, "(%s)", only_text(symbol->values));
  } else {
    if (node->kind != NODE_LITERAL) copy_declarations(self, node->tree, node->first, node->end, 0);
    append_node(text, node, NULL);
  }
}

/* `x += y` becomes `x + (y)`, and any conversion a plain cast. */
static void append_operation(Calculation *self, GString *text, const Node *node, int depth) {
  const Tokens *tokens = node->tree->tokens;
  const Node *operand = first_operand(node);
  if (is_conversion(self->view, node)) {
    g_string_append_printf(text, "(%s)(", type_name_of(self, node));
  } else if (node->kind == NODE_ASSIGNMENT) {
    g_autofree char *sign = tokens_text(tokens, operand->end);
    append_operand(self, text, operand, depth);
    g_string_append_printf(text, " %.*s (", (int)strlen(sign) - 1, sign);
    operand = operand->next;
  } else {
    if (node->kind == NODE_CALL)
      copy_declarations(self, node->tree, node->first, node->child->end, 0);
    guint copied = node->first;
    for (; operand; copied = operand->end, operand = operand->next) {
      gboolean infix = copied > node->first && node->kind != NODE_CALL;
      append_tokens(g_string_append(text, infix ? " " : ""), tokens, copied, operand->first, NULL);
      append_operand(self, g_string_append(text, copied > node->first ? " " : ""), operand, depth);
    }
    append_tokens(text, tokens, copied, node->end, NULL);
    return;
  }
  append_operand(self, text, operand, depth);
  g_string_append_c(text, ')');
}

/* The program's own calls of printf that ran, with `value` for each number. A script may read only
 * the lines that it knows. */
static char *own_prints(const View *view, const char *value) {
  g_autoptr(GString) text = g_string_new(NULL);
  guint count = 0;
  FOR_EACH_NODE(node, view) {
    const Node *format = node->kind == NODE_CALL ? first_operand(node) : NULL;
    const Sample *sample = format ? view_sample(view, node->parent) : NULL;
    if (!sample || !sample->seen || format->kind != NODE_LITERAL ||
        !tokens_is(node->tree->tokens, node->child->end - 1, "printf") || ++count > MOST_PRINTS)
      continue;
    append_tokens(g_string_append(text, "printf("), node->tree->tokens, format->first, format->end,
                  NULL);
    for (const Node *argument = format->next; argument; argument = argument->next) {
      Typing typing = symbol_table_typing(view->symbol_table, argument);
      if (typing.size)
        g_string_append_printf(text, ", (%s)%s", typing.size < 4 ? "int" : typing_name(typing),
                               value);
      else
        g_string_append(text, ", \"\"");
    }
    g_string_append(text, ");\n");
  }
  return g_strdup(text->str);
}

/* Statements that print each floating-point calculation that no later one used. */
static char *all_prints(Calculation *self) {
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < self->calculations->len && self->step_count < MOST_STEPS; i++) {
    const Node *calculation = self->calculations->pdata[i];
    Typing typing = symbol_table_typing(self->view->symbol_table, calculation);
    if (typing.kind != TYPE_FLOAT || g_hash_table_contains(self->claims, calculation)) continue;
    g_autofree char *print = print_statement(typing, step_for(self, calculation, MOST_STEPS));
    g_string_append_printf(text, "%s\n", print);
  }
  return g_string_free(text, FALSE);
}

/* The new program, or NULL if it would print nothing. It has the calculation `focus` and `depth`
 * levels of origins; without a `focus`, all the calculations. */
static char *calculation_text(const View *view, guint moment, const GPtrArray *calculations,
                              const Node *focus, int depth, gboolean with_own_prints) {
  g_autoptr(GString) head = g_string_new(NULL), inputs = g_string_new(NULL),
                     steps = g_string_new(NULL), result = g_string_new(NULL);
  g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr(GHashTable) in_head = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) claims = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_autoptr(GPtrArray) open = g_ptr_array_new();
  Calculation self = {view,  moment,  calculations, head,   inputs, steps,
                      names, in_head, open,         claims, 0,      0};
  if (focus && !with_own_prints) append_calculation(&self, result, focus, depth);
  g_autofree char *print =
      !focus ? all_prints(&self)
      : with_own_prints
          ? own_prints(view, step_for(&self, focus, depth))
          : print_statement(symbol_table_typing(view->symbol_table, focus), result->str);
  if (!*print) return NULL;
  return g_strdup_printf("%s%s\n%sint main() {\n%s%s\n}\n", head->str, printf_declaration(view),
                         inputs->str, steps->str, print);
}

static int by_age(gconstpointer one, gconstpointer other, gpointer calculation) {
  return sample_at(calculation, *(const Node *const *)one)->age -
         sample_at(calculation, *(const Node *const *)other)->age;
}

/* Proposes to replace all the sources with `text`, which it takes, and which may be NULL. */
static void propose_program(Pass *pass, char *text, double risk) {
  const View *view = pass->view;
  if (!text) return;
  Edit *edit = pass_propose(pass);
  edit->alternative = g_str_hash(text);
  edit->risk += risk;
  for (guint file = 0; file < view->trees->len; file++)
    edit_add(edit, file, (Range){0, case_text(view->test_case, file)->length}, file ? NULL : text);
  g_free(text);
}

static void propose_calculations_at(Pass *pass, guint moment) {
  static const int DEPTHS[] = {0, 1, 3, MOST_STEPS};
  const View *view = pass->view;
  g_autoptr(GPtrArray) calculations = g_ptr_array_new();
  const Node *focus = NULL;
  FOR_EACH_NODE(node, view) {
    const Sample *sample = view_sample_at(view, node, moment);
    if (sample && sample->age == 1) focus = node;
    if (sample && sample->age && is_operation(view, node) && !operation_above(view, node))
      g_ptr_array_add(calculations, (gpointer)node);
  }
  g_ptr_array_sort_with_data(calculations, by_age, &(Calculation){view, .moment = moment});
  /* With no focus the runs agreed. The probes may be why: a product that is recorded is not fused
   * with a later sum. */
  if (!focus)
    propose_program(pass, calculation_text(view, moment, calculations, NULL, 0, FALSE), 0.5);
  while (focus && operation_above(view, focus)) focus = operation_above(view, focus);
  if (!focus || !is_operation(view, focus)) return;

  for (guint i = 0; i < 2 * G_N_ELEMENTS(DEPTHS); i++)
    propose_program(pass, calculation_text(view, moment, calculations, focus, DEPTHS[i / 2], i % 2),
                    0.1 * (i + moment) + 0.3 * (i % 2));
}

void propose_excerpts(Pass *pass) {
  for (guint moment = 0; moment < view_moments(pass->view); moment++)
    propose_calculations_at(pass, moment);
}
