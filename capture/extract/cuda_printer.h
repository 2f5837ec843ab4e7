/* The CUDA printer: prints the declarations of a listing as CUDA C++ that NVRTC and the cpu side
 * can build. A typedef is replaced by its meaning, and the toolkit's built-in functions are called
 * by their own names. */
#pragma once

#include "capture/extract/listing.h"
#include "capture/extract/short_names.h"

typedef struct {
  const Declared *declared;
  GString *text;    /* each line with its provenance */
  gsize head;       /* the bytes of a function before its body */
  GPtrArray *needs; /* of Declared: all that it names */
} PrintedDeclaration;

void printed_declaration_free(PrintedDeclaration *self);

/* The state that all declarations of one listing share. Functions must be printed first, since they
 * show how members and variables are used. */
typedef struct {
  const Listing *listing;
  ShortNames *names;
  GHashTable *members;   /* the names of the struct members that functions use */
  GHashTable *contents;  /* by variable: the struct that all uses cast it to, or else itself */
  GHashTable *addressed; /* the variables whose addresses functions take */
} CudaPrinter;

/* Borrows the listing. */
CudaPrinter cuda_printer_start(const Listing *listing);
void cuda_printer_clear(CudaPrinter *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CudaPrinter, cuda_printer_clear)

/* Prints one declaration. The caller owns the result. */
PrintedDeclaration *cuda_printer_print(CudaPrinter *self, const Declared *declared);
