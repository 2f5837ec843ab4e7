#include "grammar/instance.h"

#include "grammar/clang_type.h"
#include "grammar/unit.h"

static gboolean is_in_pattern(CXCursor declaration) {
  for (; clang_isDeclaration(declaration.kind);
       declaration = clang_getCursorSemanticParent(declaration))
    if (declaration.kind >= CXCursor_FunctionTemplate &&
        declaration.kind <= CXCursor_ClassTemplatePartialSpecialization)
      return TRUE;
  return FALSE;
}

gboolean instance_is_one(CXCursor declaration) {
  return !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(declaration)) &&
         !is_in_pattern(declaration);
}

gboolean instance_is_function(CXCursor declaration) {
  switch (declaration.kind) {
  case CXCursor_FunctionDecl:
  case CXCursor_CXXMethod:
  case CXCursor_Constructor:
  case CXCursor_ConversionFunction: return instance_is_one(declaration);
  default: return FALSE;
  }
}

/* The canonical spelling of a type. NULL if there is no type, or it depends on a parameter. */
static char *type_text(CXType type) {
  type = clang_getCanonicalType(type);
  if (type.kind == CXType_Invalid || type.kind == CXType_Auto ||
      clang_Type_getSizeOf(type) == CXTypeLayoutError_Dependent)
    return NULL;
  g_autofree char *spelling = unit_take_string(clang_getTypeSpelling(type));
  g_autoptr(GString) text = g_string_new(spelling);
  g_string_replace(text, "(anonymous namespace)::", "", 0);
  return g_strdup(strstr(text->str, " at ") ? "" : text->str);
}

char *instance_type(CXCursor declaration) {
  switch (declaration.kind) {
  case CXCursor_VarDecl:
  case CXCursor_ParmDecl:
  case CXCursor_FieldDecl: return type_text(clang_getCursorType(declaration));
  case CXCursor_FunctionDecl:
  case CXCursor_CXXMethod: return type_text(clang_getCursorResultType(declaration));
  case CXCursor_TypedefDecl:
  case CXCursor_TypeAliasDecl: return type_text(clang_getTypedefDeclUnderlyingType(declaration));
  default: return NULL;
  }
}

char *instance_constant(CXCursor cursor) {
  if (cursor.kind == CXCursor_EnumConstantDecl)
    return is_in_pattern(cursor) ? NULL
                                 : g_strdup_printf("%lld", clang_getEnumConstantDeclValue(cursor));
  CXType type = clang_getCursorType(cursor);
  TypeKind kind = type_kind_of(type);
  if (kind < TYPE_BOOL || kind > TYPE_UNSIGNED ||
      (clang_isDeclaration(cursor.kind) &&
       (cursor.kind != CXCursor_VarDecl || !clang_isConstQualifiedType(type))))
    return NULL;
  CXEvalResult result = clang_Cursor_Evaluate(cursor);
  if (!result) return NULL;
  char *text = NULL;
  if (clang_EvalResult_getKind(result) == CXEval_Int)
    text =
        clang_EvalResult_isUnsignedInt(result) && clang_EvalResult_getAsUnsigned(result) > G_MAXINT
            ? g_strdup_printf("%lluu", clang_EvalResult_getAsUnsigned(result))
            : g_strdup_printf("%lld", clang_EvalResult_getAsLongLong(result));
  clang_EvalResult_dispose(result);
  return text;
}

/* Deduces a template parameter by matching the type `pattern` against `actual`: `T *` and `int *`
 * give "int". NULL if they do not tell. */
static char *deduce(CXType parameter, CXType pattern, CXType actual) {
  pattern = clang_getCanonicalType(pattern);
  actual = clang_getCanonicalType(actual);
  if (pattern.kind == CXType_Invalid || actual.kind == CXType_Invalid) return NULL;
  if (clang_equalTypes(clang_getUnqualifiedType(pattern), parameter))
    return type_text(clang_isConstQualifiedType(pattern) ? clang_getUnqualifiedType(actual)
                                                         : actual);
  if (clang_getPointeeType(pattern).kind != CXType_Invalid)
    return deduce(parameter, clang_getPointeeType(pattern),
                  pattern.kind == actual.kind ? clang_getPointeeType(actual) : actual);
  char *text = NULL;
  for (int i = 0; !text && i < clang_Type_getNumTemplateArguments(pattern); i++)
    text = deduce(parameter, clang_Type_getTemplateArgumentAsType(pattern, i),
                  clang_Type_getTemplateArgumentAsType(actual, i));
  return text;
}

typedef struct {
  CXCursor instance, pattern;
  GArray *parameters, *function_parameters; /* of CXCursor, in the pattern */
} Match;

static enum CXChildVisitResult add_parameter(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                             CXClientData data) {
  Match *self = data;
  if (cursor.kind == CXCursor_ParmDecl) g_array_append_val(self->function_parameters, cursor);
  if (cursor.kind >= CXCursor_TemplateTypeParameter &&
      cursor.kind <= CXCursor_TemplateTemplateParameter)
    g_array_append_val(self->parameters, cursor);
  return CXChildVisit_Continue;
}

/* libclang has no arguments for a method or a partial specialization. They show in the types of the
 * method's parameters, and in the arguments that the primary template gets. */
static char *deduced_text(const Match *self, guint index) {
  CXCursor cursor = g_array_index(self->parameters, CXCursor, index);
  if (cursor.kind != CXCursor_TemplateTypeParameter) return NULL;
  CXType parameter = clang_getCanonicalType(clang_getCursorType(cursor));
  char *text = NULL;
  for (guint i = 0; !text && i < self->function_parameters->len; i++)
    text = deduce(parameter,
                  clang_getCursorType(g_array_index(self->function_parameters, CXCursor, i)),
                  clang_getCursorType(clang_Cursor_getArgument(self->instance, i)));
  for (int i = 0; !text && i < clang_Cursor_getNumTemplateArguments(self->pattern); i++)
    text = deduce(parameter, clang_Cursor_getTemplateArgumentType(self->pattern, i),
                  clang_Cursor_getTemplateArgumentType(self->instance, i));
  return text;
}

static char *integer_text(const Match *self, guint index) {
  CXType type =
      clang_getCanonicalType(clang_getCursorType(g_array_index(self->parameters, CXCursor, index)));
  gint64 value = clang_Cursor_getTemplateArgumentValue(self->instance, index);
  g_autofree char *name = type.kind == CXType_Enum ? type_text(type) : NULL;
  return name ? g_strdup_printf("(%s)%" G_GINT64_FORMAT, name, value)
              : g_strdup_printf("%" G_GINT64_FORMAT, type.kind == CXType_Bool ? !!value : value);
}

/* A class's type lists the arguments of its pack after the others. */
static char *pack_text(const Match *self, guint index) {
  CXType type = clang_getCursorType(self->instance);
  g_autoptr(GString) list = g_string_new(NULL);
  for (int i = (int)index; i < clang_Type_getNumTemplateArguments(type); i++) {
    g_autofree char *text = type_text(clang_Type_getTemplateArgumentAsType(type, i));
    if (!text || !*text) return NULL;
    g_string_append_printf(list, "%s%s", list->len ? ", " : "", text);
  }
  return g_strdup(list->str);
}

static gboolean is_deduced(const Match *self, guint index) {
  return self->pattern.kind == CXCursor_ClassTemplatePartialSpecialization ||
         clang_Cursor_getTemplateArgumentKind(self->instance, index) ==
             CXTemplateArgumentKind_Invalid;
}

static char *argument_text(const Match *self, guint index) {
  if (is_deduced(self, index)) return deduced_text(self, index);
  switch (clang_Cursor_getTemplateArgumentKind(self->instance, index)) {
  case CXTemplateArgumentKind_Type:
    return type_text(clang_Cursor_getTemplateArgumentType(self->instance, index));
  case CXTemplateArgumentKind_Integral: return integer_text(self, index);
  case CXTemplateArgumentKind_Pack: return pack_text(self, index);
  default: return NULL;
  }
}

static void argument_clear(gpointer data) { g_free(((TemplateArgument *)data)->text); }

GArray *instance_arguments(CXCursor instance) {
  GArray *arguments = g_array_new(FALSE, FALSE, sizeof(TemplateArgument));
  g_array_set_clear_func(arguments, argument_clear);
  CXCursor pattern = clang_getSpecializedCursorTemplate(instance);
  if (pattern.kind < CXCursor_FunctionTemplate ||
      pattern.kind > CXCursor_ClassTemplatePartialSpecialization)
    return arguments;
  g_autoptr(GArray) parameters = g_array_new(FALSE, FALSE, sizeof(CXCursor)),
                    function_parameters = g_array_new(FALSE, FALSE, sizeof(CXCursor));
  CXCursor definition = clang_getCursorDefinition(pattern);
  Match self = {instance, clang_Cursor_isNull(definition) ? pattern : definition, parameters,
                function_parameters};
  clang_visitChildren(self.pattern, add_parameter, &self);
  for (guint i = 0; i < parameters->len; i++) {
    char *text = argument_text(&self, i);
    if (!text && is_deduced(&self, i) &&
        g_array_index(parameters, CXCursor, i).kind == CXCursor_NonTypeTemplateParameter)
      continue;
    TemplateArgument argument = {g_array_index(parameters, CXCursor, i),
                                 text ? text : g_strdup("")};
    g_array_append_val(arguments, argument);
  }
  return arguments;
}
