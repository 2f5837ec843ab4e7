#include "oracle/trace.h"

#include "grammar/tokens.h"

static void copy_up_to(GString *text, const Source *source, guint *copied, guint end) {
  g_string_append_len(text, source->text + *copied, end - *copied);
  *copied = end;
}

/* The start of the first line of code; the directives before it may be precompiled. */
static guint end_of_directives(Source *source) {
  g_autoptr(Tokens) tokens = tokens_new(source);
  guint end = 0;
  for (guint i = 0, depth = 0; i < tokens->code->len && tokens_at(tokens, i)->in_directive;
       i = tokens_line_end(tokens, i) + 1) {
    depth += tokens_is_any(tokens, i + 1, "if ifdef ifndef") - tokens_is(tokens, i + 1, "endif");
    if (tokens_is(tokens, i + 1, "include") && !tokens_is(tokens, i + 2, "<")) break;
    if (!depth) end = tokens_at(tokens, tokens_line_end(tokens, i))->range.end;
  }
  return end;
}

static void add_probes(GString *text, const Source *source, guint copied, guint file,
                       const GArray *probes) {
  g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint i = 0; i <= probes->len; i++) {
    const Probe *probe = i < probes->len ? &g_array_index(probes, Probe, i) : NULL;
    if (probe && probe->file != file) continue;
    guint start = probe ? probe->range.start : source->length;
    while (open->len && g_array_index(open, guint, open->len - 1) <= start) {
      copy_up_to(text, source, &copied, g_array_index(open, guint, open->len - 1));
      g_string_append(text, "))");
      g_array_set_size(open, open->len - 1);
    }
    copy_up_to(text, source, &copied, start);
    if (!probe) break;
    g_string_append_printf(text, " __cureduce_probe(%u, (", i);
    g_array_append_val(open, probe->range.end);
  }
}

Case *trace_instrument(const Case *original, const GArray *probes, guint64 thread,
                       const char *header) {
  g_autoptr(GPtrArray) texts = source_array_new();
  for (guint i = 0; i < original->sources->len; i++) {
    Source *source = original->sources->pdata[i];
    guint start = i == 0 ? end_of_directives(source) : 0;
    g_autoptr(GString) text = g_string_new_len(source->text, start);
    if (i == 0)
      g_string_append_printf(text,
                             "\nconstexpr unsigned long long __cureduce_probes = %u, "
                             "__cureduce_thread = %" G_GUINT64_FORMAT "ULL;\n#include \"%s\"\n",
                             probes->len, thread, header);
    add_probes(text, source, start, i, probes);
    g_ptr_array_add(texts, source_new(source->name, text->str, text->len));
  }
  g_ptr_array_add(texts, source_ref(original->launch));
  return case_with_texts(original, texts);
}

Number sample_number(const Sample *self) {
  double real;
  memcpy(&real, &self->bits, sizeof real);
  return self->kind == 2 ? real : self->kind == 1 ? (Number)(gint64)self->bits : (Number)self->bits;
}
