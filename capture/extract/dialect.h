/* Writes the declarations of a listing as CUDA C++ that NVRTC and the cpu side can build. A typedef
 * is replaced by its meaning, and the toolkit's built-in functions are called by their own names.
 */
#pragma once

#include "capture/extract/listing.h"
#include "capture/extract/names.h"

typedef struct {
  const Declared *declared;
  GString *text;    /* each line with its provenance */
  gsize head;       /* the bytes of a function before its body */
  GPtrArray *needs; /* of Declared: all that it names */
} Piece;

void piece_free(Piece *self);

/* What holds for all pieces of one file. Functions are to be written first, since they tell how the
 * rest is used. */
typedef struct {
  const Listing *listing;
  Names *names;
  GHashTable *members;   /* the names of those that functions use */
  GHashTable *contents;  /* by variable: the struct that all uses cast it to, or else itself */
  GHashTable *addressed; /* the variables whose addresses they take */
} Dialect;

Dialect dialect_start(const Listing *listing);
void dialect_clear(Dialect *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Dialect, dialect_clear)

Piece *dialect_write(Dialect *self, const Declared *declared);
