/* The `preprocess` pass: chooses a branch of an #if, expands a macro, or puts a header in the place
 * of its #include. It goes by tokens, so it works where the tree does not. */
#include "grammar/includes.h"
#include "grammar/unit.h"
#include "reducer/edit/measure.h"
#include "reducer/passes/pass.h"
#include "reducer/passes/substitutes.h"

static void propose_branches(Pass *pass, const Tree *tree, guint opening) {
  const Tokens *tokens = tree->tokens;
  g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(guint));
  int depth = 0;
  for (guint i = opening; i < tokens->code->len && (depth || i == opening); i++) {
    if (directive_is(tokens, i, "if ifdef ifndef") ? depth++ == 0
        : directive_is(tokens, i, "endif")         ? --depth == 0
                                           : depth == 1 && directive_is(tokens, i, "else elif"))
      g_array_append_val(starts, i);
  }
  if (depth) return;
  guint end = tokens_line_end(tokens, g_array_index(starts, guint, starts->len - 1)) + 1;
  for (guint i = 0; i + 1 < starts->len; i++) {
    Edit *edit = pass_propose(pass);
    edit_tokens(edit, tree, opening, tokens_line_end(tokens, g_array_index(starts, guint, i)) + 1,
                NULL);
    edit_tokens(edit, tree, g_array_index(starts, guint, i + 1), end, NULL);
    if (starts->len > 2) edit->risk = 0.7;
  }
}

typedef struct {
  const Tokens *tokens;
  guint name, body, end;
  gboolean takes_arguments;
} Macro;

/* The texts between the commas of the parentheses at `open`. */
static GPtrArray *split_arguments(const Tokens *tokens, guint open, guint close) {
  GPtrArray *arguments = g_ptr_array_new_with_free_func(g_free);
  for (guint start = open + 1, i = start; i <= close; i = tokens_closer(tokens, i) + 1) {
    if (i < close && !tokens_is(tokens, i, ",")) continue;
    GString *text = g_string_new(NULL);
    append_tokens(text, tokens, start, i, NULL);
    g_ptr_array_add(arguments, g_strdelimit(g_string_free(text, FALSE), "\n", ' '));
    start = i + 1;
  }
  return arguments;
}

/* What a token of the macro's body stands for. */
static char *meaning_of(const Macro *self, guint index, GPtrArray *parameters,
                        GPtrArray *arguments) {
  g_autofree char *word = tokens_text(self->tokens, index);
  gboolean rest = g_str_equal(word, "__VA_ARGS__");
  guint position;
  if (!parameters ||
      !g_ptr_array_find_with_equal_func(parameters, rest ? "..." : word, g_str_equal, &position))
    return g_steal_pointer(&word);
  GString *text = g_string_new(NULL);
  for (guint i = position; i < arguments->len && (rest || i == position); i++)
    g_string_append_printf(text, "%s%s", i > position ? ", " : "", (char *)arguments->pdata[i]);
  return g_string_free(text, FALSE);
}

static void edit_expansion(Edit *edit, const Macro *self, TokenRef use) {
  const Tokens *at_use = use.tree->tokens, *tokens = self->tokens;
  guint last = self->takes_arguments ? tokens_closer(at_use, use.token + 1) : use.token;
  if (last >= at_use->code->len ||
      (self->takes_arguments && !tokens_is(at_use, use.token + 1, "(")))
    return;
  g_autoptr(GPtrArray) parameters =
      self->takes_arguments ? split_arguments(tokens, self->name + 1, self->body - 1) : NULL;
  g_autoptr(GPtrArray) arguments =
      self->takes_arguments ? split_arguments(at_use, use.token + 1, last) : NULL;
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = self->body; i < self->end; i++) {
    if (tokens_is_any(tokens, i, "# ##")) continue;
    g_autofree char *meaning = meaning_of(self, i, parameters, arguments);
    g_autofree char *escaped = g_strescape(meaning, NULL);
    if (i > self->body && !tokens_is(tokens, i - 1, "##")) g_string_append_c(text, ' ');
    g_string_append_printf(text, tokens_is(tokens, i - 1, "#") ? "\"%s\"" : "%s",
                           tokens_is(tokens, i - 1, "#") ? escaped : meaning);
  }
  edit_tokens(edit, use.tree, use.token, last + 1, text->str);
}

static void propose_expansion(Pass *pass, const Symbol *symbol, TokenRef definition) {
  const Tokens *tokens = definition.tree->tokens;
  Macro macro = {tokens, definition.token, definition.token + 1,
                 .end = tokens_line_end(tokens, definition.token) + 1};
  macro.takes_arguments = tokens->source->text[token_ref_range(definition).end] == '(';
  if (macro.takes_arguments) macro.body = tokens_closer(tokens, macro.body) + 1;
  if (macro.body > macro.end) return;
  Edit *edit = pass_propose(pass);
  edit->detour = TRUE;
  edit_tokens(edit, definition.tree, macro.name - 2, macro.end, NULL);
  for (guint i = 0; i < symbol->uses->len; i++) {
    TokenRef use = token_ref_at(symbol->uses, i);
    if (tokens_is(use.tree->tokens, use.token - 1, "undef"))
      edit_tokens(edit, use.tree, use.token - 2, use.token + 1, NULL);
    else if (!tokens_is_any(use.tree->tokens, use.token - 1, "ifdef ifndef defined"))
      edit_expansion(edit, &macro, use);
  }
}

/* Puts a header's text in the place of its #include. The header is left empty, so other #includes
 * of it do no harm. */
static void propose_inclusion(Pass *pass, const Tree *tree, const Include *include) {
  if (include->form != INCLUDE_QUOTED) return;
  g_autofree char *path = include_name(tree->tokens, include),
                  *included = g_path_get_basename(path);
  for (guint file = 1; file < pass->view->trees->len; file++) {
    const Source *header = case_text(pass->view->test_case, file);
    g_autofree char *name = g_path_get_basename(header->name);
    if (file == tree->file || !g_str_equal(included, name)) continue;
    Edit *edit = pass_propose(pass);
    edit_add(edit, tree->file, include->range, header->text);
    edit_add(edit, file, (Range){0, header->length}, NULL);
  }
}

/* Appends a file that is compiled on its own to the main one, and leaves it empty. */
static void propose_joined(Pass *pass, guint file) {
  const Case *test_case = pass->view->test_case;
  if (!pass->view->language->clang || !unit_is_separate(test_case->sources, file)) return;
  guint end = case_text(test_case, 0)->length;
  g_autofree char *text = g_strconcat("\n", case_text(test_case, file)->text, NULL);
  Edit *edit = pass_propose(pass);
  edit->bonus = FILE_SURCHARGE;
  edit_add(edit, file, (Range){0, case_text(test_case, file)->length}, NULL);
  edit_add(edit, 0, (Range){end, end}, text);
}

void propose_preprocessing(Pass *pass) {
  pass->moves = TRUE;
  const View *view = pass->view;
  for (guint file = 0; file < view->trees->len; file++) {
    const Tree *tree = view->trees->pdata[file];
    if (tree->tokens->code->len) propose_joined(pass, file);
    for (guint i = 0; i < tree->tokens->code->len; i++) {
      if (directive_is(tree->tokens, i, "if ifdef ifndef")) propose_branches(pass, tree, i);
      Include include;
      if (include_at(tree->tokens, i, &include)) propose_inclusion(pass, tree, &include);
    }
  }
  const GPtrArray *symbols = symbol_table_symbols(view->symbol_table);
  for (guint i = 0; i < symbols->len; i++) {
    const Symbol *symbol = symbols->pdata[i];
    for (guint j = 0; symbol->kind == SYMBOL_MACRO && j < symbol->declarations->len; j++)
      propose_expansion(pass, symbol, token_ref_at(symbol->declarations, j));
  }
}
