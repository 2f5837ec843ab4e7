#include "capture/extract/extract.h"

#include "base/error.h"
#include "capture/extract/dialect.h"

typedef struct {
  Dialect *dialect;
  GHashTable *pieces;   /* by Declared */
  GPtrArray *functions; /* their pieces, each after those that it calls, unless they call it */
  GPtrArray *others;    /* the Declared of types and variables */
  GHashTable *written;  /* the Declared that the text has, in whole or as a declaration */
  GString *text;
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
    if (needed->head) {
      g_string_append_printf(self->text, "%.*s;\n", (int)needed->head, needed->text->str);
      continue;
    }
    provenance_append(self->text, listing_provenance(self->dialect->listing, declared->name));
    g_string_append_printf(self->text, "%s %s;\n", keyword,
                           names_global(self->dialect->names, name));
  }
  g_string_append(self->text, piece->text->str);
}

/* Types come first, and all keep their order. */
static int by_place(gconstpointer a, gconstpointer b) {
  const Declared *one = *(Declared *const *)a, *other = *(Declared *const *)b;
  int kinds = (one->kind == DECLARED_VARIABLE) - (other->kind == DECLARED_VARIABLE);
  int values = one->kind == DECLARED_VARIABLE ? !!one->body - !!other->body : 0;
  return kinds ? kinds : values ? values : (int)one->first - (int)other->first;
}

static void assemble(ExtractedKernel *extracted, const Listing *listing, const Declared *kernel,
                     const char *name) {
  g_auto(Dialect) dialect = dialect_start(listing);
  const Tokens *tokens = listing_tokens(listing);
  g_autofree char *symbol = tokens_text(tokens, kernel->name);
  extracted->kernel = g_strdup(names_kernel(dialect.names, symbol));
  g_autoptr(GHashTable) pieces =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)piece_free);
  g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) functions = g_ptr_array_new(), others = g_ptr_array_new();
  g_autoptr(GString) text = g_string_new(NULL);
  Cutter self = {&dialect, pieces, functions, others, written, text};
  reach(&self, kernel);
  for (guint i = 0; i < others->len; i++) make_piece(&self, others->pdata[i]);

  g_ptr_array_sort(others, by_place);
  for (guint i = 0; i < others->len; i++) {
    const Declared *declared = others->pdata[i];
    append_piece(&self, piece_of(&self, declared));
    if (declared->kind != DECLARED_VARIABLE) continue;
    char *variable = tokens_text(tokens, declared->name);
    g_hash_table_insert(extracted->variables, variable,
                        g_strdup(names_global(dialect.names, variable)));
  }
  for (guint i = 0; i < functions->len; i++) append_piece(&self, functions->pdata[i]);
  extracted->source = source_new(name, text->str, text->len);
}

ExtractedKernel *extracted_kernel_new(GBytes *text, const char *kernel, const char *name,
                                      GError **error) {
  g_autoptr(Listing) listing = listing_new(text);
  const Declared *declared = listing_find(listing, kernel);
  if (!declared || declared->kind != DECLARED_FUNCTION || !declared->body)
    return FAIL_NULL(error, ERROR_INPUT, "this nvcc does not list the kernel's code");
  ExtractedKernel *self = g_new(ExtractedKernel, 1);
  *self = (ExtractedKernel){.variables =
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
  assemble(self, listing, declared, name);
  return self;
}

void extracted_kernel_free(ExtractedKernel *self) {
  source_unref(self->source);
  g_free(self->kernel);
  g_hash_table_unref(self->variables);
  g_free(self);
}
