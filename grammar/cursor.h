/* Helpers for libclang's cursors. */
#pragma once

#include <clang-c/Index.h>
#include <glib.h>

/* The first child of a kind, or a null cursor. */
CXCursor cursor_child(CXCursor cursor, enum CXCursorKind kind);
gboolean cursor_has_child(CXCursor cursor, enum CXCursorKind kind);

/* An empty table whose keys are copies of cursors. `free_value` may be NULL. */
GHashTable *cursor_table_new(GDestroyNotify free_value);
