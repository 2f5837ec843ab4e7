/* A toolchain override: a copy of a toolchain with another side in the suspect's place, for one
 * case. If that side has another toolkit and the code tests the compiler's version, the guards and
 * the reference get that version too, so that all sides still compile the same code. */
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
} ToolchainOverride;

/* Borrows all arguments. `self` must not be moved afterwards. `toolkit` is that of the new
 * suspect. */
gboolean toolchain_override_init(ToolchainOverride *self, const Toolchain *toolchain, Side *suspect,
                                 const Toolkit *toolkit, const Case *test_case, GError **error);
void toolchain_override_clear(ToolchainOverride *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ToolchainOverride, toolchain_override_clear)
