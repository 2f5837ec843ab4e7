/* TypeList: types on their way from a parser's worker. In the list, a type comes after all that it
 * holds, so that none can hold itself. Only a pointer may point anywhere. */
#pragma once

#include "grammar/type.h"

/* The GVariant type: for each type (name; kind; size; element; for each field (name; type; offset;
 * width)). Types are given by their indices. */
#define TYPE_LIST "a(ayytua(ayutu))"

typedef struct TypeList TypeList;

TypeList *type_list_new(void);
void type_list_free(TypeList *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TypeList, type_list_free)

/* Lists a type, unless it is there already, and returns its index. Borrows it. */
guint type_list_add(TypeList *self, const Type *type);

/* The floating list of the types, and of all that they lead to. */
GVariant *type_list_encode(TypeList *self);

/* Adds the types of any such list to `set`, and returns them by their indices. A type whose layout
 * is impossible becomes opaque. */
GPtrArray *type_list_decode(GVariant *list, TypeSet *set);

/* One of the `types` that type_list_decode() gave, or an opaque one if there is no such index. */
const Type *type_list_at(const GPtrArray *types, guint index);
