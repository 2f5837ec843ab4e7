#include "grammar/cursor.h"

typedef struct {
  enum CXCursorKind kind;
  CXCursor found;
} Search;

static enum CXChildVisitResult match_child(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                           CXClientData data) {
  Search *search = data;
  if (clang_getCursorKind(cursor) != search->kind) return CXChildVisit_Continue;
  search->found = cursor;
  return CXChildVisit_Break;
}

CXCursor cursor_child(CXCursor cursor, enum CXCursorKind kind) {
  Search search = {kind, clang_getNullCursor()};
  clang_visitChildren(cursor, match_child, &search);
  return search.found;
}

gboolean cursor_has_child(CXCursor cursor, enum CXCursorKind kind) {
  return !clang_Cursor_isNull(cursor_child(cursor, kind));
}

static guint cursor_hash(gconstpointer cursor) {
  return clang_hashCursor(*(const CXCursor *)cursor);
}

static gboolean cursor_equal(gconstpointer a, gconstpointer b) {
  return clang_equalCursors(*(const CXCursor *)a, *(const CXCursor *)b);
}

GHashTable *cursor_table_new(GDestroyNotify free_value) {
  return g_hash_table_new_full(cursor_hash, cursor_equal, g_free, free_value);
}
