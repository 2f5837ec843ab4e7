#include "grammar/type_list.h"

/* The size of a type must fit in 64 bits when counted in bits, with room to add to it. */
#define LARGEST_TYPE (G_GUINT64_CONSTANT(1) << 60)

static const Type UNKNOWN = {.kind = TYPE_OPAQUE, .name = ""};

struct TypeList {
  GPtrArray *types;
  GHashTable *indices; /* by Type; each plus 1 */
};

TypeList *type_list_new(void) {
  TypeList self = {g_ptr_array_new(), g_hash_table_new(NULL, NULL)};
  return g_memdup2(&self, sizeof self);
}

void type_list_free(TypeList *self) {
  g_ptr_array_unref(self->types);
  g_hash_table_unref(self->indices);
  g_free(self);
}

guint type_list_add(TypeList *self, const Type *type) {
  guint known = GPOINTER_TO_UINT(g_hash_table_lookup(self->indices, type));
  if (known) return known - 1;
  if (type->kind == TYPE_ARRAY) type_list_add(self, type->element);
  for (guint i = 0; type->fields && i < type->fields->len; i++)
    type_list_add(self, g_array_index(type->fields, Field, i).type);
  g_ptr_array_add(self->types, (gpointer)type);
  g_hash_table_insert(self->indices, (gpointer)type, GUINT_TO_POINTER(self->types->len));
  return self->types->len - 1;
}

/* What a pointer points to is added on the way, and so is encoded in its turn. */
GVariant *type_list_encode(TypeList *self) {
  GVariantBuilder list = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(TYPE_LIST));
  for (guint i = 0; i < self->types->len; i++) {
    const Type *type = self->types->pdata[i];
    GVariantBuilder fields = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ayutu)"));
    for (guint j = 0; type->fields && j < type->fields->len; j++) {
      const Field *field = &g_array_index(type->fields, Field, j);
      g_variant_builder_add(&fields, "(^ayutu)", field->name, type_list_add(self, field->type),
                            (guint64)field->bit_offset, field->bit_width);
    }
    g_variant_builder_add(&list, "(^ayytua(ayutu))", type->name, type->kind, (guint64)type->size,
                          type->element ? type_list_add(self, type->element) : 0, &fields);
  }
  return g_variant_builder_end(&list);
}

const Type *type_list_at(const GPtrArray *types, guint index) {
  return index < types->len ? types->pdata[index] : &UNKNOWN;
}

/* Of a bit-field that is wider than its type, the rest is padding. */
static void decode_fields(Type *self, GVariant *fields, const GPtrArray *earlier) {
  for (gsize i = 0; i < g_variant_n_children(fields); i++) {
    Field field;
    guint index;
    guint64 offset;
    g_variant_get_child(fields, i, "(^ayutu)", &field.name, &index, &offset, &field.bit_width);
    field.type = type_list_at(earlier, index);
    field.bit_offset = offset;
    field.bit_width = MIN(field.bit_width, 8 * field.type->size);
    g_array_append_val(self->fields, field);
  }
}

static gboolean fields_fit(const Type *self) {
  for (guint i = 0; i < self->fields->len; i++) {
    const Field *field = &g_array_index(self->fields, Field, i);
    gsize bits = field->bit_width ? field->bit_width : 8 * field->type->size;
    gboolean is_integer = field->type->kind >= TYPE_BOOL && field->type->kind <= TYPE_UNSIGNED;
    if (field->bit_offset > 8 * self->size || bits > 8 * self->size - field->bit_offset ||
        (field->bit_width ? !is_integer : field->bit_offset % 8 != 0))
      return FALSE;
  }
  return TRUE;
}

static gboolean is_possible(const Type *self) {
  gsize size = self->size;
  switch (self->kind) {
  case TYPE_BOOL: return size == 1;
  case TYPE_SIGNED:
  case TYPE_UNSIGNED: return size && size <= sizeof(__int128) && !(size & (size - 1));
  case TYPE_FLOAT: return size == 2 || size == 4 || size == 8;
  case TYPE_BFLOAT: return size == 2;
  case TYPE_POINTER: return size == sizeof(guint64);
  case TYPE_ARRAY:
    return size <= LARGEST_TYPE && (!self->element->size || size % self->element->size == 0);
  case TYPE_STRUCT: return size <= LARGEST_TYPE && fields_fit(self);
  default: return FALSE;
  }
}

GPtrArray *type_list_decode(GVariant *list, TypeSet *set) {
  GPtrArray *types = g_ptr_array_new();
  gsize count = g_variant_n_children(list);
  g_autofree guint *elements = g_new(guint, count + 1);
  for (gsize i = 0; i < count; i++) {
    const char *name;
    guint8 kind;
    guint64 size;
    g_autoptr(GVariant) fields = NULL;
    g_variant_get_child(list, i, "(^&ayytu@*)", &name, &kind, &size, &elements[i], &fields);
    Type *type = type_set_add(set, kind, name);
    type->size = size;
    if (kind == TYPE_ARRAY) type->element = type_list_at(types, elements[i]);
    if (kind == TYPE_STRUCT) decode_fields(type, fields, types);
    g_ptr_array_add(types, is_possible(type) ? type : type_set_add(set, TYPE_OPAQUE, name));
  }
  for (gsize i = 0; i < count; i++) {
    Type *type = types->pdata[i];
    if (type->kind == TYPE_POINTER) type->element = type_list_at(types, elements[i]);
  }
  return types;
}
