#include "oracle/sides/cpu/rewrite.h"

#include "oracle/sides/cpu/checks.h"
#include "oracle/sides/cpu/declarations.h"

typedef struct {
  const Unit *unit;
  const RewriteOptions *options;
  Edits *edits;
  const GArray *diagnostics;
} Rewriter;

static gboolean name_span(const Rewriter *self, CXCursor cursor, const char *name,
                          SourceSpan *span) {
  Place place;
  if (!unit_locate(self->unit, clang_getCursorLocation(cursor), &place)) return FALSE;
  *span = (SourceSpan){place.file, {place.offset, place.offset + strlen(name)}};
  return g_str_has_prefix(edits_text(self->edits, place.file, place.offset), name);
}

/* Rewrites a __shared__ variable as shim/entry.h shows for Shared. In `__shared__ int a, b` both
 * variables replace the same specifiers, and the second replacement is dropped. */
static void rewrite_shared(const Rewriter *self, CXCursor variable, CXCursor attribute) {
  g_autofree char *name = unit_take_string(clang_getCursorSpelling(variable));
  SourceSpan whole, keyword, declarator, storage;
  if (!cursor_span(self->unit, variable, &whole) || !cursor_span(self->unit, attribute, &keyword) ||
      !name_span(self, variable, name, &declarator))
    return;
  SourceSpan head = {whole.file,
                     {MIN(whole.range.start, keyword.range.start), declarator.range.start}};
  if (edits_find_word(self->edits, head, "extern", &storage) ||
      edits_find_word(self->edits, head, "static", &storage))
    edits_replace(self->edits, storage, "");
  edits_replace(self->edits, keyword, "static");
  /* `alignas` may not follow `static`, and is not needed: the server aligns everything. */
  if (edits_find_word(self->edits, head, "alignas", &storage)) {
    guint open = edits_skip_blanks(self->edits, head.file, storage.range.end);
    storage.range.end = edits_find_stop(self->edits, head.file, open + 1, ")") + 1;
    edits_replace(self->edits, storage, "");
  }
  edits_wrap(self->edits, declarator, "(&", ")");
  edits_insert(self->edits, whole.file,
               edits_find_stop(self->edits, whole.file, whole.range.end, ",;"),
               " = ::__cureduce::Shared{\"%s\"}", name);
}

static void protect_constant(const Rewriter *self, CXCursor variable) {
  SourceSpan span;
  if (!clang_isCursorDefinition(variable) || !cursor_span(self->unit, variable, &span)) return;
  guint end = edits_find_stop(self->edits, span.file, span.range.end, ";");
  if (*edits_text(self->edits, span.file, end) != ';') return;
  g_autofree char *name = unit_take_string(clang_getCursorSpelling(variable));
  edits_insert(self->edits, span.file, end + 1, "__CUREDUCE_PROTECT(%s);", name);
}

/* Whether a variable outside functions was declared before in the same scope. */
static gboolean is_redeclaration(CXCursor variable) {
  CXCursor first = clang_getCanonicalCursor(variable),
           scope = clang_getCursorLexicalParent(variable);
  return !clang_equalCursors(first, variable) &&
         clang_equalCursors(clang_getCursorLexicalParent(first), scope) &&
         (clang_isTranslationUnit(scope.kind) || scope.kind == CXCursor_Namespace);
}

static void rewrite_variable(const Rewriter *self, CXCursor variable) {
  CXCursor shared = cursor_child(variable, CXCursor_CUDASharedAttr);
  SourceSpan span;
  if (!clang_Cursor_isNull(shared) && is_redeclaration(variable) &&
      cursor_span(self->unit, variable, &span))
    edits_replace(self->edits, span, "");
  else if (!clang_Cursor_isNull(shared))
    rewrite_shared(self, variable, shared);
  else if (self->options->guards && cursor_has_child(variable, CXCursor_CUDAConstantAttr) &&
           clang_equalCursors(clang_getCursorSemanticParent(variable),
                              clang_getCursorLexicalParent(variable)))
    protect_constant(self, variable);
}

/* Replaces an asm statement. An empty one with no outputs only restrains the optimizer, and is
 * dropped. Any other ends the run as unsupported, but only if it is reached. */
static void rewrite_assembly(const Rewriter *self, CXCursor statement) {
  SourceSpan span;
  if (!cursor_span(self->unit, statement, &span)) return;
  g_autofree char *text = edits_copy(self->edits, span);
  gboolean idle = g_regex_match_simple("^[^\"]*\"\\s*\"\\s*[:)][^=]*$", text, G_REGEX_RAW, 0);
  edits_replace(self->edits, span,
                idle ? "(void)0" : "__cureduce_unsupported(\"it has inline PTX\")");
}

static void rewrite_device_code(const Rewriter *self, CXCursor cursor, gboolean is_constexpr) {
  g_autoptr(GPtrArray) nodes = syntax_read(cursor);
  for (guint i = 0; i < nodes->len; i++) {
    const Syntax *node = nodes->pdata[i];
    if (node->kind == CXCursor_VarDecl && node->first) rewrite_variable(self, node->cursor);
    if (node->kind == CXCursor_GCCAsmStmt) rewrite_assembly(self, node->cursor);
  }
  if (!self->options->guards) return;
  g_autoptr(GHashTable) uses = syntax_index(nodes);
  SyntaxFunction function = {self->unit, self->edits,  nodes,
                             uses,       is_constexpr, self->options->is_clang};
  check_warnings(&function, self->diagnostics);
  check_casts(&function);
  check_member_indices(&function);
  if (function.is_clang) check_alignment(&function);
  if (!function.is_clang) check_signed_arithmetic(&function);
  check_unset_variables(&function);
}

/* Replaces the body of a function that cannot be built or checked, so that only the launches that
 * call it are unsupported. */
static void make_unsupported(const Rewriter *self, SourceSpan body, const char *reason,
                             const char *detail) {
  g_autofree char *escaped = g_strescape(detail, NULL);
  g_autofree char *text = g_strdup_printf("{ __cureduce_unsupported(\"%s%s\"); }", reason, escaped);
  edits_replace(self->edits, body, text);
}

static gboolean uses_cuda(const Rewriter *self, SourceSpan body) {
  g_autofree char *text = edits_copy(self->edits, body);
  return g_regex_match_simple("<<<|\\bcuda[A-Z]\\w*\\s*\\(", text, G_REGEX_RAW, 0);
}

static void rewrite_function(const Rewriter *self, const FunctionText *function) {
  const char *error = diagnostics_find_error(self->diagnostics, &function->whole);
  if (function->is_for_host && !self->options->keeps_host_code)
    make_unsupported(self, function->body, "it calls a host function", "");
  else if (function->is_for_host && uses_cuda(self, function->body))
    make_unsupported(self, function->body, "it calls a function that uses CUDA's runtime", "");
  else if (error)
    make_unsupported(self, function->body, "libclang cannot read ", error);
  else
    rewrite_device_code(self, function->cursor, function->is_constexpr);
}

static void rewrite_declaration(CXCursor cursor, gpointer data) {
  const Rewriter *self = data;
  FunctionText function;
  if (cursor.kind == CXCursor_VarDecl)
    rewrite_variable(self, cursor);
  else if (cursor.kind == CXCursor_FieldDecl) /* its initializer may have to be a constant */
    rewrite_device_code(self, cursor, TRUE);
  else if (function_text_read(self->unit, self->edits, cursor, &function))
    rewrite_function(self, &function);
}

GPtrArray *rewrite_unit(const Unit *unit, const RewriteOptions *options) {
  g_autoptr(Edits) edits = edits_new(unit_sources(unit));
  g_autoptr(GArray) diagnostics = diagnostics_read(unit);
  declarations_visit(unit, edits, rewrite_declaration,
                     &(Rewriter){unit, options, edits, diagnostics});
  return edits_apply(edits);
}
