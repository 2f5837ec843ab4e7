#include "driver/predict/script_case.h"

#include "grammar/provenance.h"
#include "reducer/edit/origins.h"

/* Where the lines of one source of the predicted reduction's input are in the script's input. */
typedef struct {
  const Case *input, *start;
  GPtrArray *provenances; /* for each source of `start`: a GArray of Provenance, or NULL */
} LineMapping;

/* The index of the source that a name or a path ends in, or -1. */
static int find_source(const Case *test_case, const char *path) {
  for (guint i = 0; i < test_case->sources->len; i++) {
    const char *name = case_text(test_case, i)->name;
    gsize before = strlen(path) - strlen(name);
    if (g_str_has_suffix(path, name) && (!before || (*path == '/' && path[before - 1] == '/')))
      return (int)i;
  }
  return -1;
}

static Origin map_origin(const LineMapping *self, Origin origin) {
  if (!origin.line || origin.file >= self->provenances->len) return (Origin){0, 0};
  const GArray *lines = self->provenances->pdata[origin.file];
  Provenance place = lines && origin.line <= lines->len
                         ? g_array_index(lines, Provenance, origin.line - 1)
                         : (Provenance){case_text(self->start, origin.file)->name, origin.line};
  int file = place.file ? find_source(self->input, place.file) : -1;
  return file < 0 ? (Origin){0, 0} : (Origin){file, place.line};
}

static guint count_tokens(Source *source) {
  g_autoptr(Tokens) tokens = tokens_new(source);
  return tokens->code->len;
}

/* The position among a case's tokens of the first one of a source. */
static guint first_token(const Case *test_case, guint file) {
  guint count = 0;
  for (guint i = 0; i < file; i++) count += count_tokens(case_text(test_case, i));
  return count;
}

static Source *fill_source(const LineMapping *mapping, const Checkpoint *predicted, guint file,
                           const char *harness, GArray *origins) {
  Source *reduced = case_text(predicted->best, file);
  g_autofree char *text = g_strconcat(reduced->text, harness && !file ? "\n" : NULL, harness, NULL);
  Source *source = source_new(reduced->name, text, -1);
  gsize size;
  const Origin *known = g_bytes_get_data(predicted->origins, &size);
  guint first = first_token(predicted->best, file), end = first + count_tokens(reduced);
  for (guint i = first, last = first + count_tokens(source); i < last; i++) {
    Origin origin =
        i < MIN(end, size / sizeof *known) ? map_origin(mapping, known[i]) : (Origin){0, 0};
    g_array_append_val(origins, origin);
  }
  return source;
}

static void free_lines(gpointer lines) {
  if (lines) g_array_unref(lines);
}

ScriptCase script_case_make(const Case *input, const Case *start, const Checkpoint *predicted,
                            const char *harness) {
  g_autoptr(GStringChunk) names = g_string_chunk_new(4096);
  g_autoptr(GPtrArray) provenances = g_ptr_array_new_with_free_func(free_lines);
  for (guint i = 0; i < start->sources->len; i++)
    g_ptr_array_add(provenances, provenance_read(case_text(start, i), names));
  LineMapping mapping = {input, start, provenances};
  g_autoptr(GBytes) own = origins_new(input);

  g_autoptr(GPtrArray) sources = source_array_new();
  g_autoptr(GArray) origins = g_array_new(FALSE, FALSE, sizeof(Origin));
  for (guint i = 0; i < input->sources->len; i++) {
    Source *original = case_text(input, i);
    int file = find_source(predicted->best, original->name);
    if (!language_of_source(original)->clang) {
      g_ptr_array_add(sources, source_ref(original));
      g_array_append_vals(origins, (Origin *)g_bytes_get_data(own, NULL) + first_token(input, i),
                          count_tokens(original));
    } else {
      g_ptr_array_add(sources, file < 0 ? source_new(original->name, "", 0)
                                        : fill_source(&mapping, predicted, file, harness, origins));
    }
  }
  return (ScriptCase){case_new(sources, NULL, input->data),
                      g_bytes_new(origins->data, origins->len * sizeof(Origin))};
}

void script_case_clear(ScriptCase *self) {
  g_clear_pointer(&self->test_case, case_unref);
  g_clear_pointer(&self->origins, g_bytes_unref);
}
