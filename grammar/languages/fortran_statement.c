/* Fortran's single statements. Fortran reserves no words, so a statement is an assignment if it
 * looks like one, and is otherwise known by how it begins. All that may be left out of a statement
 * is a NODE_SPECIFIER. */
#include "grammar/languages/fortran.h"

#define TYPES "integer real complex logical character byte doubleprecision doublecomplex"

/* Reads what follows the keyword, into the statement. */
typedef void Reader(FortranCursor *cursor, Draft *statement);

static gboolean at_end(const FortranCursor *cursor) {
  return cursor->failed || cursor->at >= cursor->end;
}

/* Steps over the brackets at the cursor, with all that they hold. */
static void skip_brackets(FortranCursor *cursor) {
  cursor->at = MIN(tokens_closer(cursor->tokens, cursor->at) + 1, cursor->end);
}

static void mark(Draft *statement, const char *role, const char *type) {
  statement->role = role;
  statement->type = type;
}

static Draft *add_optional_part(const FortranCursor *cursor, Draft *parent) {
  return draft_add(parent, fortran_open_draft(cursor, NODE_SPECIFIER), "");
}

static void add_optional_name(FortranCursor *cursor, Draft *parent) {
  if (fortran_sees_kind(cursor, 0, TOKEN_WORD))
    draft_add(add_optional_part(cursor, parent), fortran_name(cursor, NODE_NAME), "name");
}

static void make_label(const FortranCursor *cursor, Draft *number) {
  if (!number || number->kind != NODE_LITERAL ||
      tokens_at(cursor->tokens, number->first)->kind != TOKEN_NUMBER)
    return;
  number->kind = NODE_NAME;
  number->field = "name";
}

static Draft *add_label(FortranCursor *cursor, Draft *parent, const char *field) {
  if (!fortran_sees_kind(cursor, 0, TOKEN_NUMBER)) return NULL;
  cursor->at++;
  return draft_add(
      parent, tree_builder_draft(cursor->builder, NODE_NAME, cursor->at - 1, cursor->at), field);
}

/* `(8)`, `*8` or `*(n)`. */
static void add_size(FortranCursor *cursor, Draft *parent, gboolean needs_star) {
  if (!fortran_sees(cursor, 0, needs_star ? "*" : "* (")) return;
  Draft *size = add_optional_part(cursor, parent);
  if (fortran_accept(cursor, "*") && fortran_sees_kind(cursor, 0, TOKEN_NUMBER))
    cursor->at++;
  else
    draft_add(size, fortran_list(cursor, "key"), "");
  fortran_close_draft(cursor, size);
  fortran_close_draft(cursor, parent);
}

/* A word, and perhaps a list: `intent(in)`. The words in some lists are not names. */
static void read_clause(FortranCursor *cursor, Draft *option) {
  gboolean plain =
      fortran_sees(cursor, 0, "intent attributes bind") && fortran_sees(cursor, 1, "(");
  gboolean result = fortran_sees(cursor, 0, "result");
  fortran_name(cursor, NODE_OTHER);
  if (plain)
    skip_brackets(cursor);
  else if (fortran_sees(cursor, 0, "( ["))
    draft_add(option, fortran_list(cursor, "key"), "");
  Draft *name = result ? draft_child(draft_child(option, 0), 0) : NULL;
  if (name) {
    name->field = "declarator";
    draft_child(option, 0)->kind = option->kind = NODE_PARAMETER;
    option->field = "result";
  }
  fortran_close_draft(cursor, option);
}

/* Reads attributes and the `::` after them. Returns the draft of the `::`, or NULL. */
static Draft *add_attributes(FortranCursor *cursor, Draft *statement) {
  gboolean any = FALSE;
  for (; !cursor->failed && fortran_sees(cursor, 0, ","); any = TRUE) {
    Draft *attribute = add_optional_part(cursor, statement);
    cursor->at++;
    read_clause(cursor, attribute);
  }
  Draft *colons = fortran_open_draft(cursor, any ? NODE_OTHER : NODE_SPECIFIER);
  if (fortran_accept(cursor, "::"))
    return draft_add(statement, fortran_close_draft(cursor, colons), "");
  cursor->failed |= any;
  return NULL;
}

static Draft *enclose(const FortranCursor *cursor, Draft *declarator, NodeKind kind) {
  Draft *outer = fortran_open_draft(cursor, kind);
  draft_add(outer, declarator, "declarator");
  return outer;
}

static Draft *read_declarator(FortranCursor *cursor) {
  Draft *declarator = fortran_name(cursor, NODE_NAME);
  if (fortran_sees(cursor, 0, "( [ *")) {
    declarator = enclose(cursor, declarator, NODE_ARRAY);
    while (!cursor->failed && fortran_sees(cursor, 0, "( ["))
      draft_add(declarator, fortran_list(cursor, "key"), "");
    add_size(cursor, declarator, TRUE);
  }
  if (!fortran_accept(cursor, "= =>")) return declarator;
  declarator = enclose(cursor, declarator, NODE_INITIALIZED);
  draft_add(declarator, fortran_expression(cursor), "value");
  return declarator;
}

/* Reads a list of declarators, and returns whether any has a value. The name of a common block may
 * stand between them. */
static gboolean add_declarators(FortranCursor *cursor, Draft *statement) {
  gboolean values = FALSE;
  statement->kind = NODE_DECLARATION;
  do {
    if (!fortran_accept(cursor, "//") && fortran_accept(cursor, "/")) {
      cursor->at += fortran_sees_kind(cursor, 0, TOKEN_WORD);
      fortran_expect(cursor, "/");
    }
    values |= draft_add(statement, read_declarator(cursor), "declarator")->kind == NODE_INITIALIZED;
  } while (!cursor->failed && (fortran_accept(cursor, ",") || fortran_sees(cursor, 0, "/")));
  return values;
}

static void read_declaration(FortranCursor *cursor, Draft *statement) {
  gboolean derived = tokens_is_any(cursor->tokens, cursor->at - 1, "type class procedure");
  Draft *type = tree_builder_draft(cursor->builder, NODE_OTHER, statement->first, cursor->at);
  if (!derived)
    add_size(cursor, type, FALSE);
  else if (fortran_sees(cursor, 0, "("))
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

static void read_dimensions(FortranCursor *cursor, Draft *statement) {
  fortran_accept(cursor, "::");
  add_declarators(cursor, statement);
}

static void read_parameters(FortranCursor *cursor, Draft *statement) {
  fortran_expect(cursor, "(");
  add_declarators(cursor, statement);
  fortran_expect(cursor, ")");
}

/* Expressions up to the end, as a list with no brackets. */
static Draft *read_items(FortranCursor *cursor, NodeKind kind) {
  Draft *items = fortran_open_draft(cursor, kind);
  while (!at_end(cursor)) {
    if (items->children->len) fortran_expect(cursor, ",");
    if (fortran_sees(cursor, 0, "operator assignment") && fortran_sees(cursor, 1, "(")) {
      Draft *generic = draft_add(items, fortran_open_draft(cursor, NODE_OTHER), "");
      cursor->at++;
      skip_brackets(cursor);
      fortran_close_draft(cursor, generic);
    } else if (fortran_sees(cursor, 1, "=>")) {
      Draft *renamed = draft_add(items, fortran_open_draft(cursor, NODE_OTHER), "");
      draft_add(renamed, fortran_name(cursor, NODE_NAME), "declarator");
      cursor->at++;
      draft_add(renamed, fortran_name(cursor, NODE_NAME), "name");
    } else {
      draft_add(items, fortran_expression(cursor), "");
    }
  }
  return fortran_close_draft(cursor, items);
}

static void read_names(FortranCursor *cursor, Draft *statement) {
  if (fortran_sees(cursor, 0, "(")) skip_brackets(cursor);
  cursor->failed |= fortran_accept(cursor, "::") && at_end(cursor);
  draft_add(statement, read_items(cursor, NODE_LIST), "");
}

static void read_use(FortranCursor *cursor, Draft *statement) {
  add_attributes(cursor, statement);
  draft_add(statement, fortran_name(cursor, NODE_NAME), "module");
  if (at_end(cursor)) return;
  Draft *only = add_optional_part(cursor, statement);
  fortran_expect(cursor, ",");
  if (fortran_sees(cursor, 1, ":")) cursor->at += 2;
  draft_add(only, read_items(cursor, NODE_LIST), "");
}

static void read_nothing(FortranCursor *cursor, G_GNUC_UNUSED Draft *statement) {
  cursor->at = cursor->end;
}

/* Reads the rest of a statement without parsing it, making a node of each name. */
static void read_words(FortranCursor *cursor, Draft *statement) {
  for (; !at_end(cursor); cursor->at++)
    if (fortran_sees_kind(cursor, 0, TOKEN_WORD))
      draft_add(statement,
                tree_builder_draft(cursor->builder, NODE_NAME, cursor->at, cursor->at + 1), "name");
}

/* A `pointer` statement. With brackets, it pairs Cray pointers with what they point to. */
static void read_pointers(FortranCursor *cursor, Draft *statement) {
  (fortran_sees(cursor, 0, "(") ? read_words : read_names)(cursor, statement);
}

/* In `real(wp) (a-h)`, only the brackets that others follow hold names. */
static void read_implicit(FortranCursor *cursor, Draft *statement) {
  for (; !at_end(cursor); skip_brackets(cursor)) {
    FortranCursor inside = *cursor;
    inside.end = tokens_closer(cursor->tokens, cursor->at);
    if (inside.end + 1 < cursor->end && tokens_is(cursor->tokens, inside.end + 1, "("))
      read_words(&inside, statement);
  }
}

static void read_jump(FortranCursor *cursor, Draft *statement) {
  while (!at_end(cursor))
    if (!add_label(cursor, statement, "name") && !fortran_accept(cursor, "( ) ,"))
      draft_add(statement, fortran_name(cursor, NODE_NAME), "name");
}

static void read_exit(FortranCursor *cursor, Draft *statement) {
  add_optional_name(cursor, statement);
}

static void read_action(FortranCursor *cursor, Draft *statement) {
  gboolean transfers = tokens_is_any(cursor->tokens, cursor->at - 1, "read write print");
  Draft *control =
      fortran_sees(cursor, 0, "(") ? draft_add(statement, fortran_list(cursor, "key"), "") : NULL;
  Draft *format = transfers ? draft_child(control, 1) : NULL;
  if (control && transfers) control->kind = NODE_OTHER;
  if (!control && transfers && !fortran_accept(cursor, "*"))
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
      fortran_accept(cursor, ",") ? at_end(cursor) : transfers && !control && !at_end(cursor);
  draft_add(statement, read_items(cursor, NODE_ARGUMENTS), "");
}

static void read_call(FortranCursor *cursor, Draft *statement) {
  Draft *call = draft_add(statement, fortran_expression(cursor), "");
  if (call->kind == NODE_CALL) statement->kind = NODE_STATEMENT;
  if (call->kind == NODE_NAME) call->field = "name";
  cursor->failed |= call->kind != NODE_CALL && call->kind != NODE_NAME && call->kind != NODE_MEMBER;
}

static void add_condition(FortranCursor *cursor, Draft *statement) {
  fortran_expect(cursor, "(");
  draft_add(statement, fortran_expression(cursor), "condition");
  fortran_expect(cursor, ")");
}

/* `if`, `where` and `forall` open a block, or have one statement. */
static void read_guarded(FortranCursor *cursor, Draft *statement) {
  gboolean all = tokens_is(cursor->tokens, cursor->at - 1, "forall"),
           plain = tokens_is(cursor->tokens, cursor->at - 1, "if");
  statement->kind = all ? NODE_LOOP : NODE_IF;
  if (all)
    draft_add(statement, fortran_list(cursor, "target"), "");
  else
    add_condition(cursor, statement);
  if (plain ? cursor->at + 1 == cursor->end && fortran_accept(cursor, "then") : at_end(cursor)) {
    mark(statement, "opens", all ? "forall" : plain ? "if" : "where");
  } else if (fortran_sees_kind(cursor, 0, TOKEN_NUMBER)) {
    statement->kind = NODE_OTHER;
    read_jump(cursor, statement);
  } else if (!(cursor->failed |= at_end(cursor) || ++cursor->depth > DEEPEST_DRAFT)) {
    Draft *suite = fortran_open_draft(cursor, NODE_SUITE);
    const Draft *inner = draft_add(suite, fortran_statement(cursor), "");
    cursor->failed |= inner->kind == NODE_ERROR || *inner->role;
    draft_add(statement, suite, all ? "body" : "consequence");
  }
}

static void read_else(FortranCursor *cursor, Draft *statement) {
  gboolean plain = tokens_is(cursor->tokens, cursor->at - 1, "else");
  statement->kind = NODE_ELSE;
  mark(statement, "divides", plain ? "" : "branch");
  if (fortran_sees(cursor, 0, "(")) draft_add(statement, fortran_list(cursor, "key"), "");
  Draft *list = draft_child(statement, -1);
  if (fortran_accept(cursor, "then") && list && list->children->len == 1) {
    list->kind = NODE_CONDITION;
    draft_child(list, 0)->field = "condition";
  }
  add_optional_name(cursor, statement);
}

static void read_contains(G_GNUC_UNUSED FortranCursor *cursor, Draft *statement) {
  statement->kind = NODE_ELSE;
  mark(statement, "divides", "");
}

static void read_do(FortranCursor *cursor, Draft *statement) {
  statement->kind = NODE_LOOP;
  mark(statement, "opens", "do");
  if (add_label(cursor, statement, "name")) fortran_accept(cursor, ",");
  if (at_end(cursor)) return;
  if (fortran_sees(cursor, 1, "=")) {
    draft_add(statement, fortran_name(cursor, NODE_NAME), "target");
    cursor->at++;
    draft_add(statement, fortran_expression(cursor), "");
    fortran_expect(cursor, ",");
    draft_add(statement, fortran_expression(cursor), "");
    Draft *step = fortran_open_draft(cursor, NODE_SPECIFIER);
    if (fortran_accept(cursor, ",")) draft_add(step, fortran_expression(cursor), "");
    draft_add(statement, step, "");
  } else if (fortran_accept(cursor, "while")) {
    add_condition(cursor, statement);
  } else {
    fortran_expect(cursor, "concurrent");
    draft_add(statement, fortran_list(cursor, "target"), "");
    while (!at_end(cursor)) read_clause(cursor, add_optional_part(cursor, statement));
  }
}

static void read_construct(FortranCursor *cursor, Draft *statement) {
  statement->reach = REACH_DECLARED;
  if (fortran_sees(cursor, 0, "("))
    draft_add(statement, fortran_list(cursor, "key"), "")->kind = NODE_OTHER;
}

static void read_interface(FortranCursor *cursor, Draft *statement) {
  if (cursor->at + 1 == cursor->end)
    draft_add(statement, fortran_name(cursor, NODE_NAME), "declarator");
  cursor->at = cursor->end;
}

static void read_module(FortranCursor *cursor, Draft *statement) {
  statement->kind = NODE_NAMESPACE;
  statement->reach = REACH_ASSIGNED;
  if (fortran_sees(cursor, 0, "(")) {
    Draft *parent = draft_child(draft_add(statement, fortran_list(cursor, "key"), ""), 0);
    if (parent) parent->field = "module";
  }
  draft_add(statement, fortran_name(cursor, NODE_NAME), "declarator");
}

static void read_program(FortranCursor *cursor, Draft *statement) {
  statement->reach = REACH_ASSIGNED;
  Draft *head = draft_add(
      statement, tree_builder_draft(cursor->builder, NODE_SPECIFIER, statement->first, cursor->at),
      "");
  if (!at_end(cursor)) draft_add(head, fortran_name(cursor, NODE_NAME), "declarator");
}

static void read_type(FortranCursor *cursor, Draft *statement) {
  if (fortran_sees(cursor, 0, "(")) {
    read_declaration(cursor, statement);
    return;
  }
  statement->kind = NODE_RECORD;
  mark(statement, "opens", "type");
  add_attributes(cursor, statement);
  draft_add(statement, fortran_name(cursor, NODE_NAME), "declarator");
  if (fortran_sees(cursor, 0, "(")) fortran_list(cursor, "key");
}

/* The blocks, by the word that ends them. */
static const char *const UNITS[] = {"subroutine", "function",  "program",
                                    "module",     "submodule", "blockdata"};
static const char *const CONSTRUCTS[] = {"if",        "do",        "select",  "where",
                                         "forall",    "associate", "block",   "type",
                                         "interface", "enum",      "critical"};

static const char *take_ending(FortranCursor *cursor, const char *const *words, guint count) {
  for (guint i = 0; i < count; i++) {
    g_autofree char *ending = g_strconcat("end", words[i], NULL);
    if (fortran_accept(cursor, ending)) return words[i];
  }
  return NULL;
}

static gboolean read_end(FortranCursor *cursor, Draft *statement) {
  if (g_ascii_strncasecmp(cursor->tokens->source->text +
                              tokens_at(cursor->tokens, cursor->at)->range.start,
                          "end", 3) != 0)
    return FALSE;
  guint start = cursor->at;
  const char *unit = take_ending(cursor, UNITS, G_N_ELEMENTS(UNITS));
  const char *word = unit ? unit : take_ending(cursor, CONSTRUCTS, G_N_ELEMENTS(CONSTRUCTS));
  if (!word && !(cursor->at + 1 == cursor->end && fortran_accept(cursor, "end"))) return FALSE;
  if (!g_strcmp0(word, "block") && fortran_accept(cursor, "data")) word = "blockdata";
  mark(statement, "closes", word ? word : "");
  Draft *rest = statement;
  if (unit && cursor->at == start + 2)
    rest = draft_add(
        statement, tree_builder_draft(cursor->builder, NODE_SPECIFIER, start + 1, cursor->end), "");
  if (cursor->at + 1 == cursor->end) add_optional_name(cursor, rest);
  cursor->at = cursor->end;
  return TRUE;
}

static gboolean opens_procedure(const FortranCursor *cursor) {
  for (FortranCursor ahead = *cursor; ahead.at < ahead.end && !fortran_sees(&ahead, 0, ":: , =");
       ahead.at = tokens_closer(ahead.tokens, ahead.at) + 1)
    if (fortran_sees(&ahead, 0, "subroutine function") && fortran_sees_kind(&ahead, 1, TOKEN_WORD))
      return TRUE;
  return FALSE;
}

static void read_procedure(FortranCursor *cursor, Draft *statement) {
  while (!at_end(cursor) && !fortran_sees(cursor, 0, "subroutine function")) {
    Draft *prefix = add_optional_part(cursor, statement);
    if (!fortran_accept(cursor, TYPES)) {
      read_clause(cursor, prefix);
      continue;
    }
    add_size(cursor, fortran_close_draft(cursor, prefix), FALSE);
    prefix->field = "type";
  }
  statement->kind = NODE_FUNCTION;
  statement->reach = REACH_ASSIGNED;
  mark(statement, "opens", fortran_sees(cursor, 0, "function") ? "function" : "subroutine");
  fortran_expect(cursor, statement->type);
  Draft *signature = draft_add(statement, fortran_open_draft(cursor, NODE_SIGNATURE), "");
  draft_add(signature, fortran_name(cursor, NODE_NAME), "declarator");
  Draft *list =
      fortran_sees(cursor, 0, "(") ? draft_add(signature, fortran_list(cursor, "key"), "") : NULL;
  for (guint i = 0; list && i < list->children->len; i++) {
    cursor->failed |=
        draft_child(list, i)->kind != NODE_NAME && draft_child(list, i)->kind != NODE_OTHER;
    draft_child(list, i)->field = "declarator";
    tree_builder_wrap(cursor->builder, list, i, i + 1, NODE_PARAMETER, "");
  }
  if (list) list->kind = NODE_PARAMETERS;
  while (!at_end(cursor)) read_clause(cursor, add_optional_part(cursor, statement));
}

/* The statements, by their keywords. The first row that matches counts, so `blockdata` comes before
 * `block`. */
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

static gboolean is_assignment(const FortranCursor *cursor) {
  FortranCursor ahead = *cursor;
  for (ahead.at++; fortran_sees(&ahead, 0, "( [ %");)
    ahead.at =
        fortran_sees(&ahead, 0, "%") ? ahead.at + 2 : tokens_closer(ahead.tokens, ahead.at) + 1;
  return fortran_sees_kind(cursor, 0, TOKEN_WORD) && fortran_sees(&ahead, 0, "= =>");
}

static void read_assignment(FortranCursor *cursor, Draft *statement) {
  Draft *assignment = draft_add(statement, fortran_open_draft(cursor, NODE_ASSIGNMENT), "");
  Draft *target = draft_add(assignment, fortran_expression(cursor), "target");
  if (target->kind == NODE_CALL) target->kind = NODE_SUBSCRIPT;
  fortran_expect(cursor, "= =>");
  draft_add(assignment, fortran_expression(cursor), "");
  statement->kind = NODE_STATEMENT;
}

static void read_keyword_statement(FortranCursor *cursor, Draft *statement) {
  for (guint i = 0; i < G_N_ELEMENTS(STATEMENTS); i++) {
    if (!fortran_accept(cursor, STATEMENTS[i].keywords)) continue;
    if (STATEMENTS[i].opens) mark(statement, "opens", STATEMENTS[i].opens);
    STATEMENTS[i].read(cursor, statement);
    return;
  }
  cursor->failed = TRUE;
}

/* A statement that is not understood still gets nodes for its names, and still opens or closes its
 * block. */
Draft *fortran_statement(FortranCursor *cursor) {
  Draft *statement = fortran_open_draft(cursor, NODE_OTHER);
  if (fortran_sees_kind(cursor, 0, TOKEN_NUMBER))
    add_label(cursor, add_optional_part(cursor, statement), "declarator");
  if (fortran_sees_kind(cursor, 0, TOKEN_WORD) && fortran_sees(cursor, 1, ":")) {
    Draft *option = add_optional_part(cursor, statement);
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
    *cursor = (FortranCursor){cursor->builder, cursor->tokens, .at = start, .end = cursor->end};
    Draft *error = statement;
    if (*statement->role)
      error = draft_add(statement,
                        tree_builder_draft(cursor->builder, NODE_ERROR, start, cursor->end), "");
    error->kind = NODE_ERROR;
    read_words(cursor, error);
  }
  return fortran_close_draft(cursor, statement);
}
