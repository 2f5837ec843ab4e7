#include "report/toolchain_variant.h"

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

gboolean toolchain_variant_init(ToolchainVariant *self, const Toolchain *toolchain, Side *suspect,
                                const Toolkit *toolkit, const Case *subject, GError **error) {
  *self = (ToolchainVariant){.toolchain = *toolchain};
  self->toolchain.suspect = suspect;
  if (suspect->compiler == toolchain->suspect->compiler || !asks_version(subject)) return TRUE;
  self->toolchain.emulator =
      follow(&self->emulator, toolchain->emulator, toolchain->suspect, suspect);
  self->toolchain.reference =
      follow(&self->reference, toolchain->reference, toolchain->suspect, suspect);

  /* The cpu side keeps its headers, since the other toolkit may be NVRTC alone. */
  self->toolkit = *(const Toolkit *)toolchain->toolkits->pdata[0];
  self->toolkit.macros = toolkit->macros;
  self->toolchain.toolkits = self->toolkits = g_ptr_array_new();
  g_ptr_array_add(self->toolkits, &self->toolkit);
  if (!(self->scratch = scratch_new(error))) return FALSE;
  g_auto(GStrv) flags = toolchain_flags(&self->toolchain, toolchain->host);
  self->toolchain.parser = self->parser = toolchain_parser_new(
      self->scratch, NULL, (const char **)flags, toolchain->settings->input, error);
  return self->parser != NULL;
}

void toolchain_variant_clear(ToolchainVariant *self) {
  g_clear_pointer(&self->parser, parser_free);
  g_clear_pointer(&self->scratch, scratch_free);
  g_clear_pointer(&self->toolkits, g_ptr_array_unref);
}
