#include "report/swap.h"

static gboolean asks_version(const Case *subject) {
  for (guint i = 0; i < subject->sources->len; i++)
    if (strstr(case_text(subject, i)->text, "__CUDACC_VER_")) return TRUE;
  return FALSE;
}

static Side *follow(Side *copy, Side *side, const Side *old, const Side *new) {
  if (side->compiler != old->compiler) return side;
  *copy = *side;
  copy->compiler = new->compiler;
  copy->nvcc &= new->nvcc;
  return copy;
}

gboolean swap_init(Swap *self, const Lab *lab, Side *suspect, const Toolkit *toolkit,
                   const Case *subject, GError **error) {
  *self = (Swap){.lab = *lab};
  self->lab.suspect = suspect;
  if (suspect->compiler == lab->suspect->compiler || !asks_version(subject)) return TRUE;
  self->lab.emulator = follow(&self->emulator, lab->emulator, lab->suspect, suspect);
  self->lab.reference = follow(&self->reference, lab->reference, lab->suspect, suspect);

  /* The cpu side keeps its headers, since the other toolkit may be NVRTC alone. */
  self->toolkit = *(const Toolkit *)lab->toolkits->pdata[0];
  self->toolkit.macros = toolkit->macros;
  self->lab.toolkits = self->toolkits = g_ptr_array_new();
  g_ptr_array_add(self->toolkits, &self->toolkit);
  if (!(self->scratch = scratch_new(error))) return FALSE;
  g_auto(GStrv) flags = lab_flags(&self->lab, lab->host);
  self->lab.parser = self->parser =
      lab_parser_new(self->scratch, NULL, (const char **)flags, lab->settings->input, error);
  return self->parser != NULL;
}

void swap_clear(Swap *self) {
  g_clear_pointer(&self->parser, parser_free);
  g_clear_pointer(&self->scratch, scratch_free);
  g_clear_pointer(&self->toolkits, g_ptr_array_unref);
}
