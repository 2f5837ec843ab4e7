#include "oracle/launch/queries.h"

#include "grammar/splice.h"

#include <math.h>

/* Each query is a variable named after what it asks about: a value by its offset in the launch,
 * a definition by its index. */
#define PREFIX "__cureduce_"

struct QueryResults {
  const LaunchSyntax *syntax;
  GHashTable *cursors; /* by the name after PREFIX */
};

static gboolean needs_compiler(const Value *value) {
  Number number;
  return value->kind == VALUE_EXPRESSION && !strchr("\"'", value->text[0]) &&
         !g_str_equal(value->text, "nullptr") && !g_str_equal(value->text, "NULL") &&
         !number_parse(value->text, &number);
}

gboolean queries_ask_numbers(const LaunchSyntax *syntax) {
  for (guint i = 0; i < syntax->values->len; i++)
    if (needs_compiler(syntax->values->pdata[i])) return TRUE;
  return FALSE;
}

char *queries_epilogue(const LaunchSyntax *syntax) {
  GString *text = g_string_new(NULL);
  g_string_append_printf(text, "auto *" PREFIX "kernel = &%s;\n", syntax->kernel);
  for (guint i = 0; i < syntax->definitions->len; i++) {
    const Definition *definition = &g_array_index(syntax->definitions, Definition, i);
    if (definition->variable)
      g_string_append_printf(text, "decltype(%s) *" PREFIX "variable%u;\n", definition->name, i);
  }
  for (guint i = 0; i < syntax->values->len; i++) {
    const Value *value = syntax->values->pdata[i];
    if (value->type)
      g_string_append_printf(text, "%s *" PREFIX "type%u;\n", value->type, value->range.start);
    if (needs_compiler(value))
      g_string_append_printf(text, "const auto " PREFIX "number%u = (%s);\n", value->range.start,
                             value->text);
  }
  return g_string_free(text, FALSE);
}

static enum CXChildVisitResult collect(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                       CXClientData data) {
  if (cursor.kind != CXCursor_VarDecl || clang_isInvalidDeclaration(cursor))
    return CXChildVisit_Continue;
  g_autofree char *name = unit_take_string(clang_getCursorSpelling(cursor));
  if (g_str_has_prefix(name, PREFIX))
    g_hash_table_insert(data, g_strdup(name + strlen(PREFIX)), g_memdup2(&cursor, sizeof cursor));
  return CXChildVisit_Continue;
}

QueryResults *query_results_new(const LaunchSyntax *syntax, const Unit *unit) {
  QueryResults *self = g_new(QueryResults, 1);
  self->syntax = syntax;
  self->cursors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  clang_visitChildren(clang_getTranslationUnitCursor(unit_translation(unit)), collect,
                      self->cursors);
  return self;
}

void query_results_free(QueryResults *self) {
  g_hash_table_unref(self->cursors);
  g_free(self);
}

static CXCursor look_up(const QueryResults *self, const char *what, guint index) {
  g_autofree char *name = g_strdup_printf("%s%u", what, index);
  const CXCursor *cursor = g_hash_table_lookup(self->cursors, name);
  return cursor ? *cursor : clang_getNullCursor();
}

static enum CXChildVisitResult find_function(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                             CXClientData data) {
  if (cursor.kind != CXCursor_DeclRefExpr) return CXChildVisit_Recurse;
  CXCursor function = clang_getCursorReferenced(cursor);
  CXCursor definition = clang_getCursorDefinition(function);
  if (function.kind == CXCursor_FunctionDecl)
    *(CXCursor *)data = clang_Cursor_isNull(definition) ? function : definition;
  return CXChildVisit_Break;
}

CXCursor query_results_kernel(const QueryResults *self) {
  const CXCursor *query = g_hash_table_lookup(self->cursors, "kernel");
  CXCursor kernel = clang_getNullCursor();
  if (query) clang_visitChildren(*query, find_function, &kernel);
  return kernel;
}

static CXType pointee_of(CXCursor variable) {
  return clang_getPointeeType(clang_getCanonicalType(clang_getCursorType(variable)));
}

CXType query_results_type(const QueryResults *self, const Value *value) {
  return pointee_of(look_up(self, "type", value->range.start));
}

CXType query_results_variable(const QueryResults *self, guint definition) {
  return pointee_of(look_up(self, "variable", definition));
}

gboolean query_results_number(const QueryResults *self, const Value *value, Number *number) {
  if (value->kind != VALUE_EXPRESSION) return FALSE;
  if (number_parse(value->text, number)) return TRUE;
  CXCursor query = look_up(self, "number", value->range.start);
  CXEvalResult result = clang_Cursor_isNull(query) ? NULL : clang_Cursor_Evaluate(query);
  if (!result) return FALSE;
  CXEvalResultKind kind = clang_EvalResult_getKind(result);
  if (kind == CXEval_Float)
    *number = clang_EvalResult_getAsDouble(result);
  else if (kind == CXEval_Int && clang_EvalResult_isUnsignedInt(result))
    *number = clang_EvalResult_getAsUnsigned(result);
  else if (kind == CXEval_Int)
    *number = clang_EvalResult_getAsLongLong(result);
  clang_EvalResult_dispose(result);
  return kind == CXEval_Float || kind == CXEval_Int;
}

Source *query_results_literal_launch(const QueryResults *self) {
  Splicer splicer = splicer_start(self->syntax->source);
  for (guint i = 0; i < self->syntax->values->len; i++) {
    const Value *value = self->syntax->values->pdata[i];
    Number number;
    if (!needs_compiler(value) || !query_results_number(self, value, &number)) continue;
    gboolean whole = number == floorl(number) && fabsl(number) < 0x1p64L;
    g_autofree char *literal =
        number_format(number, &(Type){.kind = whole ? TYPE_SIGNED : TYPE_FLOAT, .size = 8});
    const char *sign = value->text[0] == '+' && number >= 0 ? "+ " : "";
    g_string_append(splicer_replace(&splicer, value->range, sign), literal);
  }
  return splicer_finish(&splicer);
}
