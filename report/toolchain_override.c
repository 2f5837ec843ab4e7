#include "report/toolchain_override.h"

#include "oracle/sides/macros.h"

static gboolean asks_version(const Toolchain *toolchain, const Case *test_case) {
  g_autofree char *name =
      macros_find(test_case->sources, toolchain->settings->flags, MACRO_VERSION);
  return name != NULL;
}

/* If `side` uses the compiler of the `old` suspect, returns `copy`, filled in to use that of the
 * `new` one. Otherwise returns `side`. */
static Side *switch_compiler(Side *copy, Side *side, const Side *old, const Side *new) {
  if (side->compiler != old->compiler) return side;
  *copy = *side;
  copy->compiler = new->compiler;
  copy->nvcc &= new->nvcc;
  return copy;
}

gboolean toolchain_override_init(ToolchainOverride *self, const Toolchain *toolchain, Side *suspect,
                                 const Toolkit *toolkit, const Case *test_case, GError **error) {
  *self = (ToolchainOverride){.toolchain = *toolchain};
  self->toolchain.suspect = suspect;
  if (suspect->compiler == toolchain->suspect->compiler || !asks_version(toolchain, test_case))
    return TRUE;
  self->toolchain.emulator =
      switch_compiler(&self->emulator, toolchain->emulator, toolchain->suspect, suspect);
  self->toolchain.reference =
      switch_compiler(&self->reference, toolchain->reference, toolchain->suspect, suspect);

  /* The cpu side keeps its headers, since the other toolkit may be NVRTC alone. */
  self->toolkit = *(const Toolkit *)toolchain->toolkits->pdata[0];
  self->toolkit.macros = toolkit->macros;
  self->toolchain.toolkits = self->toolkits = g_ptr_array_new();
  g_ptr_array_add(self->toolkits, &self->toolkit);
  if (!(self->scratch = scratch_new(error))) return FALSE;
  g_auto(GStrv) flags = toolchain_flags(&self->toolchain, toolchain->host);
  self->toolchain.parser = self->parser =
      toolchain_parser_new(toolchain->settings->executable, self->scratch, NULL, toolchain->arch,
                           (const char **)flags, toolchain->settings->input, error);
  return self->parser != NULL;
}

void toolchain_override_clear(ToolchainOverride *self) {
  g_clear_pointer(&self->parser, parser_free);
  g_clear_pointer(&self->scratch, scratch_free);
  g_clear_pointer(&self->toolkits, g_ptr_array_unref);
}
