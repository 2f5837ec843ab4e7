#include "grammar/typings.h"

#include "grammar/instance.h"

struct Typings {
  GPtrArray *files;      /* for each, a Typing for each node */
  GHashTable *instance;  /* the current instance's Typing by Node; NULL before the first instance */
  GHashTable *ambiguous; /* the Nodes on whose types instances disagree */
  GHashTable *constants; /* by Node; "" where instances disagree */
};

static Typing *typing_of(const Typings *self, const Node *node) {
  return (Typing *)self->files->pdata[node->tree->file] + (node - node->tree->nodes);
}

Typings *typings_new(const GPtrArray *trees) {
  Typings *self = g_new(Typings, 1);
  *self = (Typings){g_ptr_array_new_with_free_func(g_free), NULL, g_hash_table_new(NULL, NULL),
                    g_hash_table_new_full(NULL, NULL, NULL, g_free)};
  for (guint i = 0; i < trees->len; i++) {
    const Tree *tree = trees->pdata[i];
    g_ptr_array_add(self->files, g_new0(Typing, tree->end - tree->nodes));
  }
  return self;
}

void typings_free(Typings *self) {
  g_ptr_array_unref(self->files);
  g_clear_pointer(&self->instance, g_hash_table_unref);
  g_hash_table_unref(self->ambiguous);
  g_hash_table_unref(self->constants);
  g_free(self);
}

static gboolean gives_value(CXCursor cursor, const Node *node) {
  const Tokens *tokens = node->tree->tokens;
  switch (cursor.kind) {
  case CXCursor_UnexposedExpr:
    return TRUE; /* an implicit conversion, of an lvalue to its value too */
  case CXCursor_CXXStaticCastExpr:
  case CXCursor_CXXFunctionalCastExpr:
    return node->kind == NODE_CALL && !tokens_is(tokens, node->child->end - 2, "&");
  case CXCursor_BinaryOperator: return node->kind == NODE_BINARY;
  case CXCursor_UnaryOperator: return tokens_is_any(tokens, node->first, "- + ! ~");
  case CXCursor_CStyleCastExpr:
    return !tokens_is(tokens, tokens_closer(tokens, node->first) - 1, "&");
  case CXCursor_CallExpr:
    return type_kind_is_number(
        type_kind_of(clang_getCursorResultType(clang_getCursorReferenced(cursor))));
  default: return FALSE;
  }
}

/* Whether to ask libclang for the value of a node. Asking for every operator too would take time
 * quadratic in the depth. */
static gboolean may_hide_constant(const Node *node) {
  return node->parent->kind == NODE_CONDITION || node_is_field(node, "condition") ||
         node->kind == NODE_PRIMARY || (node->kind == NODE_CALL && node_size(node) < 40) ||
         tokens_is(node->tree->tokens, node->first, "sizeof");
}

/* An expression that is not constant in a template may still be constant in each instance. */
static void note_constant(Typings *self, const Node *node, CXCursor cursor) {
  g_autofree char *value = instance_constant(cursor);
  const char *earlier = g_hash_table_lookup(self->constants, node);
  if (value || self->instance)
    g_hash_table_insert(self->constants, (gpointer)node,
                        g_strdup(value && (!earlier || g_str_equal(earlier, value)) ? value : ""));
}

/* Conversions have the extent of their operand and come before it, so the operand's own type
 * wins. */
void typings_note(Typings *self, const Node *node, CXCursor cursor, const Symbol *record) {
  CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
  Typing *typing =
      self->instance ? g_hash_table_lookup(self->instance, node) : typing_of(self, node);
  gboolean outermost = !typing || !typing->known;
  if (!typing) g_hash_table_insert(self->instance, (gpointer)node, typing = g_new0(Typing, 1));
  /* No number can stand in for a scoped enumeration. */
  gboolean scoped =
      type.kind == CXType_Enum && clang_EnumDecl_isScoped(clang_getTypeDeclaration(type));
  typing->kind = scoped ? TYPE_STRUCT : type_kind_of(type);
  typing->known = typing->kind != TYPE_OPAQUE || type.kind == CXType_Void;
  gboolean number = type_kind_is_number(typing->kind) && type.kind != CXType_Record;
  typing->size = number ? clang_Type_getSizeOf(type) : 0;
  typing->record = record;
  /* A bit-field promotes differently from a value of its type. */
  typing->bit_field = cursor.kind == CXCursor_MemberRefExpr &&
                      clang_Cursor_isBitField(clang_getCursorReferenced(cursor));
  typing->rvalue = number && !typing->bit_field && (typing->rvalue || gives_value(cursor, node));
  if (outermost && node->parent && may_hide_constant(node)) note_constant(self, node, cursor);
}

static void merge(gpointer node, gpointer typing, gpointer data) {
  const Typings *self = data;
  const Typing *ours = typing;
  Typing *all = typing_of(self, node);
  if (g_hash_table_contains(self->ambiguous, node)) return;
  if (!all->known) {
    *all = *ours;
  } else if (all->size && ours->size) {
    all->rvalue &= ours->rvalue;
  } else if (all->kind != ours->kind || all->record != ours->record) {
    *all = (Typing){0};
    g_hash_table_add(self->ambiguous, node);
  }
}

void typings_next_instance(Typings *self) {
  if (!self->instance) self->instance = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_hash_table_foreach(self->instance, merge, self);
  g_hash_table_remove_all(self->instance);
}

Typing typings_at(const Typings *self, const Node *node) { return *typing_of(self, node); }

const char *typings_constant(const Typings *self, const Node *node) {
  const char *value = g_hash_table_lookup(self->constants, node);
  return value && *value ? value : NULL;
}
