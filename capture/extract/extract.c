#include "capture/extract/extract.h"

#include "base/error.h"
#include "capture/extract/cuda_printer.h"

typedef struct {
  CudaPrinter *printer;
  GHashTable *printed_by_declared; /* of PrintedDeclaration */
  GPtrArray *functions;            /* of PrintedDeclaration, callees first except in a recursion */
  GPtrArray *others;               /* the Declared of types and variables */
  GHashTable *written;             /* the Declared that `text` defines or declares so far */
  GString *text;
} Extractor;

static PrintedDeclaration *printed_of(const Extractor *self, const Declared *declared) {
  return g_hash_table_lookup(self->printed_by_declared, declared);
}

static void reach(Extractor *self, const Declared *declared);

static PrintedDeclaration *print_and_reach(Extractor *self, const Declared *declared) {
  PrintedDeclaration *printed = cuda_printer_print(self->printer, declared);
  g_hash_table_insert(self->printed_by_declared, (gpointer)declared, printed);
  for (guint i = 0; i < printed->needs->len; i++) reach(self, printed->needs->pdata[i]);
  return printed;
}

/* Adds a declaration and all that it names. Functions are printed at once, and types and variables
 * later. A variable's initializer is followed now, since it may name a function. */
static void reach(Extractor *self, const Declared *declared) {
  if (printed_of(self, declared) || g_ptr_array_find(self->others, declared, NULL)) return;
  if (declared->kind == DECLARED_FUNCTION) {
    PrintedDeclaration *printed = print_and_reach(self, declared);
    g_ptr_array_add(self->functions, printed);
    return;
  }
  g_ptr_array_add(self->others, (gpointer)declared);
  if (declared->kind != DECLARED_VARIABLE || !declared->body) return;
  /* The variable is printed again once all its uses are known. */
  PrintedDeclaration *preliminary = cuda_printer_print(self->printer, declared);
  for (guint i = 0; i < preliminary->needs->len; i++) reach(self, preliminary->needs->pdata[i]);
  printed_declaration_free(preliminary);
}

/* Appends a printed declaration, after a forward declaration of each function and struct that it
 * names and that the text does not have yet. */
static void append_printed(Extractor *self, const PrintedDeclaration *printed) {
  const Tokens *tokens = listing_tokens(self->printer->listing);
  g_hash_table_add(self->written, (gpointer)printed->declared);
  for (guint i = 0; i < printed->needs->len; i++) {
    const PrintedDeclaration *needed = printed_of(self, printed->needs->pdata[i]);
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
    provenance_append(self->text, listing_provenance(self->printer->listing, declared->name));
    g_string_append_printf(self->text, "%s %s;\n", keyword,
                           short_names_global(self->printer->names, name));
  }
  g_string_append(self->text, printed->text->str);
}

/* Types, then variables without an initializer, then those with one; each in the listing's
 * order. */
static int by_place(gconstpointer a, gconstpointer b) {
  const Declared *one = *(Declared *const *)a, *other = *(Declared *const *)b;
  int kinds = (one->kind == DECLARED_VARIABLE) - (other->kind == DECLARED_VARIABLE);
  int values = one->kind == DECLARED_VARIABLE ? !!one->body - !!other->body : 0;
  return kinds ? kinds : values ? values : (int)one->first - (int)other->first;
}

static void assemble(ExtractedKernel *extracted, const Listing *listing, const Declared *kernel,
                     const char *name) {
  g_auto(CudaPrinter) printer = cuda_printer_start(listing);
  const Tokens *tokens = listing_tokens(listing);
  g_autofree char *symbol = tokens_text(tokens, kernel->name);
  extracted->kernel = g_strdup(short_names_kernel(printer.names, symbol));
  g_autoptr(GHashTable) printed_by_declared =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)printed_declaration_free);
  g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) functions = g_ptr_array_new(), others = g_ptr_array_new();
  g_autoptr(GString) text = g_string_new(NULL);
  Extractor self = {&printer, printed_by_declared, functions, others, written, text};
  reach(&self, kernel);
  for (guint i = 0; i < others->len; i++) print_and_reach(&self, others->pdata[i]);

  g_ptr_array_sort(others, by_place);
  for (guint i = 0; i < others->len; i++) {
    const Declared *declared = others->pdata[i];
    append_printed(&self, printed_of(&self, declared));
    if (declared->kind != DECLARED_VARIABLE) continue;
    char *variable = tokens_text(tokens, declared->name);
    g_hash_table_insert(extracted->variables, variable,
                        g_strdup(short_names_global(printer.names, variable)));
  }
  for (guint i = 0; i < functions->len; i++) append_printed(&self, functions->pdata[i]);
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
