/* Kernel extraction: takes a kernel and all that it reaches out of the listing of its file
 * (capture/extract/listing.h). The result is one source of plain functions and structs, with no
 * template, lambda, host code or #include. Its arguments and variables have the layout that they
 * had in the program. Each statement has a line of its own, with its provenance
 * (grammar/provenance.h).
 *
 * The listing is a by-product of nvcc's and not exact: it writes `__int128` as `long long`, for
 * example. So an extracted kernel is a program of its own, and must be judged as one. */
#pragma once

#include "grammar/source.h"

typedef struct {
  Source *source;
  char *kernel;          /* its name in `source` */
  GHashTable *variables; /* their names in `source`, by their symbols */
} ExtractedKernel;

/* Extracts the kernel with the symbol `kernel` from the listing `text`, as a source called `name`.
 * Fails with ERROR_INPUT if the listing does not define that kernel. */
ExtractedKernel *extracted_kernel_new(GBytes *text, const char *kernel, const char *name,
                                      GError **error);
void extracted_kernel_free(ExtractedKernel *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ExtractedKernel, extracted_kernel_free)
