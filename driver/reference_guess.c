#include "driver/reference_guess.h"

#include "capture/demangle.h"
#include "grammar/clang_type.h"
#include "grammar/cursor.h"
#include "grammar/kernels.h"
#include "oracle/launch/queries.h"
#include "oracle/launch/query_reader.h"

#define REFERENCE_WORDS "cpu|host|reference|ref|golden|gold|serial|sequential|naive|expected"
#define COUNT_NAMES "(?i)^(n|count|size|len|length|total|num\\w*|n_?elem\\w*)$"

enum { MOST_GUESSES = 3 };

/* How a parameter, a variable or a result holds its data. */
typedef enum { HOLDS_VALUE, HOLDS_POINTER, HOLDS_VECTOR } Holding;

/* A parameter or a result of a function, or a variable. */
typedef struct {
  char *name;
  char *element; /* the type of the data, without qualifiers; NULL in a template, for any */
  Holding holding;
  TypeKind kind; /* of the data */
  gboolean writable;
  gboolean is_parameter; /* of the kernel */
  gboolean is_constant;  /* a const variable */
} Operand;

typedef struct {
  const Unit *unit;
  char *kernel;
  GArray *offered;   /* of Operand: the kernel's parameters, then variables */
  GArray *functions; /* of CXCursor */
  char *count;       /* an expression for the length of the kernel's buffers, or NULL */
} Guesser;

/* One way to call one function. */
typedef struct {
  const Guesser *guesser;
  GArray *wanted; /* of Operand */
  Operand result;
  gboolean by_element;   /* it computes one element from one element of each input */
  const Operand **given; /* for each that is wanted */
  int score;
} CallGuess;

static gboolean matches(const char *pattern, const char *text) {
  return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static char *without(const char *pattern, const char *text) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  return g_regex_replace_literal(regex, text, -1, 0, "", 0, NULL);
}

static char *stem_of(const char *name) {
  g_autofree char *lower = g_ascii_strdown(name, -1);
  return without("<.*|^.*::|^[dh]_|_[dh]$|" REFERENCE_WORDS "|kernel|gpu|cuda|device|_", lower);
}

int reference_guess_likeness(const char *one, const char *other) {
  g_autofree char *a = stem_of(one), *b = stem_of(other);
  if (g_str_equal(one, other)) return 100;
  if (!*a || !*b) return 0;
  if (g_str_equal(a, b)) return 90;
  if (g_str_has_prefix(a, b) || g_str_has_prefix(b, a))
    return MIN(strlen(a), strlen(b)) > 2 ? 50 : 20;
  return MIN(strlen(a), strlen(b)) > 2 && (strstr(a, b) || strstr(b, a)) ? 40 : 0;
}

static char *spell_type(CXType type) { return unit_take_string(clang_getTypeSpelling(type)); }

static Operand operand_new(char *name, CXType type) {
  Operand self = {.name = name};
  type = clang_getCanonicalType(type);
  gboolean is_reference = type.kind == CXType_LValueReference;
  if (is_reference) type = clang_getPointeeType(type);
  g_autofree char *whole = spell_type(type);
  self.writable = !g_str_has_prefix(whole, "const ");
  if (type.kind == CXType_Pointer || clang_getArrayElementType(type).kind != CXType_Invalid) {
    self.holding = HOLDS_POINTER;
    type =
        type.kind == CXType_Pointer ? clang_getPointeeType(type) : clang_getArrayElementType(type);
  } else {
    self.writable &= is_reference;
    if (matches("^(const )?(std::)?vector<", whole)) self.holding = HOLDS_VECTOR;
    if (self.holding) type = clang_Type_getTemplateArgumentAsType(type, 0);
  }
  g_autofree char *element = spell_type(type);
  self.kind = type_kind_of(type);
  if (!strstr(element, "type-parameter")) self.element = without("\\b(const|volatile) ", element);
  return self;
}

static void operand_clear(gpointer data) {
  g_free(((Operand *)data)->name);
  g_free(((Operand *)data)->element);
}

static GArray *operands_new(void) {
  GArray *operands = g_array_new(FALSE, FALSE, sizeof(Operand));
  g_array_set_clear_func(operands, operand_clear);
  return operands;
}

static enum CXChildVisitResult add_parameter(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                             CXClientData operands) {
  if (cursor.kind != CXCursor_ParmDecl) return CXChildVisit_Continue;
  Operand operand =
      operand_new(unit_take_string(clang_getCursorSpelling(cursor)), clang_getCursorType(cursor));
  g_array_append_val(operands, operand);
  return CXChildVisit_Continue;
}

static char *qualified_name(CXCursor cursor) {
  GString *name = g_string_new(NULL);
  kernels_append_name(name, cursor);
  return g_string_free(name, FALSE);
}

static gboolean may_be_reference(const Guesser *self, CXCursor function) {
  guint file;
  Range range;
  if (!cursor_has_child(function, CXCursor_CompoundStmt) ||
      cursor_has_child(function, CXCursor_CUDAGlobalAttr) ||
      cursor_has_child(function, CXCursor_CUDADeviceAttr) ||
      !unit_range(self->unit, function, &file, &range))
    return FALSE;
  g_autofree char *text = source_slice(unit_sources(self->unit)->pdata[file], range);
  return !matches("<<<|\\b(cuda[A-Z]\\w*|main)\\s*\\(", text);
}

static enum CXChildVisitResult collect(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                       CXClientData data) {
  Guesser *self = data;
  Place place;
  if (!unit_locate(self->unit, clang_getCursorLocation(cursor), &place))
    return CXChildVisit_Continue;
  if (cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec ||
      cursor.kind == CXCursor_UnexposedDecl)
    return CXChildVisit_Recurse;
  if ((cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_FunctionTemplate) &&
      may_be_reference(self, cursor))
    g_array_append_val(self->functions, cursor);
  if (cursor.kind == CXCursor_VarDecl &&
      (cursor_has_child(cursor, CXCursor_CUDAConstantAttr) ||
       cursor_has_child(cursor, CXCursor_CUDADeviceAttr) ||
       clang_isConstQualifiedType(clang_getCanonicalType(clang_getCursorType(cursor))))) {
    Operand variable = operand_new(qualified_name(cursor), clang_getCursorType(cursor));
    variable.writable &= cursor_has_child(cursor, CXCursor_CUDADeviceAttr) &&
                         !cursor_has_child(cursor, CXCursor_CUDAConstantAttr);
    variable.is_constant =
        clang_isConstQualifiedType(clang_getCanonicalType(clang_getCursorType(cursor)));
    g_array_append_val(self->offered, variable);
  }
  return CXChildVisit_Continue;
}

static gboolean is_integer(const Operand *self) {
  return self->holding == HOLDS_VALUE && (self->kind == TYPE_SIGNED || self->kind == TYPE_UNSIGNED);
}

static gboolean have_same_element(const Operand *one, const Operand *other) {
  return !one->element || !other->element || g_str_equal(one->element, other->element);
}

/* The integer parameter that is named like a count, or the only one, or the product of the first
 * two. */
static char *find_count(const GArray *parameters) {
  const char *found[2] = {NULL, NULL};
  for (guint i = 0; i < parameters->len; i++) {
    const Operand *parameter = &g_array_index(parameters, Operand, i);
    if (!is_integer(parameter)) continue;
    if (matches(COUNT_NAMES, parameter->name)) return g_strdup(parameter->name);
    if (!found[1]) found[found[0] != NULL] = parameter->name;
  }
  return found[0] ? g_strjoin(" * ", found[0], found[1], NULL) : NULL;
}

/* How well an offered operand suits a wanted one; negative if not at all. A constant needs a like
 * name, since any would fit by its type. */
static int suitability(const CallGuess *self, const Operand *wanted, const Operand *offered) {
  int likeness = reference_guess_likeness(wanted->name, offered->name);
  if (matches(COUNT_NAMES, wanted->name) && matches(COUNT_NAMES, offered->name))
    likeness = MAX(likeness, 60);
  int score = likeness + (offered->is_parameter ? 5 : 0);
  if (offered->holding == HOLDS_VALUE) {
    gboolean fits =
        wanted->holding == HOLDS_VALUE && !wanted->writable &&
        (is_integer(wanted) ? is_integer(offered)
                            : have_same_element(wanted, offered) ||
                                  (wanted->kind == TYPE_FLOAT && offered->kind == TYPE_FLOAT));
    return fits && (!offered->is_constant || likeness >= 90) ? score : -1;
  }
  gboolean takes_element = wanted->holding == HOLDS_VALUE;
  if (!have_same_element(wanted, offered) ||
      (takes_element && !self->by_element && !wanted->writable) ||
      (wanted->holding == HOLDS_VECTOR && offered->is_parameter && !self->guesser->count))
    return -1;
  return score + (wanted->writable == offered->writable ? 30 : 0);
}

static gboolean is_given(const CallGuess *self, const Operand *offered) {
  for (guint i = 0; i < self->wanted->len; i++)
    if (self->given[i] == offered) return TRUE;
  return FALSE;
}

/* Makes the best match that is left. Among equals that is the first of each, which keeps the order.
 */
static gboolean match_one(CallGuess *self) {
  const GArray *offered = self->guesser->offered;
  const Operand *chosen = NULL;
  guint place = 0;
  int best = -1;
  for (guint i = 0; i < self->wanted->len; i++)
    for (guint j = 0; !self->given[i] && j < offered->len; j++) {
      const Operand *operand = &g_array_index(offered, Operand, j);
      int score = suitability(self, &g_array_index(self->wanted, Operand, i), operand);
      if (score <= best || is_given(self, operand)) continue;
      best = score;
      chosen = operand;
      place = i;
    }
  if (chosen) self->given[place] = chosen;
  self->score += best;
  return chosen != NULL;
}

/* The kernel's output that the function's result is for, or NULL. One that was not passed is
 * likelier. */
static const Operand *find_destination(const CallGuess *self) {
  const Operand *found = NULL;
  for (guint i = 0; i < self->guesser->offered->len; i++) {
    const Operand *operand = &g_array_index(self->guesser->offered, Operand, i);
    gboolean fits = have_same_element(&self->result, operand) ||
                    (self->result.kind == TYPE_FLOAT && operand->kind == TYPE_FLOAT) ||
                    (is_integer(&self->result) && type_kind_is_number(operand->kind) &&
                     operand->kind != TYPE_FLOAT);
    if (fits && operand->holding == HOLDS_POINTER && operand->writable &&
        self->result.holding != HOLDS_POINTER &&
        (!is_given(self, operand) || (!found && self->by_element)))
      found = operand;
  }
  return found;
}

/* Appends an argument to `call`. A vector is declared in `before`, and copied back in `after`. */
static void append_argument(const CallGuess *self, guint index, GString *before, GString *call,
                            GString *after) {
  const Operand *wanted = &g_array_index(self->wanted, Operand, index), *given = self->given[index];
  const char *name = given->name;
  if (index) g_string_append(call, ", ");
  if (given->holding == HOLDS_VALUE) {
    g_string_append(call, name);
  } else if (wanted->holding == HOLDS_VALUE) {
    g_string_append_printf(call, "%s[%s]", name, self->by_element ? "i" : "0");
  } else if (wanted->holding == HOLDS_POINTER) {
    g_string_append_printf(call, self->by_element && given->is_parameter ? "%s + i" : "%s", name);
  } else {
    g_string_append_printf(before, "std::vector<%s> v%u(%s, ", given->element, index, name);
    if (given->is_parameter)
      g_string_append_printf(before, "%s + %s); ", name, self->guesser->count);
    else
      g_string_append_printf(before, "std::end(%s)); ", name);
    g_string_append_printf(call, "v%u", index);
    if (wanted->writable && given->writable)
      g_string_append_printf(after, "; std::copy(v%u.begin(), v%u.end(), %s)", index, index, name);
  }
}

/* A reference writes one of the kernel's outputs, and reads something unless the kernel has nothing
 * else. NULL if this call does not. */
static char *format_call(const CallGuess *self, const char *function) {
  guint buffers = 0, passed = 0, outputs = 0;
  for (guint i = 0; i < self->guesser->offered->len; i++) {
    const Operand *operand = &g_array_index(self->guesser->offered, Operand, i);
    buffers += operand->is_parameter && operand->holding == HOLDS_POINTER;
  }
  g_autoptr(GString) before = g_string_new(NULL), call = g_string_new(NULL),
                     after = g_string_new(NULL);
  for (guint i = 0; i < self->wanted->len; i++) {
    passed += self->given[i]->holding == HOLDS_POINTER || self->given[i]->kind == TYPE_STRUCT;
    outputs += self->given[i]->writable && g_array_index(self->wanted, Operand, i).writable;
    append_argument(self, i, before, call, after);
  }
  const Operand *destination = find_destination(self);
  if (!(destination || outputs) || passed + (destination != NULL) < MIN(buffers, 2)) return NULL;
  if (self->by_element)
    g_string_append_printf(before, "for (int i = 0; i < %s; i++) ", self->guesser->count);
  if (destination && self->result.holding == HOLDS_VECTOR) {
    g_string_append(before, "auto r = ");
    g_string_append_printf(after, "; std::copy(r.begin(), r.end(), %s)", destination->name);
  } else if (destination) {
    g_string_append_printf(before, "%s[%s] = ", destination->name, self->by_element ? "i" : "0");
  }
  return g_strdup_printf("host %s%s(%s)%s", before->str, function, call->str, after->str);
}

/* A function that returns a value, and does not take both a buffer and its size, is taken to
 * compute one element. */
static gboolean works_by_element(const CallGuess *self) {
  gboolean has_buffer = FALSE, has_size = FALSE;
  for (guint i = 0; i < self->wanted->len; i++) {
    const Operand *wanted = &g_array_index(self->wanted, Operand, i);
    has_buffer |= wanted->holding != HOLDS_VALUE;
    has_size |= is_integer(wanted) || wanted->holding == HOLDS_VECTOR;
  }
  return self->guesser->count && self->result.holding == HOLDS_VALUE &&
         g_strcmp0(self->result.element, "void") != 0 && !(has_buffer && has_size);
}

typedef struct {
  char *text;
  int score;
} Guess;

static Guess guess_call(const Guesser *guesser, CXCursor function) {
  g_autoptr(GArray) wanted = operands_new();
  clang_visitChildren(function, add_parameter, wanted);
  g_autofree const Operand **given = g_new0(const Operand *, wanted->len + 1);
  g_autofree char *name = qualified_name(function);
  CallGuess self = {guesser, wanted, operand_new(NULL, clang_getCursorResultType(function)),
                    .given = given};
  self.by_element = works_by_element(&self);
  guint matched = 0;
  while (matched < wanted->len && match_one(&self)) matched++;
  Guess guess = {matched && matched == wanted->len ? format_call(&self, name) : NULL,
                 self.score + 3 * reference_guess_likeness(name, guesser->kernel) +
                     (matches("(?i)" REFERENCE_WORDS, name) ? 200 : 0)};
  operand_clear(&self.result);
  return guess;
}

static int best_first(gconstpointer one, gconstpointer other) {
  return ((const Guess *)other)->score - ((const Guess *)one)->score;
}

static GArray *kernel_operands(CXCursor kernel) {
  GArray *operands = operands_new();
  for (int i = 0; i < clang_Cursor_getNumArguments(kernel); i++) {
    add_parameter(clang_Cursor_getArgument(kernel, i), kernel, operands);
    g_array_index(operands, Operand, operands->len - 1).is_parameter = TRUE;
  }
  return operands;
}

static GStrv guess_references(const Unit *unit, CXCursor kernel) {
  g_autoptr(GArray) offered = kernel_operands(kernel),
                    functions = g_array_new(FALSE, FALSE, sizeof(CXCursor)),
                    guesses = g_array_new(FALSE, FALSE, sizeof(Guess));
  g_autofree char *name = qualified_name(kernel), *count = find_count(offered);
  Guesser self = {unit, name, offered, functions, count};
  clang_visitChildren(clang_getTranslationUnitCursor(unit_translation(unit)), collect, &self);
  for (guint i = 0; i < functions->len; i++) {
    Guess guess = guess_call(&self, g_array_index(functions, CXCursor, i));
    if (guess.text) g_array_append_val(guesses, guess);
  }
  g_array_sort(guesses, best_first);
  g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
  for (guint i = 0; i < guesses->len; i++) {
    g_autofree char *text = g_array_index(guesses, Guess, i).text;
    if (i < MOST_GUESSES) g_strv_builder_add(texts, text);
  }
  return g_strv_builder_end(texts);
}

static GVariant *answer_references(const Unit *unit, G_GNUC_UNUSED GVariant *argument) {
  CXCursor kernel = query_reader_kernel(unit);
  g_auto(GStrv) guesses =
      clang_Cursor_isNull(kernel) ? g_new0(char *, 1) : guess_references(unit, kernel);
  return g_variant_new_bytestring_array((const char **)guesses, -1);
}

const UnitQuestion REFERENCES_QUESTION = {"references", "aay", answer_references, FALSE};

GStrv reference_guess(UnitHandle *unit) {
  g_autoptr(GVariant) guesses = unit_handle_ask(unit, &REFERENCES_QUESTION, NULL, NULL);
  return guesses ? g_variant_dup_bytestring_array(guesses, NULL) : g_new0(char *, 1);
}

UnitHandle *reference_guess_unit(const Parser *parser, GPtrArray *sources,
                                 const RecordedLaunch *recorded) {
  g_autofree char *name = demangle_name(recorded->kernel),
                  *text = g_strconcat(name, "<<<1, 1>>>()", NULL);
  g_autoptr(Source) launch = source_new("its name", text, -1);
  g_autoptr(LaunchSyntax) syntax = launch_syntax_parse(launch, NULL);
  return syntax ? queries_unit_new(parser, sources, syntax, (UnitOptions){0}) : NULL;
}

GStrv reference_guess_for_launch(const Parser *parser, GPtrArray *sources,
                                 const RecordedLaunch *recorded) {
  g_autoptr(UnitHandle) unit = reference_guess_unit(parser, sources, recorded);
  return unit ? reference_guess(unit) : g_new0(char *, 1);
}
