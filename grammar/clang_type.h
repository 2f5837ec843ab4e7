/* From libclang's types to layouts. */
#pragma once

#include "grammar/type.h"

#include <clang-c/Index.h>

/* The layout of one of libclang's types, which is added to the set unless it is there. */
const Type *type_describe(TypeSet *self, CXType type);

/* What kind of type libclang's is, without its layout. */
TypeKind type_kind_of(CXType type);
