#include "bench/campaign/generator.h"

#include <string.h>

enum { DEEPEST = 7, PLANTED_EVERY = 3 };

static const char FAULT[] = "fault-";

struct Generator {
  GHashTable *rules; /* a GPtrArray of alternatives, by name */
  GPtrArray *faults; /* the names of those rules, in their order */
};

Generator *generator_new(const char *path) {
  g_autofree char *contents = NULL;
  g_autoptr(GError) error = NULL;
  if (!g_file_get_contents(path, &contents, NULL, &error)) g_error("%s", error->message);
  Generator self = {
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref),
      g_ptr_array_new()};
  g_autoptr(GString) text = g_string_new(contents);
  g_string_replace(text, "\\\n", "\r", 0);
  g_string_replace(text, "\n\n@", "\n@", 0);
  g_auto(GStrv) lines = g_strsplit(g_strchomp(text->str), "\n", -1);
  GPtrArray *rule = NULL;
  for (char **line = lines; *line; line++) {
    if (**line == '@') {
      char *name = g_strdup(*line + 1);
      g_hash_table_insert(self.rules, name, rule = g_ptr_array_new_with_free_func(g_free));
      if (g_str_has_prefix(name, FAULT)) g_ptr_array_add(self.faults, name);
    } else if (rule) {
      g_ptr_array_add(rule, g_strdelimit(g_strdup(*line), "\r", '\n'));
    }
  }
  return g_memdup2(&self, sizeof self);
}

void generator_free(Generator *self) {
  g_ptr_array_unref(self->faults);
  g_hash_table_unref(self->rules);
  g_free(self);
}

typedef struct {
  const Generator *generator;
  GRand *random;
  const char *fault; /* the rule for "$planted", or NULL */
  GString *text;
} Expansion;

static void expand(Expansion *self, const char *name, guint depth) {
  if (g_str_equal(name, "planted") && !(name = self->fault)) return;
  const GPtrArray *rule = g_hash_table_lookup(self->generator->rules, name);
  if (!rule) g_error("the grammar has no rule %s", name);
  const char *at =
      rule->pdata[depth >= DEEPEST ? 0 : g_rand_int_range(self->random, 0, (int)rule->len)];
  for (const char *mark; (mark = strchr(at, '$'));) {
    g_string_append_len(self->text, at, mark - at);
    for (at = mark + 1; g_ascii_isalnum(*at);) at++;
    g_autofree char *inner = g_strndup(mark + 1, at - mark - 1);
    expand(self, inner, depth + 1);
  }
  g_string_append(self->text, at);
}

char *generator_write(const Generator *self, guint seed, Verdict *planted) {
  g_autoptr(GRand) random = g_rand_new_with_seed(seed);
  Expansion expansion = {self, random, NULL, g_string_new(NULL)};
  *planted = VERDICT_AGREE;
  if (seed % PLANTED_EVERY == 0) {
    expansion.fault = self->faults->pdata[seed / PLANTED_EVERY % self->faults->len];
    if (!verdict_from_name(expansion.fault + strlen(FAULT), planted))
      g_error("%s names no verdict", expansion.fault);
  }
  expand(&expansion, "program", 0);
  return g_string_free(g_string_append_c(expansion.text, '\n'), FALSE);
}
