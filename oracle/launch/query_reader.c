#include "oracle/launch/query_reader.h"

#include "grammar/clang_type.h"
#include "grammar/kernels.h"

typedef struct {
  CXCursor kernel;
  /* These are NULL if only the kernel is wanted. */
  TypeSet *types;
  TypeList *list;
  GVariantBuilder *results;
} Reader;

static enum CXChildVisitResult find_function(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                             CXClientData data) {
  if (cursor.kind != CXCursor_DeclRefExpr) return CXChildVisit_Recurse;
  CXCursor function = clang_getCursorReferenced(cursor);
  CXCursor definition = clang_getCursorDefinition(function);
  if (function.kind == CXCursor_FunctionDecl)
    *(CXCursor *)data = clang_Cursor_isNull(definition) ? function : definition;
  return CXChildVisit_Break;
}

static CXType canonical_type_of(CXCursor cursor) {
  return clang_getCanonicalType(clang_getCursorType(cursor));
}

static guint list_type(const Reader *self, CXType type) {
  return type_list_add(self->list, type_describe(self->types, type));
}

static gboolean is_constant(CXType type) {
  return clang_isConstQualifiedType(type) ||
         (type.kind == CXType_ConstantArray && is_constant(clang_getArrayElementType(type)));
}

static GVariant *read_pointee(const Reader *self, CXCursor query) {
  CXType type = clang_getPointeeType(canonical_type_of(query));
  return type.kind == CXType_Invalid
             ? NULL
             : g_variant_new("(ub)", list_type(self, type), is_constant(type));
}

static GVariant *read_number(CXCursor query) {
  CXEvalResult result = clang_Cursor_Evaluate(query);
  if (!result) return NULL;
  GVariant *number = NULL;
  CXEvalResultKind kind = clang_EvalResult_getKind(result);
  if (kind == CXEval_Float)
    number = g_variant_new_double(clang_EvalResult_getAsDouble(result));
  else if (kind == CXEval_Int && clang_EvalResult_isUnsignedInt(result))
    number = g_variant_new_uint64(clang_EvalResult_getAsUnsigned(result));
  else if (kind == CXEval_Int)
    number = g_variant_new_int64(clang_EvalResult_getAsLongLong(result));
  clang_EvalResult_dispose(result);
  return number;
}

static enum CXChildVisitResult read_query(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                          CXClientData data) {
  Reader *self = data;
  if (cursor.kind != CXCursor_VarDecl || clang_isInvalidDeclaration(cursor))
    return CXChildVisit_Continue;
  g_autofree char *whole = unit_take_string(clang_getCursorSpelling(cursor));
  if (!g_str_has_prefix(whole, QUERY_PREFIX)) return CXChildVisit_Continue;
  const char *name = whole + strlen(QUERY_PREFIX);
  if (g_str_equal(name, "kernel")) {
    clang_visitChildren(cursor, find_function, &self->kernel);
  } else if (self->results) {
    GVariant *result =
        g_str_has_prefix(name, "number") ? read_number(cursor) : read_pointee(self, cursor);
    if (result) g_variant_builder_add(self->results, "(^ayv)", name, result);
  }
  return CXChildVisit_Continue;
}

static void read_queries(Reader *self, const Unit *unit) {
  self->kernel = clang_getNullCursor();
  clang_visitChildren(clang_getTranslationUnitCursor(unit_translation(unit)), read_query, self);
}

CXCursor query_reader_kernel(const Unit *unit) {
  Reader self = {0};
  read_queries(&self, unit);
  return self.kernel;
}

static GVariant *read_kernel(const Reader *self, CXCursor kernel) {
  gboolean is_template = kernel.kind != CXCursor_FunctionDecl;
  CXType signature = canonical_type_of(kernel);
  GVariantBuilder parameters = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ayayu)"));
  for (int i = 0; !is_template && i < clang_getNumArgTypes(signature); i++) {
    CXType type = clang_getArgType(signature, i);
    g_autofree char *name =
        unit_take_string(clang_getCursorSpelling(clang_Cursor_getArgument(kernel, i)));
    g_autofree char *spelling = unit_take_string(clang_getTypeSpelling(type));
    g_variant_builder_add(&parameters, "(^ay^ayu)", name, spelling, list_type(self, type));
  }
  g_autoptr(GString) name = g_string_new(NULL);
  kernels_append_name(name, kernel);
  g_autofree char *type = unit_take_string(clang_getTypeSpelling(signature));
  return g_variant_new("(^ayb^aya(ayayu))", name->str, is_template, type, &parameters);
}

static GVariant *answer_queries(const Unit *unit, G_GNUC_UNUSED GVariant *argument) {
  g_autoptr(TypeSet) types = type_set_new();
  g_autoptr(TypeList) list = type_list_new();
  GVariantBuilder results = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ayv)"));
  Reader self = {.types = types, .list = list, .results = &results};
  read_queries(&self, unit);
  gboolean is_named = !clang_Cursor_isNull(self.kernel);
  GVariantBuilder kernels = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" QUERIED_KERNEL));
  if (is_named) g_variant_builder_add_value(&kernels, read_kernel(&self, self.kernel));
  g_autoptr(GArray) defined = is_named ? NULL : kernels_find(unit);
  for (guint i = 0; defined && i < defined->len; i++)
    g_variant_builder_add_value(&kernels, read_kernel(&self, g_array_index(defined, CXCursor, i)));
  return g_variant_new("(@*ba" QUERIED_KERNEL "a(ayv))", type_list_encode(list), is_named, &kernels,
                       &results);
}

static GVariant *answer_signature(const Unit *unit, G_GNUC_UNUSED GVariant *argument) {
  CXCursor kernel = query_reader_kernel(unit);
  if (clang_Cursor_isNull(kernel)) return g_variant_new_bytestring("");
  g_autofree char *symbol = unit_take_string(clang_Cursor_getMangling(kernel));
  g_autofree char *type = unit_take_string(clang_getTypeSpelling(canonical_type_of(kernel)));
  g_autofree char *both = g_strconcat(symbol, " ", type, NULL);
  return g_variant_new_bytestring(both);
}

const UnitQuestion QUERIES_QUESTION = {"queries", "(" TYPE_LIST "ba" QUERIED_KERNEL "a(ayv))",
                                       answer_queries, TRUE};
const UnitQuestion SIGNATURE_QUESTION = {"signature", "ay", answer_signature, TRUE};
