#include "report/rename_plan.h"

#include "grammar/includes.h"
#include "grammar/scopes.h"
#include "reducer/passes/layout.h"

/* Words that could be replaced by a name without an error, or that are plainly not the user's. */
#define RESERVED                                                                                   \
  "auto bool char const defined double else extern float for if inline int long main operator "    \
  "return short signed static struct unsigned void volatile while"
#define DIRECTIVES                                                                                 \
  "define undef include include_next import if ifdef ifndef elif elifdef elifndef else endif "     \
  "pragma error warning line ident"
#define BUILT_IN_VARIABLES "threadIdx blockIdx blockDim gridDim"

typedef struct {
  const View *view;
  GPtrArray *groups;
  GHashTable *by_spelling[2]; /* those that are not declared, and those that are */
  GHashTable *taken;          /* all words of the case */
  guint counts[128];          /* of the new names, by their first letter */
} Plan;

static void group_free(gpointer data) {
  RenameGroup *self = data;
  g_free(self->old);
  g_free(self->new);
  edit_free(self->edit);
  g_free(self);
}

static char *fresh_name(Plan *self, char letter) {
  for (;;) {
    g_autofree char *name = g_strdup_printf("%c%u", letter, ++self->counts[(int)letter]);
    if (!g_hash_table_contains(self->taken, name)) return g_steal_pointer(&name);
  }
}

/* A new spelling for a C string. A printf format keeps its conversions and line ends. */
static char *fresh_string(Plan *self, const char *old) {
  g_autofree char *name = fresh_name(self, 's');
  g_autoptr(GRegex) part =
      g_regex_new("%[-+ #0-9.*]*[hlzjt]*[%a-gAEGinopsuxX]|\\\\n", G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  GString *text = g_string_new("\"");
  g_string_append(text, name);
  for (g_regex_match(part, old, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *found = g_match_info_fetch(match, 0);
    g_string_append_printf(text, "%s%s", *found == '%' ? " " : "", found);
  }
  return g_string_free(g_string_append_c(text, '"'), FALSE);
}

typedef struct {
  Plan *plan;
  gboolean any;
} Respelling;

static gboolean respell_words(const GMatchInfo *match, GString *result, gpointer data) {
  Respelling *self = data;
  g_autofree char *kept = g_match_info_fetch(match, 1);
  g_autofree char *name = kept && *kept ? NULL : fresh_name(self->plan, 's');
  self->any |= name != NULL;
  g_string_append(result, name ? name : kept);
  return FALSE;
}

/* A new spelling for a string outside C, or a piece of one; NULL if it has no words. Only the words
 * change. It keeps its prefix and quotes, escapes, conversions or edit descriptors, and what opens
 * and closes an interpolation. */
static char *fresh_piece(Plan *self, const char *old) {
  gboolean format = self->view->language->is_fortran && (old[1] == '(' || g_ascii_isalpha(*old));
  g_autofree char *pattern = g_strconcat(
      "(",
      format ? "(?i:\\b\\d*(?:p?[a-z]|e[sn]|t[lr]|sp)\\d*(?:e\\d+)?\\b)|\\.\\d+(?i:e\\d+)|" : "",
      "^[A-Za-z]{1,3}(?=[\"'].)|^[:!=][^}\"']*\\}|\\\\.|%[-+ #0-9.*]*[a-zA-Z]|"
      "\\{\\d*(?:[:!][^}\"']*)?\\})|[A-Za-z_\\x80-\\xff][\\w\\x80-\\xff]*(?: +[\\w\\x80-\\xff]+)*",
      NULL);
  g_autoptr(GRegex) part = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  Respelling respelling = {self, FALSE};
  g_autofree char *new =
      g_regex_replace_eval(part, old, -1, 0, 0, respell_words, &respelling, NULL);
  return respelling.any ? g_steal_pointer(&new) : NULL;
}

/* In Fortran, the first letter may be what makes a name an integer's. */
static char letter_for(const View *view, const char *name) {
  if (view->language->is_fortran) return strchr("ijklmn", *name) ? 'i' : 'v';
  const Symbol *symbol = symbol_table_named(view->symbol_table, name);
  SymbolKind kind = symbol ? symbol->kind : SYMBOL_OTHER;
  return kind == SYMBOL_FUNCTION ? 'f'
         : kind == SYMBOL_TYPE   ? 'T'
         : kind == SYMBOL_MACRO  ? 'M'
                                 : 'v';
}

/* Adds a range with the spelling `old` to its group, and takes `old`. `fresh` makes the new
 * spelling of a string, and is NULL for a name. */
static void add_range(Plan *self, guint file, Range range, char *old, gboolean declared,
                      char *(*fresh)(Plan *, const char *)) {
  g_autofree char *spelling = old;
  RenameGroup *group = g_hash_table_lookup(self->by_spelling[declared], old);
  if (!group) {
    RenameGroup *twin = g_hash_table_lookup(self->by_spelling[!declared], old);
    char *new = twin    ? g_strdup(twin->new)
                : fresh ? fresh(self, old)
                        : fresh_name(self, letter_for(self->view, old));
    if (!new) return;
    group = g_memdup2(&(RenameGroup){g_steal_pointer(&spelling), new, declared, fresh != NULL,
                                     edit_new(), twin, FALSE},
                      sizeof(RenameGroup));
    if (twin) twin->twin = group;
    g_ptr_array_add(self->groups, group);
    g_hash_table_insert(self->by_spelling[declared], group->old, group);
  }
  edit_add(group->edit, file, range, group->new);
}

static void add_token(Plan *self, const Tokens *tokens, guint file, guint index,
                      gboolean declared) {
  const Token *token = tokens_at(tokens, index);
  add_range(self, file, token->range, tokens_name(tokens, index), declared,
            token->kind == TOKEN_STRING ? fresh_string : NULL);
}

/* Plans a string outside C. One that is just a name of the case is renamed together with that name,
 * since that is how CuPy finds a kernel. */
static void plan_piece(Plan *self, const Tree *tree, guint index) {
  Range range = tokens_at(tree->tokens, index)->range, inner = {range.start + 1, range.end - 1};
  g_autofree char *text = tokens_text(tree->tokens, index);
  g_autofree char *word = g_regex_match_simple("^([\"'])\\w+\\1$", text, G_REGEX_RAW, 0)
                              ? source_slice(tree->tokens->source, inner)
                              : NULL;
  if (word && symbol_table_named(self->view->symbol_table, word))
    add_range(self, tree->file, inner, g_steal_pointer(&word), TRUE, NULL);
  else
    add_range(self, tree->file, range, g_steal_pointer(&text), FALSE, fresh_piece);
}

/* Whether a Fortran token holds words that are not names: a user-defined operator, or Hollerith
 * text in a format. */
static gboolean hides_words(const Tree *tree, guint index) {
  const Tokens *tokens = tree->tokens;
  const Token *token = tokens_at(tokens, index);
  const Node *owner = tree->owners[index];
  if (!tree->language->is_fortran) return FALSE;
  if (token->kind == TOKEN_WORD)
    return index > owner->first + 1 && tokens_is(tokens, owner->first + 1, "format");
  return token->kind == TOKEN_SYMBOL && tokens->source->text[token->range.start] == '.' &&
         !tokens_is_any(tokens, index,
                        ".not. .and. .or. .xor. .eqv. .neqv. .eq. .ne. .lt. .le. .gt. .ge.");
}

/* Plans a token outside C. The tree tells keywords from names, except in errors, directives and a
 * common block's name. */
static void plan_foreign(Plan *self, const Tree *tree, guint index) {
  const Node *owner = tree->owners[index];
  const Language *language = tree->language;
  TokenKind kind = tokens_at(tree->tokens, index)->kind;
  gboolean declared =
      symbol_table_symbol_at(self->view->symbol_table, (TokenRef){tree, index}) != NULL;
  gboolean keyword = language->keywords && tokens_is_any(tree->tokens, index, language->keywords);
  gboolean unknown = !language->scan || node_enclosing(owner, NODE_ERROR) || !owner->parent ||
                     tokens_is(tree->tokens, index - 1, "/") ||
                     (tokens_at(tree->tokens, index)->in_directive &&
                      owner->kind != NODE_SPECIFIER && !tokens_is(tree->tokens, index - 1, "#"));
  if (kind == TOKEN_STRING || hides_words(tree, index)) plan_piece(self, tree, index);
  if (kind == TOKEN_WORD && !keyword && (declared || unknown || node_is_mention(owner)))
    add_token(self, tree->tokens, tree->file, index, declared);
}

static gboolean is_worded_string(const Tokens *tokens, guint index) {
  g_autofree char *text = tokens_text(tokens, index);
  return g_str_has_suffix(text, "\"") && !(index && tokens_is(tokens, index - 1, "extern")) &&
         g_regex_match_simple("\".*[^\\s\"]{2}.*\"", text, G_REGEX_RAW | G_REGEX_DOTALL, 0) &&
         !g_regex_match_simple("^\"([=+]\\w|memory)\"$", text, G_REGEX_RAW, 0);
}

/* Whether a token is several characters in single quotes, within a string that was parsed as CUDA.
 * That string may really be prose or a query. */
static gboolean is_quotation(const Tokens *tokens, guint index) {
  const Token *token = tokens_at(tokens, index);
  return token->embedded && token->range.end - token->range.start > strlen("'c'") &&
         tokens->source->text[token->range.start] == '\'';
}

static void plan_source(Plan *self, const Tree *tree) {
  const Tokens *tokens = tree->tokens;
  for (guint i = 0; i < tokens->code->len; i++) {
    const Token *token = tokens_at(tokens, i);
    Include include;
    if (!tree_is_c_at(tree, i) || (token->embedded && !tree_is_c_at(tree, i + 1))) {
      plan_foreign(self, tree, i);
    } else if (is_quotation(tokens, i)) {
      plan_piece(self, tree, i);
    } else if (include_at(tokens, i, &include)) {
      /* The header's name stays. */
      i = include.form == INCLUDE_ANGLED ? include.end - 1 : MIN(i + 2, include.end - 1);
    } else if (directive_is(tokens, i, DIRECTIVES)) {
      i++;
      if (tokens_is(tokens, i, "pragma") && tokens_is_any(tokens, i + 1, "unroll once")) i++;
    } else if (token->kind == TOKEN_STRING && is_worded_string(tokens, i)) {
      add_token(self, tokens, tree->file, i, FALSE);
    } else if (token->kind == TOKEN_WORD && !tokens_is_any(tokens, i, RESERVED) &&
               !(i > 1 && tokens_is(tokens, i - 1, ".") &&
                 tokens_is_any(tokens, i - 2, BUILT_IN_VARIABLES))) {
      gboolean declared =
          symbol_table_symbol_at(self->view->symbol_table, (TokenRef){tree, i}) != NULL;
      if (declared || !g_str_has_prefix(tokens->source->text + token->range.start, "__"))
        add_token(self, tokens, tree->file, i, declared);
    }
  }
}

/* A word of the launch is the user's unless it is one of the launch's own, such as `out(64)`. */
static void plan_launch(Plan *self) {
  const LaunchSyntax *launch = self->view->launch;
  g_autoptr(Tokens) tokens = tokens_new(launch->source);
  g_autofree guint8 *own = g_malloc0(tokens->code->len + 1);
  for (guint i = 0; i < launch->values->len; i++) {
    const Value *value = launch->values->pdata[i];
    own[tokens_find(tokens, value->range.start)] |= value->kind >= VALUE_DIM3;
  }
  for (guint i = 0; i < launch->expectations->len; i++)
    own[tokens_find(tokens, g_array_index(launch->expectations, Expectation, i).range.start)] =
        TRUE;
  if (launch->host_code) own[tokens_find(tokens, launch->host_range.start) - 1] = TRUE;
  for (guint i = 0; i < tokens->code->len; i++) {
    g_autofree char *word = tokens_text(tokens, i);
    if (!own[i] && (g_hash_table_contains(self->by_spelling[TRUE], word) ||
                    launch_syntax_find(launch, word) >= 0))
      add_token(self, tokens, self->view->launch_file, i, TRUE);
  }
}

static void make_plan(Plan *self) {
  for (guint file = 0; file < self->view->tokens->len; file++) {
    const Tokens *tokens = self->view->tokens->pdata[file];
    for (guint i = 0; i < tokens->code->len; i++)
      g_hash_table_add(self->taken, tokens_name(tokens, i));
  }
  for (guint file = 0; file < self->view->trees->len; file++)
    plan_source(self, self->view->trees->pdata[file]);
  if (self->view->launch) plan_launch(self);
  for (guint i = 0; !self->view->language->clang && i < self->groups->len; i++)
    edit_fit(((RenameGroup *)self->groups->pdata[i])->edit, self->view);
}

static int declared_first(gconstpointer one, gconstpointer other) {
  return (*(RenameGroup *const *)other)->declared - (*(RenameGroup *const *)one)->declared;
}

GPtrArray *rename_plan_new(const View *view) {
  GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
  g_autoptr(GHashTable) others = g_hash_table_new(g_str_hash, g_str_equal),
                        declared = g_hash_table_new(g_str_hash, g_str_equal),
                        taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  make_plan(&(Plan){view, groups, {others, declared}, .taken = taken});
  g_ptr_array_sort(groups, declared_first);
  return groups;
}
