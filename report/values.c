#include "report/values.h"

void values_set_text(json_t *object, const char *key, const char *text) {
  if (text) json_object_set_new(object, key, json_string_nocheck(text));
}

void values_take_text(json_t *object, const char *key, char *text) {
  values_set_text(object, key, text);
  g_free(text);
}

void values_set_format(json_t *object, const char *key, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  values_take_text(object, key, g_strdup_vprintf(format, arguments));
  va_end(arguments);
}

void values_set_number(json_t *object, const char *key, gint64 number) {
  json_object_set_new(object, key, json_integer(number));
}

json_t *values_add_item(json_t *object, const char *key) {
  if (!json_object_get(object, key)) json_object_set_new(object, key, json_array());
  json_t *item = json_object();
  json_array_append_new(json_object_get(object, key), item);
  return item;
}

const char *values_get_text(const json_t *object, const char *key) {
  return json_string_value(json_object_get(object, key));
}

gboolean values_is_true(const json_t *value) {
  return json_is_true(value) || json_object_size(value) || json_array_size(value) ||
         json_string_length(value) || json_integer_value(value);
}

gboolean values_is_set(const json_t *object, const char *key) {
  return values_is_true(json_object_get(object, key));
}
