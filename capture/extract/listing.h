/* The listing that nvcc's front end can write of a file's device code: C, with every macro
 * expanded, every template instantiated, and classes, lambdas and references taken apart. Names are
 * the linker's symbols, so each means one thing. This finds its declarations. */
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

Listing *listing_new(GBytes *text);
void listing_free(Listing *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listing, listing_free)

/* Of the directives, only the pragmas are among them. */
const Tokens *listing_tokens(const Listing *self);

/* What a name means; its definition if it has one. An enumerator gives its enum. Or NULL. */
const Declared *listing_find(const Listing *self, const char *name);

/* The same for the name after `struct` or `union`. */
const Declared *listing_find_record(const Listing *self, const char *name);

/* Its file is borrowed. */
Provenance listing_provenance(const Listing *self, guint token);
