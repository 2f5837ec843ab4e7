#include "grammar/symbol_walk.h"

#include "grammar/clang_type.h"
#include "grammar/cursor.h"
#include "grammar/instance.h"
#include "grammar/typings.h"
#include "grammar/unit.h"

/* At most this many instances are walked: a library's templates can lead to many more. */
enum { MOST_INSTANCES = 3000 };

/* What the walk itself must remember of a symbol. */
typedef struct {
  guint32 number;
  SymbolKind kind;
  gboolean has_record;
} Found;

typedef struct {
  const Unit *unit;
  GArray *events;
  GString *texts;
  GHashTable *wanted;               /* the keys of the expressions to evaluate */
  GHashTable *by_cursor, *by_place; /* of Found; the second owns them */
  GArray *instances;     /* of CXCursor: the functions made from templates that are used */
  GHashTable *is_listed; /* the same */
  gboolean in_instance;
  guint64 last_typed; /* the key of the last expression, if that had a type */
} Walk;

/* Takes `text`, which may be NULL. */
static void report(Walk *self, WalkEvent event, char *text) {
  event.text = text ? self->texts->len : 0;
  if (text) g_string_append_len(self->texts, text, (gssize)strlen(text) + 1);
  g_free(text);
  g_array_append_val(self->events, event);
}

static guint32 number_of(const Found *symbol) { return symbol ? symbol->number : 0; }

static gboolean locate(const Walk *self, CXCursor cursor, WalkPlace *at) {
  Place place;
  if (!unit_locate(self->unit, clang_getCursorLocation(cursor), &place)) return FALSE;
  *at = (WalkPlace){place.file, place.offset};
  return TRUE;
}

static gboolean set_extent(const Walk *self, CXCursor cursor, WalkEvent *event) {
  guint file;
  Range range;
  if (!unit_range(self->unit, cursor, &file, &range)) return FALSE;
  event->start = (WalkPlace){file, range.start};
  event->end = range.end;
  return TRUE;
}

static SymbolKind kind_of(CXCursor declaration) {
  switch (declaration.kind) {
  case CXCursor_VarDecl: return SYMBOL_VARIABLE;
  case CXCursor_ParmDecl:
  case CXCursor_TemplateTypeParameter:
  case CXCursor_NonTypeTemplateParameter: return SYMBOL_PARAMETER;
  case CXCursor_FieldDecl: return SYMBOL_FIELD;
  case CXCursor_FunctionDecl:
  case CXCursor_FunctionTemplate:
  case CXCursor_CXXMethod: return SYMBOL_FUNCTION;
  case CXCursor_StructDecl:
  case CXCursor_ClassDecl:
  case CXCursor_UnionDecl:
  case CXCursor_EnumDecl:
  case CXCursor_ClassTemplate:
  case CXCursor_TypedefDecl:
  case CXCursor_TypeAliasDecl: return SYMBOL_TYPE;
  case CXCursor_EnumConstantDecl: return SYMBOL_ENUMERATOR;
  case CXCursor_Namespace: return SYMBOL_NAMESPACE;
  default: return SYMBOL_OTHER;
  }
}

static enum CXChildVisitResult find_alias(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                          CXClientData data) {
  if (cursor.kind == CXCursor_TypeAliasDecl) *(CXCursor *)data = cursor;
  return CXChildVisit_Continue;
}

static Found *symbol_of(Walk *self, CXCursor declaration);

static guint32 record_of(Walk *self, CXType type) {
  type = clang_getCanonicalType(type);
  if (type.kind == CXType_ConstantArray) type = clang_getArrayElementType(type);
  return type.kind == CXType_Record ? number_of(symbol_of(self, clang_getTypeDeclaration(type)))
                                    : 0;
}

static void report_arguments(Walk *self, CXCursor declaration, WalkPlace place) {
  g_autoptr(GArray) arguments = instance_arguments(declaration);
  for (guint i = 0; i < arguments->len; i++) {
    TemplateArgument *argument = &g_array_index(arguments, TemplateArgument, i);
    WalkEvent event = {WALK_ARGUMENT, .start = place};
    if (!locate(self, argument->parameter, &event.at)) continue;
    event.symbol = number_of(symbol_of(self, argument->parameter));
    report(self, event, g_steal_pointer(&argument->text));
  }
}

/* Reports a symbol's type, value and template arguments from one of its declarations, or an
 * instance of one. */
static void learn(Walk *self, Found *symbol, CXCursor declaration) {
  char *value = instance_constant(declaration);
  if (value) report(self, (WalkEvent){WALK_VALUE, .symbol = symbol->number}, value);
  CXType type = clang_getCanonicalType(clang_getCursorType(declaration));
  WalkEvent event = {WALK_TYPE, .type = type_kind_of(type), .symbol = symbol->number};
  if (symbol->kind >= SYMBOL_VARIABLE && symbol->kind <= SYMBOL_FIELD && !symbol->has_record) {
    event.related =
        record_of(self, type.kind == CXType_Pointer ? clang_getPointeeType(type) : type);
    event.size = MAX(clang_getArraySize(type), 1);
    symbol->has_record = event.related != 0;
  }
  report(self, event, instance_type(declaration));

  event = (WalkEvent){WALK_INSTANCE, .symbol = symbol->number};
  if (!instance_is_one(declaration) || !locate(self, declaration, &event.at)) return;
  report(self, event, NULL);
  report_arguments(self, declaration, event.at);
}

/* Finds or adds the symbol of a declaration. Its key is the place of its first declaration, which
 * all redeclarations and instances share. */
static Found *find_symbol(Walk *self, CXCursor declaration) {
  for (int depth = 0; depth < 4; depth++) {
    CXCursor pattern = clang_getSpecializedCursorTemplate(declaration);
    if (!clang_Cursor_isNull(pattern)) declaration = pattern;
  }
  if (declaration.kind == CXCursor_TypeAliasTemplateDecl)
    clang_visitChildren(declaration, find_alias, &declaration);
  declaration = clang_getCanonicalCursor(declaration);
  WalkEvent event = {WALK_SYMBOL, .detail = kind_of(declaration)};
  if (!locate(self, declaration, &event.at)) return NULL;
  g_autofree char *name = unit_take_string(clang_getCursorSpelling(declaration));
  g_autofree char *place = g_strdup_printf("%u %u %s", event.at.file, event.at.offset, name);
  Found *symbol = g_hash_table_lookup(self->by_place, place);
  if (symbol || !*name) return symbol;
  symbol = g_new(Found, 1);
  *symbol = (Found){g_hash_table_size(self->by_place) + 1, event.detail, FALSE};
  g_hash_table_insert(self->by_place, g_steal_pointer(&place), symbol);
  report(self, event, g_steal_pointer(&name));
  return symbol;
}

static Found *symbol_of(Walk *self, CXCursor declaration) {
  gpointer symbol = NULL;
  if (g_hash_table_lookup_extended(self->by_cursor, &declaration, NULL, &symbol)) return symbol;
  g_hash_table_insert(self->by_cursor, g_memdup2(&declaration, sizeof declaration),
                      symbol = find_symbol(self, declaration));
  if (symbol) learn(self, symbol, declaration);
  return symbol;
}

static void report_declaration(Walk *self, CXCursor cursor, CXCursor parent, WalkPlace place) {
  const Found *symbol = symbol_of(self, cursor);
  if (!symbol || self->in_instance) return;
  guint32 owner = symbol->kind == SYMBOL_FIELD ? number_of(symbol_of(self, parent)) : 0;
  report(self,
         (WalkEvent){WALK_DECLARATION, .symbol = symbol->number, .related = owner, .at = place},
         NULL);
}

/* If `declaration`, which an expression refers to, is an instance of a function template, queues it
 * to be walked. */
static void queue_instance(Walk *self, CXCursor declaration) {
  if (self->instances->len >= MOST_INSTANCES || !instance_is_function(declaration)) return;
  WalkPlace place;
  if (declaration.kind != CXCursor_Constructor)
    symbol_of(self, declaration);
  else if (locate(self, declaration, &place))
    report_arguments(self, declaration, place);
  /* A method may be all that is seen of its class. */
  if (declaration.kind != CXCursor_FunctionDecl)
    symbol_of(self, clang_getCursorSemanticParent(declaration));
  CXCursor definition = clang_getCursorDefinition(declaration);
  if (!clang_Cursor_isNull(definition) &&
      g_hash_table_add(self->is_listed, g_memdup2(&definition, sizeof definition)))
    g_array_append_val(self->instances, definition);
}

static void report_use(Walk *self, CXCursor use, CXCursor declaration) {
  WalkEvent event = {.kind = WALK_USE};
  if (!clang_isDeclaration(declaration.kind) || !locate(self, use, &event.at)) return;
  event.symbol = number_of(symbol_of(self, declaration));
  if (use.kind == CXCursor_DeclRefExpr && declaration.kind == CXCursor_CXXMethod)
    set_extent(self, use, &event);
  report(self, event, NULL);
}

static ExpressionForm form_of(CXCursor cursor) {
  switch (cursor.kind) {
  case CXCursor_UnexposedExpr: return FORM_VALUE;
  case CXCursor_CXXStaticCastExpr:
  case CXCursor_CXXFunctionalCastExpr: return FORM_NAMED_CAST;
  case CXCursor_CStyleCastExpr: return FORM_C_CAST;
  case CXCursor_BinaryOperator: return FORM_BINARY;
  case CXCursor_UnaryOperator: return FORM_UNARY;
  case CXCursor_CallExpr:
    return type_kind_is_number(
               type_kind_of(clang_getCursorResultType(clang_getCursorReferenced(cursor))))
               ? FORM_VALUE
               : FORM_OTHER;
  default: return FORM_OTHER;
  }
}

static void set_typing(Walk *self, CXCursor cursor, WalkEvent *event) {
  CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
  /* No number can stand in for a scoped enumeration. */
  gboolean scoped =
      type.kind == CXType_Enum && clang_EnumDecl_isScoped(clang_getTypeDeclaration(type));
  event->type = scoped ? TYPE_STRUCT : type_kind_of(type);
  event->related = record_of(self, type);
  if (type_kind_is_number(event->type) && type.kind != CXType_Record) {
    event->size = clang_Type_getSizeOf(type);
    event->detail = form_of(cursor);
  }
  if (event->type != TYPE_OPAQUE || type.kind == CXType_Void) event->flags |= HAS_TYPE;
  /* A bit-field promotes differently from a value of its type. */
  if (cursor.kind == CXCursor_MemberRefExpr &&
      clang_Cursor_isBitField(clang_getCursorReferenced(cursor)))
    event->flags |= IS_BIT_FIELD;
  if (clang_getResultType(type.kind == CXType_Pointer ? clang_getPointeeType(type) : type).kind !=
      CXType_Invalid)
    event->flags |= IS_FUNCTION;
}

/* Conversions have the extent of their operand. Only the outermost that has a type is evaluated. */
static void report_expression(Walk *self, CXCursor cursor, CXCursor parent) {
  WalkEvent event = {.kind = WALK_EXPRESSION};
  if (!set_extent(self, cursor, &event)) return;
  set_typing(self, cursor, &event);
  /* An instance has a literal where its template names a parameter; for an enumeration, cast. */
  if (self->in_instance && cursor.kind == CXCursor_IntegerLiteral &&
      parent.kind != CXCursor_CStyleCastExpr)
    event.flags |= MAY_BE_ARGUMENT;
  guint64 key = symbol_walk_key(event.start.file, (Range){event.start.offset, event.end});
  gboolean evaluates = event.flags & MAY_BE_ARGUMENT ||
                       (key != self->last_typed && g_hash_table_contains(self->wanted, &key));
  self->last_typed = (event.flags & (HAS_TYPE | IS_FUNCTION)) == HAS_TYPE ? key : 0;
  report(self, event, evaluates ? instance_constant(cursor) : NULL);
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data) {
  Walk *self = data;
  if (clang_isDeclaration(cursor.kind)) {
    WalkPlace place;
    if (!locate(self, cursor, &place))
      return self->in_instance || clang_Location_isFromMainFile(clang_getCursorLocation(cursor))
                 ? CXChildVisit_Recurse
                 : CXChildVisit_Continue;
    gboolean named = cursor.kind != CXCursor_Constructor && cursor.kind != CXCursor_Destructor &&
                     cursor.kind != CXCursor_UsingDeclaration &&
                     cursor.kind != CXCursor_UsingDirective &&
                     cursor.kind != CXCursor_TypeAliasTemplateDecl;
    if (named) report_declaration(self, cursor, parent, place);
  } else if (cursor.kind == CXCursor_OverloadedDeclRef) {
    for (guint i = 0; i < clang_getNumOverloadedDecls(cursor); i++)
      report_use(self, cursor, clang_getOverloadedDecl(cursor, i));
  } else if (clang_isReference(cursor.kind) || cursor.kind == CXCursor_DeclRefExpr ||
             cursor.kind == CXCursor_MemberRefExpr) {
    if (cursor.kind != CXCursor_CXXBaseSpecifier)
      report_use(self, cursor, clang_getCursorReferenced(cursor));
  }
  if (cursor.kind == CXCursor_CallExpr || cursor.kind == CXCursor_DeclRefExpr)
    queue_instance(self, clang_getCursorReferenced(cursor));
  if (clang_isExpression(cursor.kind)) report_expression(self, cursor, parent);
  return CXChildVisit_Recurse;
}

static void next_instance(Walk *self) {
  self->in_instance = TRUE;
  self->last_typed = 0;
  report(self, (WalkEvent){.kind = WALK_NEXT_INSTANCE}, NULL);
}

static guint hash_key(gconstpointer key) {
  return *(const guint64 *)key * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15) >> 32;
}

/* Borrows the keys of `list`. */
static GHashTable *key_set_new(GVariant *list) {
  GHashTable *set = g_hash_table_new(hash_key, g_int64_equal);
  gsize count;
  const guint64 *keys = g_variant_get_fixed_array(list, &count, sizeof *keys);
  for (gsize i = 0; i < count; i++) g_hash_table_add(set, (gpointer)&keys[i]);
  return set;
}

/* libclang walks a template as it is written. An instance is reached only from a use of it. */
static GVariant *answer_symbols(const Unit *unit, GVariant *keys) {
  g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(WalkEvent));
  g_autoptr(GString) texts = g_string_new_len("", 1);
  g_autoptr(GHashTable) wanted = key_set_new(keys);
  g_autoptr(GHashTable) by_cursor = cursor_table_new(NULL), is_listed = cursor_table_new(NULL);
  g_autoptr(GHashTable) by_place = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr(GArray) instances = g_array_new(FALSE, FALSE, sizeof(CXCursor));
  Walk self = {unit, events, texts, wanted, by_cursor, by_place, instances, is_listed, FALSE, 0};
  clang_visitChildren(clang_getTranslationUnitCursor(unit_translation(unit)), visit, &self);
  for (guint i = 0; i < instances->len; i++) {
    next_instance(&self);
    clang_visitChildren(g_array_index(instances, CXCursor, i), visit, &self);
  }
  next_instance(&self);
  gsize words = events->len * (sizeof(WalkEvent) / sizeof(guint32));
  return g_variant_new(
      "(@*@*)",
      g_variant_new_fixed_array(G_VARIANT_TYPE_UINT32, events->data, words, sizeof(guint32)),
      g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, texts->str, texts->len, 1));
}

const UnitQuestion SYMBOLS_QUESTION = {"symbols", "(auay)", answer_symbols, FALSE};
