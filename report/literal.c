#include "report/literal.h"

#include "reducer/passes/known_values.h"

#include <math.h>

enum { LINE_WIDTH = 80 };

static char *sanitize(const Launch *launch, guint allocation) {
  return g_strcanon(g_strdup(g_array_index(launch->allocations, Allocation, allocation).name),
                    G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
}

char *literal_name(const Launch *launch, guint allocation) {
  g_autofree char *name = sanitize(launch, allocation);
  for (guint i = 0; i < allocation; i++) {
    g_autofree char *other = sanitize(launch, i);
    if (g_str_equal(name, other)) return g_strdup_printf("%u_%s", allocation, name);
  }
  return g_steal_pointer(&name);
}

gboolean literal_is_plain(const Type *type) {
  return g_regex_match_simple("^((un)?signed )?(bool|char|short|int|long|long long|float|double)$",
                              type->name, G_REGEX_RAW, 0);
}

gboolean literal_is_possible(const Type *type) {
  if (type->kind == TYPE_ARRAY) return literal_is_possible(type->element);
  for (guint i = 0; type->kind == TYPE_STRUCT && i < type->fields->len; i++)
    if (!literal_is_possible(g_array_index(type->fields, Field, i).type)) return FALSE;
  /* A type without a name is spelled with the place of its declaration, in parentheses. */
  return type->kind != TYPE_OPAQUE && !strchr(type->name, '(') &&
         (!type_kind_is_number(type->kind) || type->size <= sizeof(guint64));
}

static char *format_real(Number number, const Type *type) {
  if (!isfinite(number))
    return g_strdup(isnan(number) ? "NAN" : number < 0 ? "-INFINITY" : "INFINITY");
  return real_literal(number, type);
}

/* A negative number is written in decimal, since -0x80000000 is unsigned. */
static char *format_integer(Number number, const Type *type) {
  if (number == -0x1p63L) return g_strdup("-9223372036854775807 - 1");
  if (type->kind == TYPE_BOOL) return g_strdup(number ? "true" : "false");
  return type->kind == TYPE_UNSIGNED ? number_format(number, type)
                                     : g_strdup_printf("%.0Lf", number);
}

char *literal_number(Number number, const Type *type) {
  g_autofree char *text =
      number_epsilon(type) ? format_real(number, type) : format_integer(number, type);
  return literal_is_plain(type) ? g_steal_pointer(&text)
                                : g_strdup_printf("(%s)(%s)", type->name, text);
}

char *literal_pointer(const Launch *launch, const Pointer *pointer, const Type *type) {
  g_autofree char *name = literal_name(launch, pointer->allocation);
  const Type *element = g_array_index(launch->allocations, Allocation, pointer->allocation).element;
  gint64 size = (gint64)element->size;
  if (!pointer->addend && (!type || type->element == element)) return g_strconcat("d_", name, NULL);
  if (type && type->element == element && pointer->addend % size == 0)
    return g_strdup_printf("d_%s + %" G_GINT64_FORMAT, name, pointer->addend / size);
  return g_strdup_printf("(%s)((char *)d_%s + %" G_GINT64_FORMAT ")", type ? type->name : "void *",
                         name, pointer->addend);
}

typedef struct {
  const Launch *launch;
  const guint8 *bytes;
  const GArray *pointers; /* or NULL */
  GString *text;
  gsize line_start;
} Writer;

static void append_comma(Writer *self) {
  gboolean full = self->text->len - self->line_start > LINE_WIDTH;
  if (full) self->line_start = self->text->len;
  g_string_append(self->text, full ? ",\n      " : ", ");
}

static char *format_pointer(const Writer *self, Leaf leaf) {
  for (guint i = 0; self->pointers && i < self->pointers->len; i++) {
    const Pointer *pointer = &g_array_index(self->pointers, Pointer, i);
    if (8 * pointer->offset == leaf.bit_offset)
      return literal_pointer(self->launch, pointer, leaf.type);
  }
  return g_strdup("nullptr");
}

static void append_value(Writer *self, Leaf leaf) {
  const Type *type = leaf.type;
  if (type->kind != TYPE_ARRAY && type->kind != TYPE_STRUCT) {
    g_autofree char *text = type->kind == TYPE_POINTER
                                ? format_pointer(self, leaf)
                                : literal_number(number_load(&leaf, self->bytes), type);
    g_string_append(self->text, text);
    return;
  }
  gsize count =
      type->kind == TYPE_STRUCT ? type->fields->len : type->size / MAX(type->element->size, 1);
  g_string_append_c(self->text, '{');
  for (gsize i = 0; i < count; i++) {
    Field field = type->kind == TYPE_STRUCT
                      ? g_array_index(type->fields, Field, i)
                      : (Field){NULL, type->element, 8 * i * type->element->size, 0};
    if (i) append_comma(self);
    append_value(self,
                 (Leaf){field.type, leaf.bit_offset + field.bit_offset, field.bit_width, NULL});
  }
  g_string_append_c(self->text, '}');
}

char *literal_value(const Launch *launch, const Data *data, const Type *type) {
  Writer writer = {launch, g_bytes_get_data(data->bytes, NULL), data->pointers, g_string_new(NULL),
                   0};
  append_value(&writer, (Leaf){.type = type});
  return g_string_free(writer.text, FALSE);
}

char *literal_elements(GBytes *bytes, const Type *element) {
  gsize size;
  Writer writer = {.bytes = g_bytes_get_data(bytes, &size), .text = g_string_new(NULL)};
  while (size && !writer.bytes[size - 1]) size--;
  for (gsize at = 0; at < size; at += element->size) {
    if (at) append_comma(&writer);
    append_value(&writer, (Leaf){.type = element, .bit_offset = 8 * at});
  }
  return g_string_free(writer.text, FALSE);
}
