/* Template values: builds and reads the JSON objects that report/template.h renders. Texts may be
 * in any encoding. */
#pragma once

#include "base/json.h"

/* Sets a member to a copy of `text`. NULL sets nothing. */
void values_set_text(json_t *object, const char *key, const char *text);

/* The same, and frees `text`. */
void values_take_text(json_t *object, const char *key, char *text);

/* Sets a member to a formatted text. */
void values_set_format(json_t *object, const char *key, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Sets a member to an integer, which also serves as a flag. */
void values_set_number(json_t *object, const char *key, gint64 number);

/* Appends a new object to the list under `key`, which is made if it is missing. The list owns the
 * returned object. */
json_t *values_add_item(json_t *object, const char *key);

/* A member's text, borrowed; or NULL. */
const char *values_get_text(const json_t *object, const char *key);

/* Whether a value counts as true in a template: it is not NULL, empty, 0 or false. */
gboolean values_is_true(const json_t *value);

/* The same for a member of an object. */
gboolean values_is_set(const json_t *object, const char *key);
