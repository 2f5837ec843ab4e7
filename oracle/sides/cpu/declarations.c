#include "oracle/sides/cpu/declarations.h"

typedef struct {
  const Unit *unit;
  const Edits *edits;
  DeclarationVisitor *visit;
  gpointer data;
} DeclarationWalk;

/* libclang lists a template's instances too, each with the template's own text. */
static gboolean is_instance(const Edits *edits, CXCursor cursor, SourceSpan span) {
  if (cursor.kind == CXCursor_ClassTemplatePartialSpecialization ||
      clang_Cursor_isNull(clang_getSpecializedCursorTemplate(cursor)))
    return FALSE;
  g_autofree char *text = edits_copy(edits, span);
  return !g_regex_match_simple("^template\\s*<\\s*>", text, G_REGEX_RAW, 0);
}

static enum CXChildVisitResult walk(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                    CXClientData data) {
  const DeclarationWalk *self = data;
  SourceSpan span;
  /* A struct in a typedef is listed by itself too. */
  if (!clang_isDeclaration(cursor.kind) || cursor.kind == CXCursor_TypeAliasDecl ||
      cursor.kind == CXCursor_TypedefDecl || !cursor_span(self->unit, cursor, &span) ||
      is_instance(self->edits, cursor, span))
    return CXChildVisit_Continue;
  if (cursor.kind != CXCursor_VarDecl && cursor.kind != CXCursor_FieldDecl &&
      !cursor_is_function(cursor))
    return CXChildVisit_Recurse;
  self->visit(cursor, self->data);
  return CXChildVisit_Continue;
}

void declarations_visit(const Unit *unit, const Edits *edits, DeclarationVisitor *visit,
                        gpointer data) {
  clang_visitChildren(clang_getTranslationUnitCursor(unit_translation(unit)), walk,
                      &(DeclarationWalk){unit, edits, visit, data});
}

gboolean function_text_read(const Unit *unit, const Edits *edits, CXCursor cursor,
                            FunctionText *function) {
  function->cursor = cursor;
  if (!cursor_is_function(cursor) || !cursor_span(unit, cursor, &function->whole) ||
      !cursor_span(unit, cursor_child(cursor, CXCursor_CompoundStmt), &function->body) ||
      clang_CXXMethod_isDefaulted(cursor))
    return FALSE;
  SourceSpan head = {function->whole.file,
                     {function->whole.range.start, function->body.range.start}};
  function->is_constexpr = edits_find_word(edits, head, "constexpr", NULL) ||
                           edits_find_word(edits, head, "consteval", NULL);
  function->is_for_host = !function->is_constexpr &&
                          !cursor_has_child(cursor, CXCursor_CUDADeviceAttr) &&
                          !cursor_has_child(cursor, CXCursor_CUDAGlobalAttr);
  return TRUE;
}
