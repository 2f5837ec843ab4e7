/* Fortran reserves no words, so a statement is an assignment if it looks like one, and is otherwise
 * known by how it begins. All that may be left out of a statement is a NODE_SPECIFIER. */
#include "grammar/languages/fortran.h"

#define TYPES "integer real complex logical character byte doubleprecision doublecomplex"

/* Reads what follows the keyword, into the statement. */
typedef void Reader(Cursor *cursor, Draft *statement);

static gboolean at_end(const Cursor *cursor) { return cursor->failed || cursor->at >= cursor->end; }

/* Steps over the brackets at the cursor, with all that they hold. */
static void skip_brackets(Cursor *cursor) {
  cursor->at = MIN(tokens_closer(cursor->tokens, cursor->at) + 1, cursor->end);
}

static void mark(Draft *statement, const char *role, const char *type) {
  statement->role = role;
  statement->type = type;
}

static Draft *add_option(const Cursor *cursor, Draft *parent) {
  return draft_add(parent, cursor_open(cursor, NODE_SPECIFIER), "");
}

static void add_optional_name(Cursor *cursor, Draft *parent) {
  if (cursor_sees_kind(cursor, 0, TOKEN_WORD))
    draft_add(add_option(cursor, parent), fortran_name(cursor, NODE_NAME), "name");
}

static void make_label(const Cursor *cursor, Draft *number) {
  if (!number || number->kind != NODE_LITERAL ||
      tokens_at(cursor->tokens, number->first)->kind != TOKEN_NUMBER)
    return;
  number->kind = NODE_NAME;
  number->field = "name";
}

static Draft *add_label(Cursor *cursor, Draft *parent, const char *field) {
  if (!cursor_sees_kind(cursor, 0, TOKEN_NUMBER)) return NULL;
  cursor->at++;
  return draft_add(
      parent, tree_builder_draft(cursor->builder, NODE_NAME, cursor->at - 1, cursor->at), field);
}

/* `(8)`, `*8` or `*(n)`. */
static void add_size(Cursor *cursor, Draft *parent, gboolean needs_star) {
  if (!cursor_sees(cursor, 0, needs_star ? "*" : "* (")) return;
  Draft *size = add_option(cursor, parent);
  if (cursor_takes(cursor, "*") && cursor_sees_kind(cursor, 0, TOKEN_NUMBER))
    cursor->at++;
  else
    draft_add(size, fortran_list(cursor, "key"), "");
  cursor_close(cursor, size);
  cursor_close(cursor, parent);
}

/* A word, and perhaps a list: `intent(in)`. The words in some lists are no names. */
static void read_clause(Cursor *cursor, Draft *option) {
  gboolean plain = cursor_sees(cursor, 0, "intent attributes bind") && cursor_sees(cursor, 1, "(");
  gboolean result = cursor_sees(cursor, 0, "result");
  fortran_name(cursor, NODE_OTHER);
  if (plain)
    skip_brackets(cursor);
  else if (cursor_sees(cursor, 0, "( ["))
    draft_add(option, fortran_list(cursor, "key"), "");
  Draft *name = result ? draft_child(draft_child(option, 0), 0) : NULL;
  if (name) {
    name->field = "declarator";
    draft_child(option, 0)->kind = option->kind = NODE_PARAMETER;
    option->field = "result";
  }
  cursor_close(cursor, option);
}

/* Attributes, and the `::` after them. Returns that, or NULL. */
static Draft *add_attributes(Cursor *cursor, Draft *statement) {
  gboolean any = FALSE;
  for (; !cursor->failed && cursor_sees(cursor, 0, ","); any = TRUE) {
    Draft *attribute = add_option(cursor, statement);
    cursor->at++;
    read_clause(cursor, attribute);
  }
  Draft *colons = cursor_open(cursor, any ? NODE_OTHER : NODE_SPECIFIER);
  if (cursor_takes(cursor, "::")) return draft_add(statement, cursor_close(cursor, colons), "");
  cursor->failed |= any;
  return NULL;
}

static Draft *enclose(const Cursor *cursor, Draft *declarator, NodeKind kind) {
  Draft *outer = cursor_open(cursor, kind);
  draft_add(outer, declarator, "declarator");
  return outer;
}

static Draft *read_declarator(Cursor *cursor) {
  Draft *declarator = fortran_name(cursor, NODE_NAME);
  if (cursor_sees(cursor, 0, "( [ *")) {
    declarator = enclose(cursor, declarator, NODE_ARRAY);
    while (!cursor->failed && cursor_sees(cursor, 0, "( ["))
      draft_add(declarator, fortran_list(cursor, "key"), "");
    add_size(cursor, declarator, TRUE);
  }
  if (!cursor_takes(cursor, "= =>")) return declarator;
  declarator = enclose(cursor, declarator, NODE_INITIALIZED);
  draft_add(declarator, fortran_expression(cursor), "value");
  return declarator;
}

/* Returns whether any has a value. The name of a common block may stand between them. */
static gboolean add_declarators(Cursor *cursor, Draft *statement) {
  gboolean values = FALSE;
  statement->kind = NODE_DECLARATION;
  do {
    if (!cursor_takes(cursor, "//") && cursor_takes(cursor, "/")) {
      cursor->at += cursor_sees_kind(cursor, 0, TOKEN_WORD);
      cursor_expect(cursor, "/");
    }
    values |= draft_add(statement, read_declarator(cursor), "declarator")->kind == NODE_INITIALIZED;
  } while (!cursor->failed && (cursor_takes(cursor, ",") || cursor_sees(cursor, 0, "/")));
  return values;
}

static void read_declaration(Cursor *cursor, Draft *statement) {
  gboolean derived = tokens_is_any(cursor->tokens, cursor->at - 1, "type class procedure");
  Draft *type = tree_builder_draft(cursor->builder, NODE_OTHER, statement->first, cursor->at);
  if (!derived)
    add_size(cursor, type, FALSE);
  else if (cursor_sees(cursor, 0, "("))
    draft_add(type, fortran_list(cursor, "key"), "")->kind = NODE_OTHER;
  Draft *named = derived ? draft_child(draft_child(type, 0), 0) : NULL;
  if (named) named->field = "name";
  cursor->failed |= derived && !named && tokens_is(cursor->tokens, statement->first, "type");
  draft_add(statement, type, "type");
  Draft *colons = add_attributes(cursor, statement);
  if (!add_declarators(cursor, statement)) return;
  if (colons) colons->kind = NODE_OTHER;
  cursor->failed |= !colons;
}

static void read_dimensions(Cursor *cursor, Draft *statement) {
  cursor_takes(cursor, "::");
  add_declarators(cursor, statement);
}

static void read_parameters(Cursor *cursor, Draft *statement) {
  cursor_expect(cursor, "(");
  add_declarators(cursor, statement);
  cursor_expect(cursor, ")");
}

/* Expressions up to the end, as a list with no brackets. */
static Draft *read_items(Cursor *cursor, NodeKind kind) {
  Draft *items = cursor_open(cursor, kind);
  while (!at_end(cursor)) {
    if (items->children->len) cursor_expect(cursor, ",");
    if (cursor_sees(cursor, 0, "operator assignment") && cursor_sees(cursor, 1, "(")) {
      Draft *generic = draft_add(items, cursor_open(cursor, NODE_OTHER), "");
      cursor->at++;
      skip_brackets(cursor);
      cursor_close(cursor, generic);
    } else if (cursor_sees(cursor, 1, "=>")) {
      Draft *renamed = draft_add(items, cursor_open(cursor, NODE_OTHER), "");
      draft_add(renamed, fortran_name(cursor, NODE_NAME), "declarator");
      cursor->at++;
      draft_add(renamed, fortran_name(cursor, NODE_NAME), "name");
    } else {
      draft_add(items, fortran_expression(cursor), "");
    }
  }
  return cursor_close(cursor, items);
}

static void read_names(Cursor *cursor, Draft *statement) {
  if (cursor_sees(cursor, 0, "(")) skip_brackets(cursor);
  cursor->failed |= cursor_takes(cursor, "::") && at_end(cursor);
  draft_add(statement, read_items(cursor, NODE_LIST), "");
}

static void read_use(Cursor *cursor, Draft *statement) {
  add_attributes(cursor, statement);
  draft_add(statement, fortran_name(cursor, NODE_NAME), "module");
  if (at_end(cursor)) return;
  Draft *only = add_option(cursor, statement);
  cursor_expect(cursor, ",");
  if (cursor_sees(cursor, 1, ":")) cursor->at += 2;
  draft_add(only, read_items(cursor, NODE_LIST), "");
}

static void read_nothing(Cursor *cursor, G_GNUC_UNUSED Draft *statement) {
  cursor->at = cursor->end;
}

/* Only notes the names. */
static void read_words(Cursor *cursor, Draft *statement) {
  for (; !at_end(cursor); cursor->at++)
    if (cursor_sees_kind(cursor, 0, TOKEN_WORD))
      draft_add(statement,
                tree_builder_draft(cursor->builder, NODE_NAME, cursor->at, cursor->at + 1), "name");
}

/* With brackets, it pairs Cray's pointers with what they point to. */
static void read_pointers(Cursor *cursor, Draft *statement) {
  (cursor_sees(cursor, 0, "(") ? read_words : read_names)(cursor, statement);
}

/* In `real(wp) (a-h)`, only the brackets that others follow hold names. */
static void read_implicit(Cursor *cursor, Draft *statement) {
  for (; !at_end(cursor); skip_brackets(cursor)) {
    Cursor inside = *cursor;
    inside.end = tokens_closer(cursor->tokens, cursor->at);
    if (inside.end + 1 < cursor->end && tokens_is(cursor->tokens, inside.end + 1, "("))
      read_words(&inside, statement);
  }
}

static void read_jump(Cursor *cursor, Draft *statement) {
  while (!at_end(cursor))
    if (!add_label(cursor, statement, "name") && !cursor_takes(cursor, "( ) ,"))
      draft_add(statement, fortran_name(cursor, NODE_NAME), "name");
}

static void read_exit(Cursor *cursor, Draft *statement) { add_optional_name(cursor, statement); }

static void read_action(Cursor *cursor, Draft *statement) {
  gboolean transfers = tokens_is_any(cursor->tokens, cursor->at - 1, "read write print");
  Draft *control =
      cursor_sees(cursor, 0, "(") ? draft_add(statement, fortran_list(cursor, "key"), "") : NULL;
  Draft *format = transfers ? draft_child(control, 1) : NULL;
  if (control && transfers) control->kind = NODE_OTHER;
  if (!control && transfers && !cursor_takes(cursor, "*"))
    format = draft_add(statement, fortran_expression(cursor), "");
  if (format && format->kind == NODE_LITERAL) {
    make_label(cursor, format);
    if (format->kind == NODE_LITERAL) format->kind = NODE_OTHER;
    format->field = format->kind == NODE_OTHER ? "format" : format->field;
  }
  for (guint i = 0; control && i < control->children->len; i++)
    if (tokens_is_any(cursor->tokens, draft_child(control, i)->first, "fmt err end eor"))
      make_label(cursor, draft_child(draft_child(control, i), 1));
  cursor->failed |=
      cursor_takes(cursor, ",") ? at_end(cursor) : transfers && !control && !at_end(cursor);
  draft_add(statement, read_items(cursor, NODE_ARGUMENTS), "");
}

static void read_call(Cursor *cursor, Draft *statement) {
  Draft *call = draft_add(statement, fortran_expression(cursor), "");
  if (call->kind == NODE_CALL) statement->kind = NODE_STATEMENT;
  if (call->kind == NODE_NAME) call->field = "name";
  cursor->failed |= call->kind != NODE_CALL && call->kind != NODE_NAME && call->kind != NODE_MEMBER;
}

static void add_condition(Cursor *cursor, Draft *statement) {
  cursor_expect(cursor, "(");
  draft_add(statement, fortran_expression(cursor), "condition");
  cursor_expect(cursor, ")");
}

/* `if`, `where` and `forall` open a block, or have one statement. */
static void read_guarded(Cursor *cursor, Draft *statement) {
  gboolean all = tokens_is(cursor->tokens, cursor->at - 1, "forall"),
           plain = tokens_is(cursor->tokens, cursor->at - 1, "if");
  statement->kind = all ? NODE_LOOP : NODE_IF;
  if (all)
    draft_add(statement, fortran_list(cursor, "target"), "");
  else
    add_condition(cursor, statement);
  if (plain ? cursor->at + 1 == cursor->end && cursor_takes(cursor, "then") : at_end(cursor)) {
    mark(statement, "opens", all ? "forall" : plain ? "if" : "where");
  } else if (cursor_sees_kind(cursor, 0, TOKEN_NUMBER)) {
    statement->kind = NODE_OTHER;
    read_jump(cursor, statement);
  } else if (!(cursor->failed |= at_end(cursor) || ++cursor->depth > DEEPEST_DRAFT)) {
    Draft *suite = cursor_open(cursor, NODE_SUITE);
    const Draft *inner = draft_add(suite, fortran_statement(cursor), "");
    cursor->failed |= inner->kind == NODE_ERROR || *inner->role;
    draft_add(statement, suite, all ? "body" : "consequence");
  }
}

static void read_else(Cursor *cursor, Draft *statement) {
  gboolean plain = tokens_is(cursor->tokens, cursor->at - 1, "else");
  statement->kind = NODE_ELSE;
  mark(statement, "parts", plain ? "" : "branch");
  if (cursor_sees(cursor, 0, "(")) draft_add(statement, fortran_list(cursor, "key"), "");
  Draft *list = draft_child(statement, -1);
  if (cursor_takes(cursor, "then") && list && list->children->len == 1) {
    list->kind = NODE_CONDITION;
    draft_child(list, 0)->field = "condition";
  }
  add_optional_name(cursor, statement);
}

static void read_contains(G_GNUC_UNUSED Cursor *cursor, Draft *statement) {
  statement->kind = NODE_ELSE;
  mark(statement, "parts", "");
}

static void read_do(Cursor *cursor, Draft *statement) {
  statement->kind = NODE_LOOP;
  mark(statement, "opens", "do");
  if (add_label(cursor, statement, "name")) cursor_takes(cursor, ",");
  if (at_end(cursor)) return;
  if (cursor_sees(cursor, 1, "=")) {
    draft_add(statement, fortran_name(cursor, NODE_NAME), "target");
    cursor->at++;
    draft_add(statement, fortran_expression(cursor), "");
    cursor_expect(cursor, ",");
    draft_add(statement, fortran_expression(cursor), "");
    Draft *step = cursor_open(cursor, NODE_SPECIFIER);
    if (cursor_takes(cursor, ",")) draft_add(step, fortran_expression(cursor), "");
    draft_add(statement, step, "");
  } else if (cursor_takes(cursor, "while")) {
    add_condition(cursor, statement);
  } else {
    cursor_expect(cursor, "concurrent");
    draft_add(statement, fortran_list(cursor, "target"), "");
    while (!at_end(cursor)) read_clause(cursor, add_option(cursor, statement));
  }
}

static void read_construct(Cursor *cursor, Draft *statement) {
  statement->reach = REACH_DECLARED;
  if (cursor_sees(cursor, 0, "("))
    draft_add(statement, fortran_list(cursor, "key"), "")->kind = NODE_OTHER;
}

static void read_interface(Cursor *cursor, Draft *statement) {
  if (cursor->at + 1 == cursor->end)
    draft_add(statement, fortran_name(cursor, NODE_NAME), "declarator");
  cursor->at = cursor->end;
}

static void read_module(Cursor *cursor, Draft *statement) {
  statement->kind = NODE_NAMESPACE;
  statement->reach = REACH_ASSIGNED;
  if (cursor_sees(cursor, 0, "(")) {
    Draft *parent = draft_child(draft_add(statement, fortran_list(cursor, "key"), ""), 0);
    if (parent) parent->field = "module";
  }
  draft_add(statement, fortran_name(cursor, NODE_NAME), "declarator");
}

static void read_program(Cursor *cursor, Draft *statement) {
  statement->reach = REACH_ASSIGNED;
  Draft *head = draft_add(
      statement, tree_builder_draft(cursor->builder, NODE_SPECIFIER, statement->first, cursor->at),
      "");
  if (!at_end(cursor)) draft_add(head, fortran_name(cursor, NODE_NAME), "declarator");
}

static void read_type(Cursor *cursor, Draft *statement) {
  if (cursor_sees(cursor, 0, "(")) {
    read_declaration(cursor, statement);
    return;
  }
  statement->kind = NODE_RECORD;
  mark(statement, "opens", "type");
  add_attributes(cursor, statement);
  draft_add(statement, fortran_name(cursor, NODE_NAME), "declarator");
  if (cursor_sees(cursor, 0, "(")) fortran_list(cursor, "key");
}

/* The blocks, by the word that ends them. */
static const char *const UNITS[] = {"subroutine", "function",  "program",
                                    "module",     "submodule", "blockdata"};
static const char *const CONSTRUCTS[] = {"if",        "do",        "select",  "where",
                                         "forall",    "associate", "block",   "type",
                                         "interface", "enum",      "critical"};

static const char *take_ending(Cursor *cursor, const char *const *words, guint count) {
  for (guint i = 0; i < count; i++) {
    g_autofree char *ending = g_strconcat("end", words[i], NULL);
    if (cursor_takes(cursor, ending)) return words[i];
  }
  return NULL;
}

static gboolean read_end(Cursor *cursor, Draft *statement) {
  if (g_ascii_strncasecmp(cursor->tokens->source->text +
                              tokens_at(cursor->tokens, cursor->at)->range.start,
                          "end", 3) != 0)
    return FALSE;
  guint start = cursor->at;
  const char *unit = take_ending(cursor, UNITS, G_N_ELEMENTS(UNITS));
  const char *word = unit ? unit : take_ending(cursor, CONSTRUCTS, G_N_ELEMENTS(CONSTRUCTS));
  if (!word && !(cursor->at + 1 == cursor->end && cursor_takes(cursor, "end"))) return FALSE;
  if (!g_strcmp0(word, "block") && cursor_takes(cursor, "data")) word = "blockdata";
  mark(statement, "closes", word ? word : "");
  Draft *rest = statement;
  if (unit && cursor->at == start + 2)
    rest = draft_add(
        statement, tree_builder_draft(cursor->builder, NODE_SPECIFIER, start + 1, cursor->end), "");
  if (cursor->at + 1 == cursor->end) add_optional_name(cursor, rest);
  cursor->at = cursor->end;
  return TRUE;
}

static gboolean opens_procedure(const Cursor *cursor) {
  for (Cursor ahead = *cursor; ahead.at < ahead.end && !cursor_sees(&ahead, 0, ":: , =");
       ahead.at = tokens_closer(ahead.tokens, ahead.at) + 1)
    if (cursor_sees(&ahead, 0, "subroutine function") && cursor_sees_kind(&ahead, 1, TOKEN_WORD))
      return TRUE;
  return FALSE;
}

static void read_procedure(Cursor *cursor, Draft *statement) {
  while (!at_end(cursor) && !cursor_sees(cursor, 0, "subroutine function")) {
    Draft *prefix = add_option(cursor, statement);
    if (!cursor_takes(cursor, TYPES)) {
      read_clause(cursor, prefix);
      continue;
    }
    add_size(cursor, cursor_close(cursor, prefix), FALSE);
    prefix->field = "type";
  }
  statement->kind = NODE_FUNCTION;
  statement->reach = REACH_ASSIGNED;
  mark(statement, "opens", cursor_sees(cursor, 0, "function") ? "function" : "subroutine");
  cursor_expect(cursor, statement->type);
  Draft *signature = draft_add(statement, cursor_open(cursor, NODE_SIGNATURE), "");
  draft_add(signature, fortran_name(cursor, NODE_NAME), "declarator");
  Draft *list =
      cursor_sees(cursor, 0, "(") ? draft_add(signature, fortran_list(cursor, "key"), "") : NULL;
  for (guint i = 0; list && i < list->children->len; i++) {
    cursor->failed |=
        draft_child(list, i)->kind != NODE_NAME && draft_child(list, i)->kind != NODE_OTHER;
    draft_child(list, i)->field = "declarator";
    tree_builder_wrap(cursor->builder, list, i, i + 1, NODE_PARAMETER, "");
  }
  if (list) list->kind = NODE_PARAMETERS;
  while (!at_end(cursor)) read_clause(cursor, add_option(cursor, statement));
}

/* A row that begins like another comes before it. */
static const struct {
  const char *keywords;
  Reader *read;
  const char *opens;
} STATEMENTS[] = {
    {"call", read_call, NULL},
    {"if where forall", read_guarded, NULL},
    {"else elseif elsewhere case casedefault typeis classis classdefault rank rankdefault",
     read_else, NULL},
    {TYPES " class enumerator", read_declaration, NULL},
    {"do", read_do, NULL},
    {"print write read open close inquire rewind backspace endfile flush wait allocate deallocate "
     "nullify stop errorstop pause return continue sequence",
     read_action, NULL},
    {"exit cycle", read_exit, NULL},
    {"goto", read_jump, NULL},
    {"use", read_use, NULL},
    {"type", read_type, NULL},
    {"dimension common", read_dimensions, NULL},
    {"parameter", read_parameters, NULL},
    {"public private protected save external intrinsic import value optional intent allocatable "
     "target volatile contiguous asynchronous attributes moduleprocedure",
     read_names, NULL},
    {"pointer", read_pointers, NULL},
    {"data equivalence namelist procedure generic final entry bind sync", read_words, NULL},
    {"implicit", read_implicit, NULL},
    {"format include", read_nothing, NULL},
    {"contains", read_contains, NULL},
    {"selectcase selecttype selectrank", read_construct, "select"},
    {"associate", read_construct, "associate"},
    {"blockdata", read_program, "blockdata"},
    {"block", read_construct, "block"},
    {"critical", read_construct, "critical"},
    {"interface abstractinterface", read_interface, "interface"},
    {"enum", read_nothing, "enum"},
    {"program", read_program, "program"},
    {"module", read_module, "module"},
    {"submodule", read_module, "submodule"},
};

static gboolean is_assignment(const Cursor *cursor) {
  Cursor ahead = *cursor;
  for (ahead.at++; cursor_sees(&ahead, 0, "( [ %");)
    ahead.at =
        cursor_sees(&ahead, 0, "%") ? ahead.at + 2 : tokens_closer(ahead.tokens, ahead.at) + 1;
  return cursor_sees_kind(cursor, 0, TOKEN_WORD) && cursor_sees(&ahead, 0, "= =>");
}

static void read_assignment(Cursor *cursor, Draft *statement) {
  Draft *assignment = draft_add(statement, cursor_open(cursor, NODE_ASSIGNMENT), "");
  Draft *target = draft_add(assignment, fortran_expression(cursor), "target");
  if (target->kind == NODE_CALL) target->kind = NODE_SUBSCRIPT;
  cursor_expect(cursor, "= =>");
  draft_add(assignment, fortran_expression(cursor), "");
  statement->kind = NODE_STATEMENT;
}

static void read_keyword_statement(Cursor *cursor, Draft *statement) {
  for (guint i = 0; i < G_N_ELEMENTS(STATEMENTS); i++) {
    if (!cursor_takes(cursor, STATEMENTS[i].keywords)) continue;
    if (STATEMENTS[i].opens) mark(statement, "opens", STATEMENTS[i].opens);
    STATEMENTS[i].read(cursor, statement);
    return;
  }
  cursor->failed = TRUE;
}

/* What is not understood still has its names noted, and still opens or closes its block. */
Draft *fortran_statement(Cursor *cursor) {
  Draft *statement = cursor_open(cursor, NODE_OTHER);
  if (cursor_sees_kind(cursor, 0, TOKEN_NUMBER))
    add_label(cursor, add_option(cursor, statement), "declarator");
  if (cursor_sees_kind(cursor, 0, TOKEN_WORD) && cursor_sees(cursor, 1, ":")) {
    Draft *option = add_option(cursor, statement);
    draft_add(option, fortran_name(cursor, NODE_NAME), "declarator");
    option->end = ++cursor->at;
  }
  guint start = cursor->at, labels = statement->children->len;
  if (at_end(cursor))
    cursor->failed = TRUE;
  else if (is_assignment(cursor))
    read_assignment(cursor, statement);
  else if (read_end(cursor, statement))
    ;
  else if (opens_procedure(cursor))
    read_procedure(cursor, statement);
  else
    read_keyword_statement(cursor, statement);
  if (cursor->failed || cursor->at < cursor->end) {
    g_ptr_array_set_size(statement->children, labels);
    *cursor = (Cursor){cursor->builder, cursor->tokens, .at = start, .end = cursor->end};
    Draft *error = statement;
    if (*statement->role)
      error = draft_add(statement,
                        tree_builder_draft(cursor->builder, NODE_ERROR, start, cursor->end), "");
    error->kind = NODE_ERROR;
    read_words(cursor, error);
  }
  return cursor_close(cursor, statement);
}
