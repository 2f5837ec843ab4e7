#include "grammar/macro_mask.h"

#define QUALIFIERS                                                                                 \
  "__device__ __host__ __global__ __shared__ __constant__ __managed__ __forceinline__ "            \
  "__noinline__ __restrict__ __restrict __grid_constant__ __inline__"
#define ATTRIBUTES                                                                                 \
  "__launch_bounds__ __align__ __attribute__ __maxnreg__ __cluster_dims__ alignas _Pragma"

struct MacroMask {
  GHashTable *decorating_macros, *type_names;
};

static gboolean names(GHashTable *words, const Tokens *tokens, guint index) {
  if (index >= tokens->code->len || tokens_at(tokens, index)->kind != TOKEN_WORD ||
      !g_hash_table_size(words))
    return FALSE;
  g_autofree char *word = tokens_text(tokens, index);
  return g_hash_table_contains(words, word);
}

/* How many tokens the decoration at `index` has; 0 if there is none. */
static guint decoration_length(const MacroMask *self, const Tokens *tokens, guint index) {
  if (tokens_is(tokens, index, "#") && tokens_is(tokens, index + 1, "pragma") &&
      tokens_is(tokens, index + 2, "unroll"))
    return tokens_line_end(tokens, index) + 1 - index;
  if (tokens_at(tokens, index)->kind != TOKEN_WORD) return 0;
  if (strchr("_a", tokens->source->text[tokens_at(tokens, index)->range.start])) {
    if (tokens_is_any(tokens, index, QUALIFIERS)) return 1;
    if (tokens_is_any(tokens, index, ATTRIBUTES) && tokens_is(tokens, index + 1, "("))
      return MIN(tokens_closer(tokens, index + 1) + 1, tokens->code->len) - index;
  }
  return names(self->decorating_macros, tokens, index);
}

static void learn_macro(MacroMask *self, const Tokens *tokens, guint name) {
  guint end = tokens_line_end(tokens, name) + 1;
  for (guint i = name + 1, length; i < end; i += length) {
    length = decoration_length(self, tokens, i);
    if (!length && !(length = tokens_is_any(tokens, i, "inline static constexpr"))) return;
  }
  g_hash_table_add(self->decorating_macros, tokens_text(tokens, name));
}

static void learn(MacroMask *self, const Tokens *tokens) {
  for (guint i = 0; i + 2 < tokens->code->len; i++) {
    if (tokens_is(tokens, i, "#") && tokens_is(tokens, i + 1, "define")) {
      learn_macro(self, tokens, i + 2);
    } else if (tokens_is(tokens, i, "typedef")) {
      guint end = i;
      while (end < tokens->code->len && !tokens_is(tokens, end, ";"))
        end = tokens_closer(tokens, end) + 1;
      if (end < tokens->code->len) g_hash_table_add(self->type_names, tokens_text(tokens, end - 1));
    } else if (tokens_is_any(tokens, i, "using typename class enum") &&
               tokens_is_any(tokens, i + 2, "= , > {")) {
      g_hash_table_add(self->type_names, tokens_text(tokens, i + 1));
    }
  }
}

MacroMask *macro_mask_new(const GPtrArray *files, const Language *language) {
  MacroMask *self = g_new(MacroMask, 1);
  self->decorating_macros = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  self->type_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_auto(GStrv) qualifiers = g_strsplit(language->qualifiers ? language->qualifiers : "", " ", -1);
  for (char **word = qualifiers; *word; word++)
    g_hash_table_add(self->decorating_macros, g_strdup(*word));
  /* Headers come last in a case, but the compiler reads them first. */
  for (guint i = files->len; i-- > 0;) learn(self, files->pdata[i]);
  return self;
}

void macro_mask_free(MacroMask *self) {
  g_hash_table_unref(self->decorating_macros);
  g_hash_table_unref(self->type_names);
  g_free(self);
}

char *macro_mask_apply(const MacroMask *self, const Tokens *tokens, GArray *decorations) {
  char *text = g_memdup2(tokens->source->text, tokens->source->length + 1);
  for (guint i = 0; i < tokens->code->len; i++) {
    const Token *token = tokens_at(tokens, i);
    if (token->in_directive && !token->starts_line) continue;
    guint length = decoration_length(self, tokens, i);
    if (length) {
      Range range = tokens_range(tokens, i, i + length - 1);
      memset(text + range.start, ' ', range.end - range.start);
      g_array_append_val(decorations, range);
      i += length - 1;
    } else if (i && tokens_is(tokens, i - 1, "(") && tokens_is(tokens, i + 1, ")") &&
               token->range.end - token->range.start > 1 && names(self->type_names, tokens, i)) {
      text[token->range.end - 1] = '*';
    }
  }
  return text;
}
