#include "grammar/type.h"

#include "grammar/unit.h"

const Type RAW_BYTE = {.kind = TYPE_UNSIGNED, .name = "unsigned char", .size = 1};

struct TypeSet {
  GHashTable *by_name; /* which also ends the recursion of a struct that points to itself */
};

static void type_free(gpointer data) {
  Type *self = data;
  g_free(self->name);
  g_clear_pointer(&self->fields, g_array_unref);
  g_free(self);
}

static void field_clear(gpointer data) { g_free(((Field *)data)->name); }

TypeSet *type_set_new(void) {
  TypeSet *self = g_new(TypeSet, 1);
  self->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, type_free);
  return self;
}

void type_set_free(TypeSet *self) {
  g_hash_table_unref(self->by_name);
  g_free(self);
}

static TypeKind kind_of_record(CXType type) {
  if (clang_Type_getSizeOf(type) < 0) return TYPE_OPAQUE;
  if (clang_Type_getSizeOf(type) != 2) return TYPE_STRUCT;
  g_autofree char *name = unit_take_string(clang_getCursorSpelling(clang_getTypeDeclaration(type)));
  if (g_str_equal(name, "__half")) return TYPE_FLOAT;
  return g_str_equal(name, "__nv_bfloat16") ? TYPE_BFLOAT : TYPE_STRUCT;
}

TypeKind type_kind_of(CXType type) {
  type = clang_getCanonicalType(type);
  if (type.kind >= CXType_Char_U && type.kind <= CXType_UInt128) return TYPE_UNSIGNED;
  if (type.kind >= CXType_Char_S && type.kind <= CXType_Int128) return TYPE_SIGNED;
  switch (type.kind) {
  case CXType_Bool: return TYPE_BOOL;
  case CXType_Float16:
  case CXType_Float:
  case CXType_Double: return TYPE_FLOAT;
  case CXType_Pointer:
  case CXType_LValueReference: return TYPE_POINTER;
  case CXType_ConstantArray: return TYPE_ARRAY;
  case CXType_Record: return kind_of_record(type);
  case CXType_Enum:
    return type_kind_of(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
  default: return TYPE_OPAQUE;
  }
}

typedef struct {
  TypeSet *set;
  CXType whole;
  GArray *fields;
} Members;

static enum CXVisitorResult add_field(CXCursor cursor, CXClientData data) {
  Members *members = data;
  g_autofree char *name = unit_take_string(clang_getCursorSpelling(cursor));
  gboolean bits = clang_Cursor_isBitField(cursor);
  long long offset = clang_Cursor_getOffsetOfField(cursor);
  if (offset < 0 || (bits && !*name)) return CXVisit_Continue;
  Field field = {g_steal_pointer(&name),
                 type_set_describe(members->set, clang_getCursorType(cursor)), offset,
                 bits ? clang_getFieldDeclBitWidth(cursor) : 0};
  g_array_append_val(members->fields, field);
  gboolean is_union = clang_getTypeDeclaration(members->whole).kind == CXCursor_UnionDecl;
  return is_union ? CXVisit_Break : CXVisit_Continue;
}

/* libclang does not tell where a base lies. Without virtual functions they follow one another, and
 * an empty one takes no room. */
static enum CXChildVisitResult add_base(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                        CXClientData data) {
  Members *members = data;
  if (cursor.kind != CXCursor_CXXBaseSpecifier) return CXChildVisit_Continue;
  const Type *base = type_set_describe(members->set, clang_getCursorType(cursor));
  if (base->kind != TYPE_STRUCT) return CXChildVisit_Continue;
  gsize start = 0, alignment = 8 * clang_Type_getAlignOf(clang_getCursorType(cursor));
  if (members->fields->len) {
    const Field *last = &g_array_index(members->fields, Field, members->fields->len - 1);
    start = (last->bit_offset + 8 * last->type->size + alignment - 1) / alignment * alignment;
  }
  for (guint i = 0; i < base->fields->len; i++) {
    Field field = g_array_index(base->fields, Field, i);
    field.name = g_strdup(field.name);
    field.bit_offset += start;
    g_array_append_val(members->fields, field);
  }
  return CXChildVisit_Continue;
}

const Type *type_set_describe(TypeSet *self, CXType type) {
  /* libclang crashes if it is asked for the qualifiers of no type. */
  if (type.kind != CXType_Invalid) type = clang_getUnqualifiedType(clang_getCanonicalType(type));
  g_autofree char *name = unit_take_string(clang_getTypeSpelling(type));
  Type *described = g_hash_table_lookup(self->by_name, name);
  if (described) return described;

  described = g_new0(Type, 1);
  described->kind = type_kind_of(type);
  described->name = g_steal_pointer(&name);
  described->size = described->kind == TYPE_OPAQUE ? 0 : clang_Type_getSizeOf(type);
  g_hash_table_insert(self->by_name, described->name, described);
  if (described->kind == TYPE_POINTER) {
    described->size = sizeof(guint64);
    described->element = type_set_describe(self, clang_getPointeeType(type));
  } else if (described->kind == TYPE_ARRAY) {
    described->element = type_set_describe(self, clang_getArrayElementType(type));
  } else if (described->kind == TYPE_STRUCT) {
    described->fields = g_array_new(FALSE, FALSE, sizeof(Field));
    g_array_set_clear_func(described->fields, field_clear);
    Members members = {.set = self, .whole = type, .fields = described->fields};
    clang_visitChildren(clang_getTypeDeclaration(type), add_base, &members);
    clang_Type_visitFields(type, add_field, &members);
  }
  return described;
}

static void leaf_clear(gpointer data) { g_free(((Leaf *)data)->path); }

/* Takes `leaf.path`. */
static void add_leaves(GArray *leaves, Leaf leaf) {
  const Type *type = leaf.type;
  if (type->kind == TYPE_ARRAY) {
    for (gsize i = 0; type->element->size && i < type->size / type->element->size; i++)
      add_leaves(leaves, (Leaf){type->element, leaf.bit_offset + 8 * i * type->element->size, 0,
                                g_strdup_printf("%s[%zu]", leaf.path, i)});
  } else if (type->kind == TYPE_STRUCT) {
    for (guint i = 0; i < type->fields->len; i++) {
      const Field *field = &g_array_index(type->fields, Field, i);
      add_leaves(leaves,
                 (Leaf){field->type, leaf.bit_offset + field->bit_offset, field->bit_width,
                        g_strconcat(leaf.path, *field->name ? "." : "", field->name, NULL)});
    }
  } else if (type->kind != TYPE_OPAQUE) {
    g_array_append_val(leaves, leaf);
    return;
  }
  g_free(leaf.path);
}

GArray *type_leaves(const Type *self) {
  GArray *leaves = g_array_new(FALSE, FALSE, sizeof(Leaf));
  g_array_set_clear_func(leaves, leaf_clear);
  add_leaves(leaves, (Leaf){self, 0, 0, g_strdup("")});
  return leaves;
}

static void mark_values(const Type *type, gsize first_bit, gsize bits, guint8 *mask) {
  if (type && type->kind == TYPE_STRUCT) {
    for (guint i = 0; i < type->fields->len; i++) {
      const Field *field = &g_array_index(type->fields, Field, i);
      gsize width = field->bit_width ? field->bit_width : field->type->size * 8;
      if (field->bit_offset + width <= bits)
        mark_values(field->type, first_bit + field->bit_offset, width, mask);
    }
  } else if (type && type->kind == TYPE_ARRAY && type->element->size) {
    gsize step = type->element->size * 8;
    for (gsize at = 0; at + step <= bits; at += step)
      mark_values(type->element, first_bit + at, step, mask);
  } else {
    for (gsize bit = first_bit; bit < first_bit + bits; bit++) mask[bit / 8] |= 1 << bit % 8;
  }
}

guint8 *type_value_mask(const Type *self) {
  gsize size = self && self->size ? self->size : 1;
  guint8 *mask = g_malloc0(size);
  mark_values(self, 0, 8 * size, mask);
  return mask;
}
