#include "reducer/passes/known_values.h"

#include <math.h>

const Sample *sample_within(const View *view, const Node *node) {
  while (node && !view_sample(view, node) &&
         (node->kind == NODE_PARENTHESES || node->kind == NODE_CONDITION))
    node = node->child;
  return node ? view_sample(view, node) : NULL;
}

const char *typing_name(Typing typing) {
  static const char *const SIGNED[] = {"signed char", "short", "int", "long"};
  static const char *const UNSIGNED[] = {"unsigned char", "unsigned short", "unsigned",
                                         "unsigned long"};
  guint rank = g_bit_storage(MIN(typing.size, 8)) - 1;
  return typing.kind == TYPE_FLOAT    ? (typing.size == 4 ? "float" : "double")
         : typing.kind == TYPE_BOOL   ? "bool"
         : typing.kind == TYPE_SIGNED ? SIGNED[rank]
                                      : UNSIGNED[rank];
}

gboolean known_value_from(const View *view, const Node *node, const Sample *sample,
                          KnownValue *known) {
  Typing typing = symbol_table_typing(view->symbol_table, node);
  if (!sample || !sample->seen || !typing.size || typing.size > 8) return FALSE;
  *known = (KnownValue){sample_number(sample),
                        {typing.kind, .size = typing.size},
                        typing_name(typing),
                        sample->varies ? 0.7 : 0};
  return TRUE;
}

gboolean known_value_find(const View *view, const Node *node, KnownValue *known) {
  return known_value_from(view, node, sample_within(view, node), known);
}

char *real_literal(Number number, const Type *type) {
  g_autofree char *digits = number_format(number, type);
  return g_strconcat(digits, strpbrk(digits, ".e") ? "" : ".0",
                     type->size < sizeof(double) ? "f" : "", NULL);
}

char *known_value_literal(const KnownValue *self) {
  if (!isfinite(self->number)) return NULL;
  const Type *type = &self->type;
  if (type->kind == TYPE_FLOAT) return real_literal(self->number, type);
  g_autofree char *digits = number_format(self->number, type);
  return g_strconcat(digits, type->size >= 4 && type->kind == TYPE_UNSIGNED ? "u" : "",
                     type->size == 8 ? "ll" : "", NULL);
}

char *print_statement(Typing typing, const char *expression) {
  return g_strdup_printf("printf(\"%%%s%s\\n\", %s);",
                         typing.kind != TYPE_FLOAT && typing.size == 8 ? "l" : "",
                         typing.kind == TYPE_FLOAT                          ? ".17g"
                         : typing.kind == TYPE_UNSIGNED && typing.size >= 4 ? "u"
                                                                            : "d",
                         expression);
}

gboolean is_c(const View *view) {
  return g_str_has_suffix(case_text(view->test_case, 0)->name, ".c");
}

const char *printf_declaration(const View *view) {
  return is_c(view) ? "int printf(const char *, ...);"
                    : "extern \"C\" int printf(const char *, ...);";
}

char *fresh_name(const View *view, guint *serial) {
  for (;;) {
    guint next = (*serial)++;
    char *name = next < 26 ? g_strdup_printf("%c", 'a' + next)
                           : g_strdup_printf("%c_%u", 'a' + next % 26, next / 26);
    if (!symbol_table_named(view->symbol_table, name)) return name;
    g_free(name);
  }
}
