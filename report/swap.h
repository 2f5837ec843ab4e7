/* A lab with another side in the suspect's place, for one case. Where that side has another toolkit
 * and the code asks for the compiler's version, the guards and the reference are told that version
 * too, so that all still compile the same code. */
#pragma once

#include "oracle/lab.h"

typedef struct {
  Lab lab;
  /* The rest is private. */
  Side emulator, reference;
  Toolkit toolkit;
  GPtrArray *toolkits;
  Scratch *scratch;
  Parser *parser;
} Swap;

/* Borrows all, and must not be moved. `toolkit` is that of the new suspect. */
gboolean swap_init(Swap *self, const Lab *lab, Side *suspect, const Toolkit *toolkit,
                   const Case *subject, GError **error);
void swap_clear(Swap *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Swap, swap_clear)
