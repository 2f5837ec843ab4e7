#include "grammar/kernels.h"

#include "grammar/cursor.h"

typedef struct {
  const Unit *unit;
  GArray *kernels;
} Finder;

/* The instance of a template that a launch calls lies where the template does. */
static gboolean is_listed(const Finder *self, CXCursor kernel) {
  for (guint i = 0; i < self->kernels->len; i++)
    if (clang_equalLocations(clang_getCursorLocation(g_array_index(self->kernels, CXCursor, i)),
                             clang_getCursorLocation(kernel)))
      return TRUE;
  return FALSE;
}

static enum CXChildVisitResult find_kernels(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                            CXClientData data) {
  Finder *finder = data;
  Place place;
  if (!unit_locate(finder->unit, clang_getCursorLocation(cursor), &place))
    return CXChildVisit_Continue;
  if (cursor.kind != CXCursor_FunctionDecl && cursor.kind != CXCursor_FunctionTemplate)
    return CXChildVisit_Recurse;
  if (clang_isCursorDefinition(cursor) && cursor_has_child(cursor, CXCursor_CUDAGlobalAttr) &&
      !is_listed(finder, cursor))
    g_array_append_val(finder->kernels, cursor);
  return CXChildVisit_Continue;
}

void kernels_append_name(GString *text, CXCursor cursor) {
  if (clang_Cursor_isNull(cursor) || cursor.kind == CXCursor_TranslationUnit) return;
  gsize before = text->len;
  kernels_append_name(text, clang_getCursorSemanticParent(cursor));
  g_autofree char *name = unit_take_string(clang_getCursorSpelling(cursor));
  g_string_append_printf(text, "%s%s", text->len > before && *name ? "::" : "", name);
}

GArray *kernels_find(const Unit *unit) {
  GArray *kernels = g_array_new(FALSE, FALSE, sizeof(CXCursor));
  clang_visitChildren(clang_getTranslationUnitCursor(unit_translation(unit)), find_kernels,
                      &(Finder){unit, kernels});
  return kernels;
}
