#include "capture/extract/short_names.h"

#include "capture/demangle.h"

struct ShortNames {
  const Tokens *tokens;
  GHashTable *taken;
  GHashTable *chosen; /* by the listing's name; the values belong to `taken` */
};

/* The name that the source has for a local variable or a parameter, borrowed; or NULL. */
static const char *local_name(const char *word) {
  if (g_str_equal(word, "this")) return "self";
  if (g_str_has_prefix(word, "__cuda_local_var_") && strstr(word, "_const_"))
    return strstr(word, "_const_") + strlen("_const_");
  /* An element of a parameter pack. */
  if (!g_str_has_prefix(word, "__") || !g_ascii_isdigit(word[2])) return NULL;
  word += strspn(word, G_CSET_DIGITS "_");
  return *word ? word : "element";
}

static GHashTable *words_of(const Tokens *tokens, guint first, guint end) {
  GHashTable *words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = first; i < end; i++)
    if (tokens_at(tokens, i)->kind == TOKEN_WORD && !tokens_is_any(tokens, i - 1, ". ->"))
      g_hash_table_add(words, tokens_text(tokens, i));
  return words;
}

ShortNames *short_names_new(const Tokens *tokens) {
  ShortNames *self = g_new(ShortNames, 1);
  *self = (ShortNames){tokens, words_of(tokens, 0, tokens->code->len),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
  g_autofree const char **words = (const char **)g_hash_table_get_keys_as_array(self->taken, NULL);
  for (const char **word = words; *word; word++)
    if (local_name(*word) && !g_hash_table_contains(self->taken, local_name(*word)))
      g_hash_table_add(self->taken, g_strdup(local_name(*word)));
  return self;
}

void short_names_free(ShortNames *self) {
  g_hash_table_unref(self->chosen);
  g_hash_table_unref(self->taken);
  g_free(self);
}

static const char *choose_unused(GHashTable *taken, const char *stem, const char *first_suffix) {
  /* Names that begin with two underscores are the compiler's. */
  stem += strspn(stem, "_");
  if (!g_ascii_isalpha(*stem)) stem = "unnamed";
  char *name = g_strconcat(stem, first_suffix, NULL);
  for (guint i = 2; g_hash_table_contains(taken, name); i++) {
    g_free(name);
    name = g_strdup_printf("%s_%u", stem, i);
  }
  g_hash_table_add(taken, name);
  return name;
}

static const char *remember(ShortNames *self, const char *word, const char *name) {
  g_hash_table_insert(self->chosen, g_strdup(word), (char *)name);
  return name;
}

/* A symbol's short name ends with an underscore, which keeps a library's `min` or `floor` apart
 * from CUDA's. */
const char *short_names_global(ShortNames *self, const char *word) {
  const char *known = g_hash_table_lookup(self->chosen, word);
  if (known) return known;
  if (g_str_has_prefix(word, "_Z")) {
    g_autofree char *identifier = demangle_identifier(word);
    return remember(self, word, choose_unused(self->taken, identifier, "_"));
  }
  if (g_str_has_prefix(word, "__b_"))
    return remember(self, word, choose_unused(self->taken, "base", ""));
  if (g_regex_match_simple("^__([TC]\\d+|SO__.*)$", word, 0, 0))
    return remember(self, word, choose_unused(self->taken, word[2] == 'S' ? "Part" : word, ""));
  return word;
}

const char *short_names_kernel(ShortNames *self, const char *symbol) {
  if (!g_str_has_prefix(symbol, "_Z")) return symbol;
  g_autofree char *identifier = demangle_identifier(symbol);
  return remember(self, symbol, choose_unused(self->taken, identifier, ""));
}

GHashTable *short_names_locals(const ShortNames *self, guint first, guint end) {
  GHashTable *locals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr(GHashTable) taken = words_of(self->tokens, first, end);
  for (guint i = first; i < end; i++) {
    g_autofree char *word = tokens_text(self->tokens, i);
    const char *preferred = local_name(word);
    if (!preferred || g_hash_table_contains(locals, word)) continue;
    char *name = g_strdup(choose_unused(taken, preferred, *preferred == '_' ? "_" : ""));
    g_hash_table_insert(locals, g_steal_pointer(&word), name);
  }
  return locals;
}
