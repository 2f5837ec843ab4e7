/* Puts Fortran's statements together into the blocks that they open and close. */
#include "grammar/languages/fortran.h"
#include "grammar/languages/readers.h"

#define UNITS "subroutine function program module submodule blockdata"

typedef struct {
  TreeBuilder *builder;
  const Tokens *tokens;
  GPtrArray *statements;
  guint next;
} Reader;

static gboolean opens_unit(const Draft *statement) {
  return g_str_equal(statement->role, "opens") && draft_is(statement, UNITS);
}

/* The preprocessor's conditions get no node, since the `preprocess` pass handles them by tokens. In
 * a compiler's directive, each clause may be left out. */
static Draft *read_directive(TreeBuilder *builder, guint first, guint end) {
  const Tokens *tokens = builder->tokens;
  gboolean cpp = tokens_is(tokens, first, "#");
  if (cpp && !tokens_is_any(tokens, first + 1, "define include undef pragma")) return NULL;
  Draft *directive = tree_builder_draft(
      builder, tokens_is(tokens, first + 1, "define") ? NODE_DEFINE : NODE_OTHER, first, end);
  directive->type = cpp ? "preprocessor" : "directive";
  Draft *clause = directive;
  for (guint i = first + 1; !cpp && i < end; i++) {
    if (i >= clause->end) clause = directive;
    if (clause == directive && tokens_is(tokens, i + 1, "(")) {
      guint start = i + tokens_is(tokens, i, "do");
      clause = draft_add(directive,
                         tree_builder_draft(builder, NODE_SPECIFIER, start,
                                            MIN(tokens_closer(tokens, i + 1) + 1, end)),
                         "");
    } else if (tokens_at(tokens, i)->kind == TOKEN_WORD) {
      draft_add(clause, tree_builder_draft(builder, NODE_NAME, i, i + 1), "name");
    }
  }
  return directive;
}

static GPtrArray *read_statements(TreeBuilder *builder) {
  const Tokens *tokens = builder->tokens;
  GPtrArray *statements = g_ptr_array_new();
  for (guint first = 0, end; first < tokens->code->len; first = end) {
    gboolean directive = tokens_at(tokens, first)->in_directive;
    for (end = first; end < tokens->code->len &&
                      (end == first || !tokens_at(tokens, end)->starts_line) &&
                      (directive || !tokens_is(tokens, end, ";"));)
      end++;
    Draft *statement =
        directive ? read_directive(builder, first, end)
        : end > first
            ? fortran_statement(&(FortranCursor){builder, tokens, .at = first, .end = end})
            : NULL;
    if (statement) g_ptr_array_add(statements, statement);
    end += end == first;
  }
  return statements;
}

static Draft *peek(const Reader *self) {
  return self->next < self->statements->len ? self->statements->pdata[self->next] : NULL;
}

/* The label that ends a `do`, or NULL. */
static char *label_of_loop(const Reader *self, const Draft *loop) {
  for (guint i = 0; loop->kind == NODE_LOOP && i < loop->children->len; i++)
    if (g_str_equal(draft_child(loop, i)->field, "name"))
      return tokens_text(self->tokens, draft_child(loop, i)->first);
  return NULL;
}

static void take_ending(Reader *self, Draft *block) {
  const Draft *ending = self->statements->pdata[self->next++];
  g_ptr_array_extend(block->children, ending->children, NULL, NULL);
  block->end = ending->end;
}

static Draft *add_body(const Reader *self, Draft *block, guint first) {
  Draft *body = tree_builder_draft(self->builder, NODE_SUITE, first, first);
  const char *field = "body";
  if (block->kind == NODE_ELSE)
    field = block->type;
  else if (block->kind == NODE_IF)
    field = "consequence";
  else if (block->kind == NODE_NAMESPACE)
    field = "contents";
  else if (block->kind == NODE_RECORD)
    body->kind = NODE_MEMBERS;
  else if (draft_is(block, UNITS))
    body->kind = NODE_BLOCK;
  else if (draft_is(block, "associate block critical"))
    field = "branch";
  return draft_add(block, body, field);
}

static Draft *read_item(Reader *self, guint depth);

/* A block that nothing closes is an error. Loops may share the statement that ends them. */
static void read_block(Reader *self, Draft *block, guint depth) {
  g_autofree char *label = label_of_loop(self, block);
  gboolean unit = draft_is(block, UNITS);
  Draft *part = block, *body = add_body(self, block, block->end);
  for (Draft *next; (next = peek(self));) {
    gboolean closes = g_str_equal(next->role, "closes");
    gboolean last = label && tokens_is(self->tokens, next->first, label);
    if ((closes && (*next->type ? g_str_equal(next->type, block->type) : unit)) ||
        (last && tokens_is(self->tokens, next->first + 1, "continue"))) {
      take_ending(self, block);
      return;
    }
    if (closes && !unit) break;
    if (g_str_equal(next->role, "divides")) {
      self->next++;
      body = add_body(self, part = draft_add(block, next, ""), next->end);
      continue;
    }
    gboolean misplaced =
        opens_unit(next) && part == block && !g_str_equal(block->type, "interface");
    draft_add(body, read_item(self, depth + 1), "");
    if (misplaced) next->kind = NODE_ERROR;
    block->end = part->end = body->end;
    const Draft *latest = self->statements->pdata[self->next - 1];
    if (label && tokens_is(self->tokens, latest->first, label)) return;
  }
  block->kind = NODE_ERROR;
}

static gboolean is_loop_directive(const Reader *self, const Draft *directive, gboolean ending) {
  if (!directive || !g_str_equal(directive->type, "directive") ||
      tokens_is(self->tokens, directive->first + 1, "end") != ending)
    return FALSE;
  for (guint i = directive->first; i < directive->end; i++)
    if (tokens_is_any(self->tokens, i, "do loop simd unroll ivdep")) return TRUE;
  return FALSE;
}

/* A directive such as `!$cuf kernel do` is a part of its loop, and so is one that ends it. */
static Draft *read_item(Reader *self, guint depth) {
  Draft *item = self->statements->pdata[self->next++];
  if (is_loop_directive(self, item, FALSE) && peek(self) && peek(self)->kind == NODE_LOOP) {
    Draft *loop = read_item(self, depth);
    item->kind = NODE_SPECIFIER;
    g_ptr_array_insert(loop->children, 0, item);
    loop->first = item->first;
    if (is_loop_directive(self, peek(self), TRUE))
      draft_add(loop, self->statements->pdata[self->next++], "")->kind = NODE_SPECIFIER;
    return loop;
  }
  if (g_str_equal(item->role, "opens") && depth < DEEPEST_DRAFT)
    read_block(self, item, depth);
  else if (*item->role)
    item->kind = NODE_ERROR;
  return item;
}

/* A main program needs no `program` statement. An included file has no `end` either. */
void fortran_parse(TreeBuilder *builder) {
  g_autoptr(GPtrArray) statements = read_statements(builder);
  Reader self = {builder, builder->tokens, statements, 0};
  for (const Draft *next; (next = peek(&self));) {
    if (tokens_at(self.tokens, next->first)->in_directive || opens_unit(next)) {
      draft_add(builder->root, read_item(&self, 0), "");
      continue;
    }
    Draft *program = tree_builder_draft(builder, NODE_OTHER, next->first, next->first);
    program->type = "program";
    program->reach = REACH_ASSIGNED;
    read_block(&self, program, 0);
    draft_add(builder->root, program, "");
  }
}
