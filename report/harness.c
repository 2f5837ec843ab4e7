#include "report/harness.h"

#include "report/repro_source.h"
#include "report/template.h"

/* The text is the user's program's, and must stay text within a format string. */
static char *print_statement(const HarnessEnding *ending, const char *value_format) {
  g_autofree char *escaped = g_strescape(ending->text, NULL);
  g_autoptr(GString) format = g_string_new(escaped);
  g_string_replace(format, "%", "%%", 0);
  g_string_replace(format, "?", "\\?", 0);
  if (!ending->adds_value) return g_strdup_printf("printf(\"%s\");", format->str);
  return g_strdup_printf("printf(\"%s%s\\n\", actual);", format->str, value_format);
}

static void add_ending(json_t *values, const char *key, const HarnessEnding *ending) {
  json_t *item = json_object();
  const char *value_format = values_get_text(json_object_get(values, "check"), "format");
  if (ending->text) values_take_text(item, "statement", print_statement(ending, value_format));
  values_set_number(item, "status", ending->status);
  json_object_set_new(values, key, item);
}

char *harness_write(const Evaluation *evaluation, const Judgement *judgement, HarnessEnding failing,
                    HarnessEnding passing) {
  if (!evaluation->launch || !judgement->difference) return NULL;
  g_autoptr(json_t) values = repro_source_describe(evaluation, judgement, FORM_TYPED, NULL);
  if (!values && !(values = repro_source_describe(evaluation, judgement, FORM_BYTES, NULL)))
    return NULL;
  const json_t *check = json_object_get(values, "check");
  values_set_number(values, "mathematical",
                    values_is_set(check, "slack") || values_is_set(check, "nan"));
  add_ending(values, "failing", &failing);
  add_ending(values, "passing", &passing);
  return template_render("harness.cu", values);
}
