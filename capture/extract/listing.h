/* The listing: a file's device code as nvcc's front end can write it. It is C, with every macro
 * expanded, every template instantiated, and classes, lambdas and references lowered. Names are the
 * linker's symbols, so each means one thing. This module finds its declarations. */
#pragma once

#include "grammar/provenance.h"
#include "grammar/tokens.h"

typedef enum {
  DECLARED_RECORD,
  DECLARED_ENUM,
  DECLARED_TYPEDEF,
  DECLARED_VARIABLE,
  DECLARED_FUNCTION,
} DeclaredKind;

typedef struct {
  DeclaredKind kind;
  guint first, end; /* its tokens, with the semicolon */
  guint name;       /* a token */
  guint body;       /* the `{` of a definition or the `=` of an initializer; else 0 */
  guint packing;    /* the #pragma pack in force, or 0 */
} Declared;

typedef struct Listing Listing;

/* Parses a copy of the text. */
Listing *listing_new(GBytes *text);
void listing_free(Listing *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listing, listing_free)

/* Its tokens, borrowed. The only directives among them are the pragmas. */
const Tokens *listing_tokens(const Listing *self);

/* The declaration of a name, and its definition if it has one; or NULL. An enumerator gives its
 * enum. */
const Declared *listing_find(const Listing *self, const char *name);

/* The same for the name after `struct` or `union`. */
const Declared *listing_find_record(const Listing *self, const char *name);

/* Where a token stands in the user's files. The file's name is borrowed. */
Provenance listing_provenance(const Listing *self, guint token);
