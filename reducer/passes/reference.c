#include "reducer/passes/reference.h"

#include "oracle/reference/shape.h"
#include "reducer/passes/calls.h"

/* The tokens of the launch, or NULL if it has no host code. `first` receives that code's first. */
static Tokens *host_tokens(const View *view, guint *first) {
  if (!view->launch || !view->launch->host_code) return NULL;
  Tokens *tokens = tokens_new(view->launch->source);
  *first = tokens_find(tokens, view->launch->host_range.start);
  return tokens;
}

/* Finds the tokens of an argument, from `*first` up to `*end`, if the token `name` is called. */
static gboolean find_argument(const Tokens *tokens, guint name, guint position, guint *first,
                              guint *end) {
  guint open = name + 1;
  if (tokens_is(tokens, open, "<"))
    while (open < tokens->code->len && !tokens_is(tokens, open, "(")) open++;
  if (!tokens_is(tokens, open, "(")) return FALSE;
  guint close = tokens_closer(tokens, open);
  *end = open;
  for (guint i = 0; i <= position; i++) {
    if ((*first = ++*end) >= close) return FALSE;
    while (*end < close && !tokens_is(tokens, *end, ",")) *end = tokens_closer(tokens, *end) + 1;
  }
  return close < tokens->code->len;
}

void edit_drop_host_argument(Edit *self, const View *view, const Symbol *function, guint position) {
  guint i = 0, first, end;
  g_autoptr(Tokens) tokens = host_tokens(view, &i);
  for (; tokens && i < tokens->code->len; i++) {
    if (!tokens_is(tokens, i, function->name) || !find_argument(tokens, i, position, &first, &end))
      continue;
    Range range = tokens_range(tokens, first, end - 1);
    if (tokens_is(tokens, end, ","))
      range.end = tokens_at(tokens, end + 1)->range.start;
    else if (position)
      range.start = tokens_at(tokens, first - 1)->range.start;
    edit_add(self, view->launch_file, range, NULL);
  }
}

static gboolean is_use(const Tokens *tokens, guint index) {
  return tokens_at(tokens, index)->kind == TOKEN_WORD && !tokens_is_any(tokens, index - 1, ". ->");
}

void edit_host_uses(Edit *self, const View *view, const char *name, const char *text) {
  guint i = 0;
  g_autoptr(Tokens) tokens = host_tokens(view, &i);
  for (; tokens && i < tokens->code->len; i++)
    if (tokens_is(tokens, i, name) && is_use(tokens, i))
      edit_add(self, view->launch_file, tokens_at(tokens, i)->range, text);
}

/* The kernel's parameter of a name, or NULL. `position` receives its position. */
static const Symbol *parameter_named(const View *view, const char *name, guint *position) {
  const Node *parameter;
  for (*position = 0; (parameter = kernel_parameter(view, *position)); ++*position) {
    const Symbol *symbol = first_declared(view, parameter);
    if (symbol && g_str_equal(symbol->name, name)) return symbol;
  }
  return NULL;
}

char *host_literal_argument(const View *view, const Symbol *function, guint position) {
  guint i = 0, first, end;
  g_autoptr(Tokens) tokens = host_tokens(view, &i);
  for (; tokens && i < tokens->code->len; i++) {
    if (!tokens_is(tokens, i, function->name) ||
        !find_argument(tokens, i, position, &first, &end) || first + 1 != end)
      continue;
    g_autofree char *word = tokens_text(tokens, first);
    if (tokens_at(tokens, first)->kind == TOKEN_NUMBER) return g_steal_pointer(&word);
    guint index;
    const Value *value =
        parameter_named(view, word, &index) ? value_item(view->launch->arguments, index) : NULL;
    if (value && value->kind == VALUE_EXPRESSION) return g_strdup(value->text);
  }
  return NULL;
}

static gboolean is_local(const Symbol *symbol) {
  return symbol->kind == SYMBOL_PARAMETER ||
         node_enclosing(token_ref_node(main_declaration(symbol)), NODE_BLOCK);
}

GPtrArray *host_code_symbols(const View *view) {
  GPtrArray *named = g_ptr_array_new();
  guint i = 0, position;
  g_autoptr(Tokens) tokens = host_tokens(view, &i);
  const GPtrArray *symbols = symbol_table_symbols(view->symbol_table);
  for (; tokens && view->judgement->verdict == VERDICT_DIFFERS && i < tokens->code->len; i++) {
    g_autofree char *word = tokens_text(tokens, i);
    if (is_use(tokens, i) && parameter_named(view, word, &position)) continue;
    for (guint j = 0; j < symbols->len; j++) {
      Symbol *symbol = symbols->pdata[j];
      if (g_str_equal(symbol->name, word) && symbol->declarations->len && !is_local(symbol) &&
          (symbol->kind != SYMBOL_FIELD || !is_use(tokens, i)))
        g_ptr_array_add(named, symbol);
    }
  }
  return named;
}

static gboolean touches(const Replacement *replacement, guint file, Range range) {
  return replacement->file == file && replacement->range.start < range.end &&
         range.start < replacement->range.end;
}

static gboolean edit_touches(const Edit *edit, guint file, Range range) {
  for (guint i = 0; i < edit->replacements->len; i++)
    if (touches(edit_at(edit, i), file, range)) return TRUE;
  return FALSE;
}

static gboolean edit_writes(const Edit *edit, const char *word) {
  for (guint i = 0; i < edit->replacements->len; i++)
    if (edit_at(edit, i)->text && strstr(edit_at(edit, i)->text, word)) return TRUE;
  return FALSE;
}

/* An edit that writes the name again may only be moving its declaration. */
static void keep_named_declarations(const View *view, GPtrArray *edits) {
  guint i = 0, position;
  g_autoptr(Tokens) tokens = host_tokens(view, &i);
  for (; tokens && i < tokens->code->len; i++) {
    g_autofree char *word = tokens_text(tokens, i);
    const Symbol *parameter = parameter_named(view, word, &position),
                 *symbol = parameter ? parameter : symbol_table_named(view->symbol_table, word);
    if (!is_use(tokens, i) || !symbol || !symbol->declarations->len) continue;
    TokenRef name = main_declaration(symbol);
    if (!parameter && (is_local(symbol) || symbol->kind == SYMBOL_FIELD)) continue;
    for (guint j = 0; j < edits->len; j++) {
      Edit *edit = edits->pdata[j];
      if (edit_touches(edit, name.tree->file, token_ref_range(name)) && !edit_writes(edit, word) &&
          !edit_touches(edit, view->launch_file, tokens_at(tokens, i)->range))
        g_array_set_size(edit->replacements, 0);
    }
  }
}

/* Where several places have the culprit's shape, the oracle decides. */
static void keep_culprit(const View *view, const char *shape, GPtrArray *edits) {
  guint count = 0, file = 0;
  Range range = {0};
  for (guint i = 0; i < view->test_case->sources->len; i++) {
    g_autoptr(GArray) found = shape_find(case_text(view->test_case, i), shape);
    count += found->len;
    if (!found->len) continue;
    file = i;
    range = g_array_index(found, Range, 0);
  }
  for (guint i = 0; count == 1 && i < edits->len; i++) {
    Edit *edit = edits->pdata[i];
    if (!edit->moves && edit_touches(edit, file, range)) g_array_set_size(edit->replacements, 0);
  }
}

static gboolean changes_within(const Edit *edit, const Node *function) {
  for (guint i = 0; i < edit->replacements->len; i++)
    if (touches(edit_at(edit, i), function->tree->file, node_range(function)) &&
        !range_contains(edit_at(edit, i)->range, node_range(function)))
      return TRUE;
  return FALSE;
}

static void keep_functions_whole(const View *view, GPtrArray *edits) {
  FOR_EACH_NODE(node, view) {
    for (guint i = 0; node->kind == NODE_FUNCTION && i < edits->len; i++)
      if (changes_within(edits->pdata[i], node))
        g_array_set_size(((Edit *)edits->pdata[i])->replacements, 0);
  }
}

void reference_filter(const View *view, GPtrArray *edits) {
  if (view->judgement->verdict != VERDICT_DIFFERS || !edits->len) return;
  const Discrepancy *discrepancy = &view->judgement->discrepancy;
  keep_named_declarations(view, edits);
  if (discrepancy->culprit) keep_culprit(view, discrepancy->culprit, edits);
  if (discrepancy->guessable) keep_functions_whole(view, edits);
}
