#include "grammar/nesting.h"

#include "base/error.h"
#include "grammar/parse.h"

#include <pthread.h>

/* Enough for libclang on a chain of casts at the limit. Only pages in use take memory. */
enum { STACK_BYTES = 128 << 20 };

/* RLIMIT_STACK is left alone: a child may be a compiler whose crash depends on it. */
void nesting_reserve_stacks(void) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

static gboolean refuse(const Tokens *tokens, guint index, const char *what, guint limit,
                       GError **error) {
  return FAIL(
      error, ERROR_INPUT,
      "%s:%u: %s more than %u deep; split the code there, or give the file a name that ends "
      "in .txt to reduce it as plain text",
      tokens->source->name, source_line(tokens->source, tokens_at(tokens, index)->range.start),
      what, limit);
}

/* Brackets that are never closed have a wider limit: each branch of an #if may open one block. */
static gboolean check_brackets(const Tokens *tokens, GError **error) {
  /* For each open bracket, how deep the pairs within it nest. */
  g_autofree guint *heights = g_new0(guint, tokens->code->len + 1);
  for (guint i = 0, open = 0; i < tokens->code->len; i++) {
    char c = tokens->source->text[tokens_at(tokens, i)->range.start];
    if (strchr("([{", c)) heights[++open] = 0;
    if (open > NESTING_LEVELS) return refuse(tokens, i, "brackets nest", NESTING_BRACKETS, error);
    if (!open || !strchr(")]}", c)) continue;
    guint height = heights[open--] + 1;
    heights[open] = MAX(heights[open], height);
    if (height > NESTING_BRACKETS)
      return refuse(tokens, i, "brackets nest", NESTING_BRACKETS, error);
  }
  return TRUE;
}

static gboolean check_tree(const Tree *tree, GError **error) {
  g_autofree guint *depths = g_new0(guint, tree->end - tree->nodes);
  for (const Node *node = tree->nodes + 1; node < tree->end; node++)
    if ((depths[node - tree->nodes] = depths[node->parent - tree->nodes] + 1) > NESTING_LEVELS)
      return refuse(tree->tokens, node->first, "operators or statements nest", NESTING_LEVELS,
                    error);
  return TRUE;
}

gboolean nesting_check(const GPtrArray *sources, GError **error) {
  const Language *language = language_of(sources);
  if (language->is_text) return TRUE;
  g_autoptr(GPtrArray) files = tokens_array_new(sources);
  /* Nearly every level of a tree has a token of its own, so only large files need to be parsed. */
  gboolean large = FALSE;
  for (guint i = 0; i < files->len; i++) {
    if (!check_brackets(files->pdata[i], error)) return FALSE;
    large |= ((const Tokens *)files->pdata[i])->code->len > NESTING_LEVELS;
  }
  /* The readers of other languages stop at a depth of their own. */
  g_autoptr(GPtrArray) trees = large && language->clang ? tree_array_new(files, language) : NULL;
  for (guint i = 0; trees && i < trees->len; i++)
    if (!check_tree(trees->pdata[i], error)) return FALSE;
  return TRUE;
}
