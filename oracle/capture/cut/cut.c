#include "oracle/capture/cut/cut.h"

#include "grammar/error.h"
#include "oracle/capture/cut/dialect.h"

typedef struct {
  Dialect *dialect;
  GHashTable *pieces;   /* by Declared */
  GPtrArray *functions; /* their pieces, each after those that it calls, unless they call it */
  GPtrArray *others;    /* the Declared of types and variables */
  GHashTable *written;  /* the Declared that the text has, in whole or as a declaration */
  GString *text;
  GArray *origins;
} Cutter;

static Piece *piece_of(const Cutter *self, const Declared *declared) {
  return g_hash_table_lookup(self->pieces, declared);
}

static void reach(Cutter *self, const Declared *declared);

static Piece *make_piece(Cutter *self, const Declared *declared) {
  Piece *piece = dialect_write(self->dialect, declared);
  g_hash_table_insert(self->pieces, (gpointer)declared, piece);
  for (guint i = 0; i < piece->needs->len; i++) reach(self, piece->needs->pdata[i]);
  return piece;
}

/* Only an initializer can lead from a variable to a function. */
static void reach(Cutter *self, const Declared *declared) {
  if (piece_of(self, declared) || g_ptr_array_find(self->others, declared, NULL)) return;
  if (declared->kind == DECLARED_FUNCTION) {
    Piece *piece = make_piece(self, declared);
    g_ptr_array_add(self->functions, piece);
    return;
  }
  g_ptr_array_add(self->others, (gpointer)declared);
  if (declared->kind != DECLARED_VARIABLE || !declared->body) return;
  /* It is written again once all its uses are known. */
  Piece *draft = dialect_write(self->dialect, declared);
  for (guint i = 0; i < draft->needs->len; i++) reach(self, draft->needs->pdata[i]);
  piece_free(draft);
}

/* Those that the piece names before they are defined get a declaration. */
static void append_piece(Cutter *self, const Piece *piece) {
  const Tokens *tokens = listing_tokens(self->dialect->listing);
  g_hash_table_add(self->written, (gpointer)piece->declared);
  for (guint i = 0; i < piece->needs->len; i++) {
    const Piece *needed = piece_of(self, piece->needs->pdata[i]);
    const Declared *declared = needed->declared;
    if ((declared->kind != DECLARED_FUNCTION && declared->kind != DECLARED_RECORD) ||
        !g_hash_table_add(self->written, (gpointer)declared))
      continue;
    g_autofree char *keyword = tokens_text(tokens, declared->first),
                    *name = tokens_text(tokens, declared->name);
    if (needed->head)
      g_string_append_printf(self->text, "%.*s;\n", (int)needed->head, needed->text->str);
    else
      g_string_append_printf(self->text, "%s %s;\n", keyword,
                             names_global(self->dialect->names, name));
    g_array_append_vals(self->origins, needed->origins->data, 1);
  }
  g_string_append(self->text, piece->text->str);
  g_array_append_vals(self->origins, piece->origins->data, piece->origins->len);
}

/* Types come first, and all keep their order. */
static int by_place(gconstpointer a, gconstpointer b) {
  const Declared *one = *(Declared *const *)a, *other = *(Declared *const *)b;
  int kinds = (one->kind == DECLARED_VARIABLE) - (other->kind == DECLARED_VARIABLE);
  int values = one->kind == DECLARED_VARIABLE ? !!one->body - !!other->body : 0;
  return kinds ? kinds : values ? values : (int)one->first - (int)other->first;
}

static void assemble(Cut *cut, const Declared *kernel, const char *name) {
  g_auto(Dialect) dialect = dialect_start(cut->listing);
  const Tokens *tokens = listing_tokens(cut->listing);
  g_autofree char *symbol = tokens_text(tokens, kernel->name);
  cut->kernel = g_strdup(names_kernel(dialect.names, symbol));
  g_autoptr(GHashTable) pieces =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)piece_free);
  g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) functions = g_ptr_array_new(), others = g_ptr_array_new();
  g_autoptr(GString) text = g_string_new(NULL);
  Cutter self = {&dialect, pieces, functions, others, written, text, cut->origins};
  reach(&self, kernel);
  for (guint i = 0; i < others->len; i++) make_piece(&self, others->pdata[i]);

  g_ptr_array_sort(others, by_place);
  for (guint i = 0; i < others->len; i++) {
    const Declared *declared = others->pdata[i];
    append_piece(&self, piece_of(&self, declared));
    if (declared->kind != DECLARED_VARIABLE) continue;
    char *variable = tokens_text(tokens, declared->name);
    g_hash_table_insert(cut->variables, variable, g_strdup(names_global(dialect.names, variable)));
  }
  for (guint i = 0; i < functions->len; i++) append_piece(&self, functions->pdata[i]);
  cut->source = source_new(name, text->str, text->len);
}

Cut *cut_new(GBytes *listing, const char *kernel, const char *name, GError **error) {
  g_autoptr(Cut) self = g_new(Cut, 1);
  *self = (Cut){.variables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                .origins = g_array_new(FALSE, FALSE, sizeof(Origin)),
                .listing = listing_new(listing)};
  const Declared *declared = listing_find(self->listing, kernel);
  if (!declared || declared->kind != DECLARED_FUNCTION || !declared->body)
    return FAIL_NULL(error, ERROR_INPUT, "this nvcc does not list the kernel's code");
  assemble(self, declared, name);
  return g_steal_pointer(&self);
}

void cut_free(Cut *self) {
  g_clear_pointer(&self->source, source_unref);
  g_free(self->kernel);
  g_hash_table_unref(self->variables);
  g_array_unref(self->origins);
  listing_free(self->listing);
  g_free(self);
}

Origin cut_origin(const Cut *self, guint line) {
  return line && line <= self->origins->len ? g_array_index(self->origins, Origin, line - 1)
                                            : (Origin){"", 0};
}
