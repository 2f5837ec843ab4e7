/* The template engine: renders report/embedded/ from JSON values. Its syntax is a subset of
 * Mustache's:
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

#include "report/values.h"

/* Renders the template report/embedded/`name`. The caller owns the text. */
char *template_render(const char *name, const json_t *values);
