/* The check of __restrict__. Within one call, an object that is modified and is accessed through a
 * __restrict__ parameter may be accessed in no other way. The accesses that name a parameter are
 * compared; those through a copy of it are not. */
#include "oracle/sides/cpu/checks.h"

static gboolean is_indirect(CXType type) {
  return type.kind == CXType_Pointer || type.kind == CXType_LValueReference;
}

static CXType parameter_type(CXCursor parameter) {
  return clang_getCanonicalType(clang_getCursorType(parameter));
}

/* Whether a use assigns to the parameter, which may then rightly point to what another does. */
static gboolean is_assigned(const SyntaxFunction *function, const Syntax *use) {
  OperatorUse operation;
  return function_operates(function, syntax_outer(use)->parent, " = ", &operation) &&
         syntax_inner(operation.left) == use;
}

static void check_parameter(const SyntaxFunction *function, CXCursor parameter, guint number) {
  CXType type = parameter_type(parameter);
  gboolean is_pointer = type.kind == CXType_Pointer;
  if (!is_indirect(type) || (is_pointer && function_any_use(function, parameter, is_assigned)))
    return;
  const GPtrArray *uses = function_uses(function, parameter);
  for (guint i = 0; i < uses->len; i++) {
    const Syntax *node = uses->pdata[i];
    if (!syntax_is_within(node, CXCursor_CompoundStmt) ||
        syntax_is_within(node, CXCursor_LambdaExpr))
      continue;
    const Syntax *user = syntax_outer(node)->parent;
    if (is_pointer && user->kind != CXCursor_MemberRefExpr && !function_accesses(function, node))
      continue;
    const Syntax *part = syntax_scalar_part(is_pointer ? user : node);
    LvalueAccess access = part ? function_access(function, part) : 0;
    if (!access) continue;
    g_autofree char *call =
        g_strdup_printf("Accesses::note<%u, %d, %d>", number,
                        clang_isRestrictQualifiedType(type) != 0, (access & ACCESS_WRITE) != 0);
    function_wrap_with(function, part, call, ", __cureduce_accesses)");
  }
}

void check_restricted_parameters(const SyntaxFunction *function) {
  const Syntax *root = function->nodes->pdata[0], *body = NULL;
  guint indirect = 0, restricted = 0;
  for (const Syntax *child = root->first; child; child = child->next) {
    if (child->kind == CXCursor_CompoundStmt) body = child;
    if (child->kind != CXCursor_ParmDecl) continue;
    indirect += is_indirect(parameter_type(child->cursor));
    restricted += clang_isRestrictQualifiedType(parameter_type(child->cursor)) != 0;
  }
  SourceSpan span;
  if (function->is_constexpr || !restricted || indirect < 2 || !body ||
      !cursor_span(function->unit, body->cursor, &span))
    return;
  edits_insert(function->edits, span.file, span.range.start + 1,
               "::__cureduce::Accesses __cureduce_accesses;");
  guint number = 0;
  for (const Syntax *child = root->first; child; child = child->next)
    if (child->kind == CXCursor_ParmDecl) check_parameter(function, child->cursor, number++);
}
