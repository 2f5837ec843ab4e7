#include "grammar/instance.h"

#include "grammar/unit.h"

gboolean instance_is_function(CXCursor declaration) {
  switch (declaration.kind) {
  case CXCursor_FunctionDecl:
  case CXCursor_CXXMethod:
  case CXCursor_Constructor:
  case CXCursor_ConversionFunction:
    return !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(declaration));
  default: return FALSE;
  }
}

static char *type_text(CXType type) {
  if (type.kind == CXType_Invalid) return NULL;
  g_autofree char *spelling = unit_take_string(clang_getTypeSpelling(clang_getCanonicalType(type)));
  g_autoptr(GString) text = g_string_new(spelling);
  g_string_replace(text, "(anonymous namespace)::", "", 0);
  gboolean nameless = strstr(text->str, " at ") || strstr(text->str, "type-parameter-");
  return nameless ? NULL : g_strdup(text->str);
}

static CXType bare_type(CXCursor parameter) {
  CXType type = clang_getNonReferenceType(clang_getCursorType(parameter));
  return clang_getUnqualifiedType(clang_getCanonicalType(type));
}

typedef struct {
  CXCursor instance;
  GArray *parameters, *function_parameters; /* of CXCursor, in the template */
} Pattern;

static enum CXChildVisitResult add_parameter(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                             CXClientData data) {
  Pattern *self = data;
  if (cursor.kind == CXCursor_ParmDecl) g_array_append_val(self->function_parameters, cursor);
  if (cursor.kind >= CXCursor_TemplateTypeParameter &&
      cursor.kind <= CXCursor_TemplateTemplateParameter)
    g_array_append_val(self->parameters, cursor);
  return CXChildVisit_Continue;
}

/* libclang has no arguments for a method, but they show in the types of its parameters. */
static char *deduced_text(const Pattern *self, CXCursor parameter) {
  for (guint i = 0; i < self->function_parameters->len; i++)
    if (parameter.kind == CXCursor_TemplateTypeParameter &&
        clang_equalTypes(bare_type(g_array_index(self->function_parameters, CXCursor, i)),
                         clang_getCanonicalType(clang_getCursorType(parameter))) &&
        (int)i < clang_Cursor_getNumArguments(self->instance))
      return type_text(bare_type(clang_Cursor_getArgument(self->instance, i)));
  return NULL;
}

static char *argument_text(const Pattern *self, guint index) {
  switch (clang_Cursor_getTemplateArgumentKind(self->instance, index)) {
  case CXTemplateArgumentKind_Type:
    return type_text(clang_Cursor_getTemplateArgumentType(self->instance, index));
  case CXTemplateArgumentKind_Integral:
    return g_strdup_printf("%lld", clang_Cursor_getTemplateArgumentValue(self->instance, index));
  case CXTemplateArgumentKind_Invalid:
    return deduced_text(self, g_array_index(self->parameters, CXCursor, index));
  default: return NULL;
  }
}

static void argument_clear(gpointer data) { g_free(((TemplateArgument *)data)->text); }

GArray *instance_arguments(CXCursor instance) {
  GArray *arguments = g_array_new(FALSE, FALSE, sizeof(TemplateArgument));
  g_array_set_clear_func(arguments, argument_clear);
  CXCursor pattern = clang_getSpecializedCursorTemplate(instance);
  if ((pattern.kind != CXCursor_FunctionTemplate && pattern.kind != CXCursor_ClassTemplate) ||
      instance.kind == pattern.kind || instance.kind == CXCursor_ClassTemplatePartialSpecialization)
    return arguments;
  g_autoptr(GArray) parameters = g_array_new(FALSE, FALSE, sizeof(CXCursor)),
                    function_parameters = g_array_new(FALSE, FALSE, sizeof(CXCursor));
  Pattern self = {instance, parameters, function_parameters};
  clang_visitChildren(pattern, add_parameter, &self);
  for (guint i = 0; i < parameters->len; i++) {
    TemplateArgument argument = {g_array_index(parameters, CXCursor, i), argument_text(&self, i)};
    if (argument.text) g_array_append_val(arguments, argument);
  }
  return arguments;
}
