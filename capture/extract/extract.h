/* A kernel and all that it reaches, cut out of the listing of its file: one source of plain
 * functions and structs, with no template, lambda, host code or #include. Its arguments and
 * variables have the layout that they had in the program. Each statement has a line of its own,
 * with its provenance (grammar/provenance.h).
 *
 * The listing is a by-product of nvcc's and not exact: it writes `__int128` as `long long`, say. So
 * a cut is a program of its own, and must be judged as one. */
#pragma once

#include "grammar/source.h"

typedef struct {
  Source *source;
  char *kernel;          /* its name there */
  GHashTable *variables; /* their names there, by their symbols */
} ExtractedKernel;

/* `text` is the listing, `kernel` a symbol, and `name` that of the source. Fails with ERROR_INPUT.
 */
ExtractedKernel *extracted_kernel_new(GBytes *text, const char *kernel, const char *name,
                                      GError **error);
void extracted_kernel_free(ExtractedKernel *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ExtractedKernel, extracted_kernel_free)
