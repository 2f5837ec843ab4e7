#include "oracle/reference/mutants.h"

#include "oracle/reference/shape.h"

#define NOT_VALUES                                                                                 \
  "auto bool char const constexpr double else float for if int long return short signed size_t "   \
  "unsigned void while"

#define ORDERINGS "< <= > >="

static const char *const SIMILAR[][2] = {
    {"<", "<="},    {"<=", "<"},        {">", ">="},        {">=", ">"},  {"==", "!="},
    {"!=", "=="},   {"+", "-"},         {"-", "+"},         {"+=", "-="}, {"-=", "+="},
    {"+=", "="},    {"=", "+="},        {"&&", "||"},       {"||", "&&"}, {"min", "max"},
    {"max", "min"}, {"fminf", "fmaxf"}, {"fmaxf", "fminf"},
};

typedef struct {
  const GPtrArray *files;
  const Tokens *tokens;
  guint first, end; /* the line's tokens */
  GPtrArray *mutants;
} Mutator;

/* Adds the line with `text` in the place of the tokens from `first` to `last`. */
static void add(const Mutator *self, guint first, guint last, const char *text) {
  Range whole = tokens_range(self->tokens, self->first, self->end - 1),
        part = tokens_range(self->tokens, first, last);
  g_autofree char *before = source_slice(self->tokens->source, (Range){whole.start, part.start}),
                  *after = source_slice(self->tokens->source, (Range){part.end, whole.end});
  g_ptr_array_add(self->mutants, g_strconcat(before, text, after, NULL));
}

/* Whether a token names a value that is used there, and not a type, a function or what is declared.
 */
static gboolean is_value(const Tokens *tokens, guint index) {
  return tokens_at(tokens, index)->kind == TOKEN_WORD &&
         !tokens_is_any(tokens, index, NOT_VALUES) &&
         !tokens_is_any(tokens, index + 1, "( [ . -> :: = ++") && index + 1 < tokens->code->len &&
         tokens_at(tokens, index + 1)->kind != TOKEN_WORD &&
         (!index || tokens_at(tokens, index - 1)->kind != TOKEN_WORD ||
          tokens_is(tokens, index - 1, "return"));
}

static gboolean is_member(const Tokens *tokens, guint index) {
  return tokens_is_any(tokens, index - 1, ". ->");
}

static void mutate_operator(const Mutator *self, guint index) {
  const Tokens *tokens = self->tokens;
  gboolean declares = tokens_is(tokens, index, "=") && !tokens_is(tokens, index - 1, "]") &&
                      !tokens_is_any(tokens, index - 2, "; { } )");
  for (guint i = 0; !declares && i < G_N_ELEMENTS(SIMILAR); i++)
    if (tokens_is(tokens, index, SIMILAR[i][0])) add(self, index, index, SIMILAR[i][1]);
}

static void mutate_number(const Mutator *self, guint index) {
  g_autofree char *text = tokens_text(self->tokens, index);
  guint64 number;
  if (!g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT - 1, &number, NULL)) return;
  for (int step = number ? -1 : 1; step <= 1; step += 2) {
    g_autofree char *other = g_strdup_printf("%d", (int)number + step);
    add(self, index, index, other);
  }
}

/* A maximum or a minimum that starts from zero: `float largest = 0;`. INFINITY would need a header.
 */
static void mutate_start_value(const Mutator *self, guint index) {
  const Tokens *tokens = self->tokens;
  if (!tokens_is_any(tokens, index, "0 0. 0.0 0.f 0.0f") || !tokens_is(tokens, index - 1, "=") ||
      !tokens_is_any(tokens, index - 3, "float double") || !tokens_is_any(tokens, index + 1, ", ;"))
    return;
  add(self, index, index, "-1e30f");
  add(self, index, index, "1e30f");
}

/* Several mutants may cure a line, so the most common slips come first: a bound that is off by one.
 */
static void mutate_operators(const Mutator *self) {
  for (guint i = self->first; i < self->end; i++)
    if (tokens_is_any(self->tokens, i, ORDERINGS)) mutate_operator(self, i);
  for (guint i = self->first; i < self->end; i++) {
    mutate_start_value(self, i);
    mutate_number(self, i);
  }
  for (guint i = self->first; i < self->end; i++)
    if (!tokens_is_any(self->tokens, i, ORDERINGS)) mutate_operator(self, i);
}

/* Holds for both names of `int a, b;`, but not in `f(a, b)`. */
static gboolean follows_type(const Tokens *tokens, guint index) {
  while (index > 2 && tokens_is(tokens, index - 1, ",")) index -= 2;
  return tokens_at(tokens, index - 1)->kind == TOKEN_WORD &&
         tokens_at(tokens, index)->kind == TOKEN_WORD;
}

/* Whether a token is the name in a plain declaration, such as a parameter or a member. */
static gboolean is_declared(const Tokens *tokens, guint index) {
  return index && index < tokens->code->len && tokens_at(tokens, index)->kind == TOKEN_WORD &&
         tokens_is_any(tokens, index + 1, ", ; ) =") && !tokens_is_any(tokens, index, NOT_VALUES) &&
         follows_type(tokens, index) && !tokens_is_any(tokens, index - 1, "return else");
}

/* The last token up to `last` that declares a name, or 0. */
static guint find_declaration(const Tokens *tokens, guint last, const char *name) {
  while (last && !(tokens_is(tokens, last, name) && is_declared(tokens, last))) last--;
  return last;
}

/* Returns the names that are declared next to a token's. Those are the ones that it gets mixed up
 * with: `width` and `height`. */
static GPtrArray *find_neighbors(const Mutator *self, guint index) {
  enum { NEARBY_TOKENS = 20, MOST_NEIGHBORS = 2 };
  const Tokens *tokens = self->tokens;
  g_autofree char *text = tokens_text(tokens, index);
  guint home = find_declaration(tokens, index, text);
  for (guint i = 0; !home && i < self->files->len; i++) {
    tokens = self->files->pdata[i];
    if (tokens != self->tokens) home = find_declaration(tokens, tokens->code->len, text);
  }
  GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 2; home && i < 2 * NEARBY_TOKENS && names->len < MOST_NEIGHBORS; i++) {
    guint other = i % 2 ? home - i / 2 : home + i / 2;
    if ((tokens != self->tokens || other < self->first) && is_declared(tokens, other))
      g_ptr_array_add(names, tokens_text(tokens, other));
  }
  return names;
}

/* `y * width + x` becomes `x * height + y`. */
static void transpose_index(const Mutator *self, guint index) {
  const Tokens *tokens = self->tokens;
  if (index + 4 >= self->end || !tokens_is(tokens, index + 1, "*") ||
      !tokens_is(tokens, index + 3, "+") || !is_value(tokens, index + 4))
    return;
  g_autofree char *row = tokens_text(tokens, index), *column = tokens_text(tokens, index + 4);
  g_autoptr(GPtrArray) names = find_neighbors(self, index + 2);
  for (guint i = 0; i < names->len; i++) {
    g_autofree char *text = g_strdup_printf("%s * %s + %s", column, (char *)names->pdata[i], row);
    add(self, index, index + 4, text);
  }
}

static void mutate_order(const Mutator *self, guint index) {
  const Tokens *tokens = self->tokens;
  g_autofree char *text = tokens_text(tokens, index);
  transpose_index(self, index);
  for (guint other = index + 1; other < self->end; other++) {
    if (!is_value(tokens, other) || tokens_is(tokens, other, text) ||
        is_member(tokens, index) != is_member(tokens, other) ||
        (other == index + 2 && tokens_is_any(tokens, index + 1, "+ *")))
      continue;
    Range gap = {tokens_at(tokens, index)->range.end, tokens_at(tokens, other)->range.start};
    g_autofree char *other_text = tokens_text(tokens, other),
                    *between = source_slice(tokens->source, gap),
                    *swapped = g_strconcat(other_text, between, text, NULL);
    add(self, index, other, swapped);
  }
}

static void mutate_name(const Mutator *self, guint index) {
  const Tokens *tokens = self->tokens;
  g_autofree char *text = tokens_text(tokens, index);
  if (tokens_is_any(tokens, index - 2, "threadIdx blockIdx blockDim gridDim")) {
    add(self, index, index, *text == 'x' ? "y" : "x");
    return;
  }
  g_autoptr(GPtrArray) names = find_neighbors(self, index);
  for (guint i = 0; i < names->len; i++) add(self, index, index, names->pdata[i]);
  if (is_member(tokens, index) || !tokens_is_any(tokens, index + 1, "; ) ] ,")) return;
  for (const char *sign = "-+"; *sign; sign++) {
    g_autofree char *sum = g_strdup_printf("%s %c 1", text, *sign);
    add(self, index, index, sum);
  }
}

GPtrArray *mutants_of_line(const GPtrArray *files, guint file, guint line, MutationKind kind) {
  const Tokens *tokens = files->pdata[file];
  Mutator self = {files, tokens, .mutants = g_ptr_array_new_with_free_func(g_free)};
  shape_line_tokens(tokens, line, &self.first, &self.end);
  if (kind == MUTATE_OPERATORS) mutate_operators(&self);
  for (guint i = self.first; kind != MUTATE_OPERATORS && i < self.end; i++)
    if (is_value(tokens, i)) (kind == MUTATE_ORDER ? mutate_order : mutate_name)(&self, i);
  return self.mutants;
}
