/* A toolchain with another side in the suspect's place, for one case. Where that side has another
 * toolkit and the code asks for the compiler's version, the guards and the reference are told that
 * version too, so that all still compile the same code. */
#pragma once

#include "oracle/builtin/toolchain.h"

typedef struct {
  Toolchain toolchain;
  /* The rest is private. */
  Side emulator, reference;
  Toolkit toolkit;
  GPtrArray *toolkits;
  Scratch *scratch;
  Parser *parser;
} ToolchainVariant;

/* Borrows all, and must not be moved. `toolkit` is that of the new suspect. */
gboolean toolchain_variant_init(ToolchainVariant *self, const Toolchain *toolchain, Side *suspect,
                                const Toolkit *toolkit, const Case *subject, GError **error);
void toolchain_variant_clear(ToolchainVariant *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ToolchainVariant, toolchain_variant_clear)
