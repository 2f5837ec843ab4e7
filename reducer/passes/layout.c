#include "reducer/passes/layout.h"

#include "reducer/passes/copy_lines.h"
#include "reducer/passes/removal.h"

/* A replacement that is being fitted, and the tokens that it replaces. */
typedef struct {
  const Tree *tree;
  const Tokens *tokens;
  guint first, end;
  Range range;
  char *text;
} Fitting;

/* Takes `text`. */
static void set_text(Fitting *self, char *text) {
  g_free(self->text);
  self->text = text;
}

/* A wanted node that has just these tokens, or NULL. */
static const Node *node_of(const Fitting *self, gboolean (*wanted)(const Node *)) {
  for (const Node *node = self->tree->owners[self->first];
       node && node->first == self->first && node->end <= self->end; node = node->parent)
    if (node->end == self->end && wanted(node)) return node;
  return NULL;
}

static gboolean is_condition(const Node *node) { return node_is_field(node, "condition"); }

static gboolean is_argument(const Node *node) {
  return node->parent && node->parent->kind == NODE_ARGUMENTS &&
         node->parent->parent->kind == NODE_CALL;
}

/* The suffix that makes digits a real of the same kind as a Fortran variable, or NULL if that is no
 * real. */
static const char *real_suffix(const Symbol *symbol) {
  for (guint i = 0; i <= symbol->uses->len; i++) {
    const Node *name = token_ref_node(i ? token_ref_at(symbol->uses, i - 1)
                                        : token_ref_at(symbol->declarations, 0));
    const Node *type =
        node_is_field(name, "declarator") ? node_field(enclosing_statement(name), "type") : NULL;
    if (type && tokens_is_any(type->tree->tokens, type->first, "real double doubleprecision"))
      return node_size(type) == 1 && tokens_is(type->tree->tokens, type->first, "real") ? ".0"
                                                                                        : "d0";
  }
  return NULL;
}

/* Fortran converts no argument, so a constant must be a real if it stands for one. */
static void match_argument(Fitting *self, const View *view) {
  const char *suffix = NULL;
  for (TokenRef ref = {self->tree, self->first}; !suffix && ref.token < self->end; ref.token++) {
    const Symbol *symbol = symbol_table_symbol_at(view->symbol_table, ref);
    g_autofree char *text = tokens_name(self->tokens, ref.token);
    if (symbol && symbol->declarations->len)
      suffix = real_suffix(symbol);
    else if (tokens_at(self->tokens, ref.token)->kind == TOKEN_NUMBER && strpbrk(text, ".de"))
      suffix = strpbrk(text, "d_") ? "d0" : ".0";
  }
  set_text(self, g_strconcat(self->text, suffix, NULL));
}

/* Turns C's spelling of the new text into the language's. FALSE if it has none. */
static gboolean translate_text(Fitting *self, const View *view) {
  const char *text = self->text, *const *truths = self->tree->language->truths;
  if (is_among_words(text, strlen(text), "{} ++ -- ; int void", FALSE)) return FALSE;
  gboolean constant = is_among_words(text, strlen(text), "0 1", FALSE);
  if (g_str_equal(text, "return {};"))
    set_text(self, g_strdup("return"));
  else if (constant && truths[0] && node_of(self, is_condition))
    set_text(self, g_strdup(truths[*text - '0']));
  else if (constant && self->tree->language->is_fortran && node_of(self, is_argument))
    match_argument(self, view);
  return TRUE;
}

static gboolean touches_number_or_string(const Tokens *tokens, guint index) {
  const Token *token = tokens_at(tokens, index);
  return index && token->kind == TOKEN_WORD && token[-1].range.end == token->range.start &&
         tokens_would_join(tokens->source->text[token->range.start - 1], 'a');
}

gboolean is_juxtaposed(const Tokens *tokens, guint index) {
  return !tokens->language->is_fortran && touches_number_or_string(tokens, index);
}

/* Keeps the new text valid where the old name touched the token before it: in parentheses for
 * Julia's `2x`, and with no space in Fortran's `1.0_wp`. */
static void keep_touching(Fitting *self) {
  if (is_juxtaposed(self->tokens, self->first)) {
    set_text(self, g_strconcat("(", self->text, ")", NULL));
  } else if (touches_number_or_string(self->tokens, self->first)) {
    g_autofree char *digits = tokens_text(self->tokens, self->first - 1);
    set_text(self, g_strconcat(digits, self->text, NULL));
    self->range.start = tokens_at(self->tokens, self->first - 1)->range.start;
  }
}

static gboolean starts_line(const Tokens *tokens, guint index) {
  return index == tokens->code->len || tokens_at(tokens, index)->starts_line;
}

static gboolean is_continued_at(const Tokens *tokens, guint index) {
  if (!index || starts_line(tokens, index)) return FALSE;
  const Token *token = tokens_at(tokens, index);
  return memchr(tokens->source->text + token[-1].range.end, '\n',
                token->range.start - token[-1].range.end) != NULL;
}

/* Widens a deletion so that it leaves no continuation line empty. At the start of a line the space
 * after the tokens goes too, or it would count as indentation. */
static void delete_continuations(Fitting *self) {
  const Tokens *tokens = self->tokens;
  gboolean after = is_continued_at(tokens, self->end);
  if (is_continued_at(tokens, self->first) && (after || starts_line(tokens, self->end)))
    self->range.start = tokens_at(tokens, self->first - 1)->range.end;
  else if (starts_line(tokens, self->first) && !starts_line(tokens, self->end))
    self->range.end = tokens_at(tokens, self->end)->range.start;
}

/* Pads a deletion in fixed form. What follows it moves to where it began, but a label must not
 * leave its columns, nor code enter them. */
static void keep_columns(Fitting *self) {
  const Tokens *tokens = self->tokens;
  if (self->end == tokens->code->len || !starts_line(tokens, self->first)) return;
  guint column = tokens_column(tokens, self->first);
  g_autofree char *before = indentation_of(tokens, self->first);
  if (starts_line(tokens, self->end) || strchr(before, '\t')) return;
  if (column < FIXED_MARGIN) set_text(self, g_strnfill(FIXED_MARGIN - column, ' '));
}

/* A block that takes the place of its statement moves left to where that was. */
static void dedent(const Fitting *self, Edit *edit) {
  const Tokens *tokens = self->tokens;
  if (self->end == tokens->code->len || !starts_line(tokens, self->first) ||
      !starts_line(tokens, self->end))
    return;
  const Node *block = self->tree->owners[self->end];
  while (block->parent && block->parent->first == self->end) block = block->parent;
  guint outer = tokens_column(tokens, self->first), inner = tokens_column(tokens, self->end);
  if (inner <= outer || !block->parent || block->parent->first < self->first) return;
  for (guint i = block->first; i < block->end; i++) {
    const Token *token = tokens_at(tokens, i);
    guint column = token->starts_line && !token->embedded ? tokens_column(tokens, i) : 0;
    guint line = token->range.start - column;
    if (column >= inner)
      edit_add(edit, self->tree->file, (Range){line + outer, line + inner}, NULL);
  }
}

/* Whether a block must have a statement: any of Python's, and one that shares its head's line. */
static gboolean must_be_filled(const Node *block) {
  return block->parent && block->tree->language->nothing &&
         (block->tree->language->layout == LAYOUT_INDENTED ||
          !starts_line(block->tree->tokens, block->first));
}

/* Whether a deletion is the first in a block that must not be empty, and would be. `gone` has all
 * the items that the edit deletes. */
static gboolean empties_block(const Fitting *self, GHashTable *gone) {
  const Node *item = node_of(self, node_is_item);
  if (!item || item != item->parent->child || !must_be_filled(item->parent)) return FALSE;
  while (item && g_hash_table_contains(gone, item)) item = item->next;
  return !item;
}

static void fit_deletion(Fitting *self, Edit *edit, GHashTable *gone) {
  Layout layout = self->tokens->language->layout;
  if (empties_block(self, gone)) {
    set_text(self, g_strdup(self->tree->language->nothing));
    return;
  }
  if (layout != LAYOUT_FREE) delete_continuations(self);
  if (layout == LAYOUT_COLUMNS) keep_columns(self);
  if (layout == LAYOUT_INDENTED || layout == LAYOUT_FREE) dedent(self, edit);
}

/* Borrows the replacement's text. The range of tokens is empty, and nothing is fitted, unless whole
 * tokens of a language other than C are replaced. */
static Fitting fitting_new(const View *view, const Replacement *replacement) {
  const Tree *tree = view->trees->pdata[replacement->file];
  Fitting self = {tree,
                  tree->tokens,
                  tokens_find(tree->tokens, replacement->range.start),
                  tokens_find(tree->tokens, replacement->range.end),
                  replacement->range,
                  replacement->text};
  if (self.first >= self.end || tree_is_c_at(tree, self.first) ||
      tokens_at(self.tokens, self.first)->range.start != self.range.start)
    self.end = self.first;
  return self;
}

/* Where a constant takes the place of a Fortran parameter, deletes the declaration of that
 * parameter's type. */
static void drop_constant_declarators(Edit *self, const View *view) {
  for (guint i = self->replacements->len; i-- > 0;) {
    Fitting fitting = fitting_new(view, edit_at(self, i));
    if (fitting.end != fitting.first + 1 || !fitting.text || g_ascii_isalpha(*fitting.text) ||
        !fitting.tree->language->is_fortran)
      continue;
    const Node *name = fitting.tree->owners[fitting.first];
    if (!node_is_field(name, "declarator")) continue;
    g_array_remove_index(self->replacements, i);
    edit_drop_declarator(self, name);
  }
}

void edit_fit(Edit *self, const View *view) {
  drop_constant_declarators(self, view);
  g_autoptr(GHashTable) gone = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < self->replacements->len; i++) {
    Fitting fitting = fitting_new(view, edit_at(self, i));
    if (fitting.first < fitting.end && !fitting.text)
      g_hash_table_add(gone, (gpointer)node_of(&fitting, node_is_item));
  }
  g_autoptr(Edit) fitted = edit_new(), spaces = edit_new();
  gboolean usable = TRUE;
  for (guint i = 0; i < self->replacements->len; i++) {
    Fitting fitting = fitting_new(view, edit_at(self, i));
    fitting.text = g_strdup(fitting.text);
    if (fitting.first < fitting.end && !fitting.text) {
      fit_deletion(&fitting, spaces, gone);
    } else if (fitting.first < fitting.end) {
      usable &= translate_text(&fitting, view);
      keep_touching(&fitting);
    }
    edit_add(fitted, fitting.tree->file, fitting.range, fitting.text);
    g_free(fitting.text);
  }
  g_array_set_size(self->replacements, 0);
  const Edit *parts[] = {fitted, spaces};
  for (guint part = 0; usable && part < G_N_ELEMENTS(parts); part++)
    for (guint i = 0; i < parts[part]->replacements->len; i++) {
      const Replacement *replacement = edit_at(parts[part], i);
      edit_add(self, replacement->file, replacement->range, replacement->text);
    }
}
