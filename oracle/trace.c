#include "oracle/trace.h"

#include "grammar/includes.h"
#include "grammar/splice.h"

/* The start of the first line of code; the directives before it may be precompiled. */
static guint end_of_directives(Source *source) {
  g_autoptr(Tokens) tokens = tokens_new(source);
  guint end = 0;
  for (guint i = 0, depth = 0; i < tokens->code->len && tokens_at(tokens, i)->in_directive;
       i = tokens_line_end(tokens, i) + 1) {
    depth += directive_is(tokens, i, "if ifdef ifndef") - directive_is(tokens, i, "endif");
    Include include;
    if (include_at(tokens, i, &include) && include.form != INCLUDE_ANGLED) break;
    if (!depth) end = tokens_at(tokens, tokens_line_end(tokens, i))->range.end;
  }
  return end;
}

Source *trace_instrument_source(const Source *source, guint file, const GArray *probes, guint start,
                                const char *prelude) {
  g_auto(Splicer) splicer = splicer_start(source);
  splicer_insert(&splicer, start, prelude);
  /* Where each probe that is still open ends, the innermost last. */
  g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint i = 0; i <= probes->len; i++) {
    const Probe *probe = i < probes->len ? &g_array_index(probes, Probe, i) : NULL;
    if (probe && probe->file != file) continue;
    guint next = probe ? probe->range.start : source->length;
    while (open->len && g_array_index(open, guint, open->len - 1) <= next) {
      splicer_insert(&splicer, g_array_index(open, guint, open->len - 1), "))");
      g_array_set_size(open, open->len - 1);
    }
    if (!probe) break;
    GString *text = splicer_insert(&splicer, next, NULL);
    if (probe->kind == PROBE_STATEMENT) {
      g_string_append_printf(text, " (void)__cureduce_probe(%u, 1); ", i);
      continue;
    }
    g_string_append_printf(text, " __cureduce_%s(%u, (",
                           probe->kind == PROBE_PLACE ? "place" : "probe", i);
    g_array_append_val(open, probe->range.end);
  }
  return splicer_finish(&splicer);
}

Case *trace_instrument(const Case *original, const GArray *probes, guint64 thread,
                       const char *header) {
  g_autofree char *prelude =
      g_strdup_printf("\nconstexpr unsigned long long __cureduce_probes = %u, "
                      "__cureduce_thread = %" G_GUINT64_FORMAT "ULL;\n#include \"%s\"\n",
                      probes->len, thread, header);
  g_autoptr(GPtrArray) texts = source_array_new();
  for (guint i = 0; i < original->sources->len; i++) {
    Source *source = original->sources->pdata[i];
    g_ptr_array_add(texts,
                    trace_instrument_source(source, i, probes, i ? 0 : end_of_directives(source),
                                            i ? "" : prelude));
  }
  g_ptr_array_add(texts, source_ref(original->launch));
  return case_with_texts(original, texts);
}

Number sample_number(const Sample *self) {
  double real;
  memcpy(&real, &self->bits, sizeof real);
  return self->kind == 2 ? real : self->kind == 1 ? (Number)(gint64)self->bits : (Number)self->bits;
}
