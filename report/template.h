/* Fills the templates in report/embedded/ from JSON values. The syntax is a part of Mustache's:
 *
 *   {{a.b}}            a value, looked up from the innermost section outwards
 *   {{.}}              the innermost section's own value
 *   {{#a}} ... {{/a}}  once for each item of a list, or once if the value is not empty, 0 or false
 *   {{^a}} ... {{/a}}  once if it is
 *
 * A line that holds only a section's tag is dropped. In a .html or .md template, values are escaped
 * so that they stay text. A filter says otherwise: {{a|raw}} is not escaped, {{a|line}} is kept to
 * one line, {{a|code}} is a code span of Markdown, and {{a|block}} a fenced block, whose language
 * may follow: {{a|block cuda}}. */
#pragma once

#include "base/json.h"

char *template_render(const char *name, const json_t *values);

/* These set a member of an object. Texts may be in any encoding, and NULL sets nothing. */
void set_text(json_t *object, const char *key, const char *text);
void set_taken(json_t *object, const char *key, char *text);
void set_format(json_t *object, const char *key, const char *format, ...) G_GNUC_PRINTF(3, 4);
void set_number(json_t *object, const char *key, gint64 number);

/* Appends a new object to the list under `key`, which it makes if need be. The list owns it. */
json_t *add_item(json_t *object, const char *key);

/* A member's text, borrowed; or NULL. */
const char *get_text(const json_t *object, const char *key);

/* Whether a section of this name would be shown. */
gboolean is_set(const json_t *object, const char *key);
