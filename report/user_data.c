#include "report/user_data.h"

#include "grammar/number.h"
#include "grammar/tokens.h"
#include "oracle/launch/npy.h"
#include "reducer/edit/edit.h"
#include "report/repro_source.h"

/* Fewer numbers between braces are taken for code. */
enum { SMALLEST_TABLE = 4 };

/* The size of a number in a file whose type is not known. */
enum { USUAL_SIZE = 4 };

static void add_bytes(UserData *self, const guint8 *bytes, Range range, const Leaf *leaf) {
  gboolean is_zero = TRUE;
  for (guint i = range.start; i < range.end; i++) is_zero &= !bytes[i];
  if (is_zero) return;
  const Type *type = leaf && type_kind_is_number(leaf->type->kind) ? leaf->type : NULL;
  gboolean is_one = type && number_load(&(Leaf){.type = type}, bytes + range.start) == 1;
  Datum datum = {DATUM_IN_FILE, FILLER_NONE, is_one || !type, self->files->len, range, type};
  g_array_append_val(self->numbers, datum);
}

/* Adds the members of one element. What lies between them, such as padding, counts as one too. */
static void add_element(UserData *self, const guint8 *bytes, Range element, const GArray *leaves) {
  guint at = element.start;
  for (guint i = 0; i < leaves->len; i++) {
    const Leaf *leaf = &g_array_index(leaves, Leaf, i);
    guint start = element.start + leaf->bit_offset / 8;
    if (leaf->bit_width || start < at) continue;
    add_bytes(self, bytes, (Range){at, start}, NULL);
    at = start + leaf->type->size;
    add_bytes(self, bytes, (Range){start, at}, leaf);
  }
  add_bytes(self, bytes, (Range){at, element.end}, NULL);
}

static void add_file(UserData *self, GBytes *file, const Type *element) {
  gsize size;
  const guint8 *bytes = g_bytes_get_data(file, &size);
  g_autoptr(GArray) leaves = element ? type_leaves(element) : g_array_new(FALSE, FALSE, 1);
  guint step = element ? element->size : USUAL_SIZE;
  for (guint at = element ? 0 : npy_header_size(file); at < size; at += step)
    add_element(self, bytes, (Range){at, MIN(at + step, size)}, leaves);
}

/* The allocation that a value fills, or NULL if it fills an argument or a member. */
static const Allocation *allocation_of(const Launch *launch, const Value *value) {
  for (guint i = 0; i < launch->allocations->len; i++)
    if (launch_allocation(launch, i)->written_at.start == value->range.start)
      return launch_allocation(launch, i);
  return NULL;
}

/* Gives a file() a file of its own, with no more than is read of it where that is known. */
static void detach_file(UserData *self, const Evaluation *evaluation, const Value *value,
                        Edit *edit, GHashTable *data) {
  const Allocation *allocation = allocation_of(evaluation->launch, value);
  GBytes *bytes = allocation ? allocation->data.bytes : g_hash_table_lookup(data, value->text);
  if (allocation && g_bytes_get_size(bytes) > REPRO_LARGEST_DATA) return;
  /* The user's data files are named without their folders, so none has this name. */
  char *name = g_strdup_printf("data/%u", self->files->len);
  g_autofree char *quoted = g_strdup_printf("\"%s\"", name);
  add_file(self, bytes, allocation ? allocation->element : NULL);
  g_hash_table_insert(data, name, g_bytes_ref(bytes));
  g_ptr_array_add(self->files, name);
  edit_add(edit, evaluation->test_case->sources->len, value_item(value, 0)->range, quoted);
}

static void add_literal(UserData *self, DatumPlace place, guint text, Range range) {
  g_autofree char *spelling = source_slice(case_text(self->base, text), range);
  Number number = 2;
  number_parse(spelling, &number);
  Datum datum = {place, FILLER_NONE, number == 1, text, range, NULL};
  if (number != 0) g_array_append_val(self->numbers, datum);
}

static void add_lists(UserData *self) {
  g_autoptr(LaunchSyntax) syntax = launch_syntax_parse(self->base->launch, NULL);
  for (guint i = 0; i < syntax->values->len; i++) {
    const Value *list = syntax->values->pdata[i];
    if (list->kind != VALUE_LIST || list == syntax->arguments ||
        list->range.start >= syntax->reference_start ||
        range_contains(syntax->shape->range, list->range))
      continue;
    for (guint j = 0; j < list->items->len; j++) {
      const Value *item = value_item(list, j);
      if (item->kind == VALUE_EXPRESSION && number_parse(item->text, &(Number){0}))
        add_literal(self, DATUM_IN_LAUNCH, self->base->sources->len, item->range);
    }
  }
}

/* A table is a run of numbers, signs, commas and braces that begins with a brace. */
static void add_tables(UserData *self, guint file) {
  g_autoptr(Tokens) tokens = tokens_new(case_text(self->base, file));
  for (guint first = 0, end = 0; first < tokens->code->len; first = MAX(end, first + 1)) {
    if (!tokens_is(tokens, first, "{")) continue;
    guint count = 0;
    for (end = first; end < tokens->code->len; end++)
      if (tokens_at(tokens, end)->kind == TOKEN_NUMBER)
        count++;
      else if (!tokens_is_any(tokens, end, "{ } , - +"))
        break;
    for (guint i = first; count >= SMALLEST_TABLE && i < end; i++)
      if (tokens_at(tokens, i)->kind == TOKEN_NUMBER)
        add_literal(self, DATUM_IN_CODE, file, tokens_at(tokens, i)->range);
  }
}

UserData *user_data_new(const Evaluation *evaluation) {
  UserData *self = g_new(UserData, 1);
  *self = (UserData){g_array_new(FALSE, FALSE, sizeof(Datum)), .files = g_ptr_array_new()};
  const Case *test_case = evaluation->test_case;
  const LaunchSyntax *syntax = evaluation->syntax;
  g_autoptr(GHashTable) data = case_copy_data(test_case);
  g_autoptr(Edit) edit = edit_new();
  for (guint i = 0; i < syntax->values->len; i++) {
    const Value *value = syntax->values->pdata[i];
    if (value->kind == VALUE_FILE && value->range.start < syntax->reference_start)
      detach_file(self, evaluation, value, edit, data);
  }
  g_autoptr(Case) detached = edit_apply(edit, test_case);
  self->base = case_new(detached->sources, detached->launch, data);
  add_lists(self);
  for (guint file = 0; file < test_case->sources->len; file++) add_tables(self, file);
  return self;
}

void user_data_free(UserData *self) {
  g_array_unref(self->numbers);
  g_ptr_array_unref(self->files);
  case_unref(self->base);
  g_free(self);
}

Case *user_data_fill(const UserData *self) {
  g_autoptr(GHashTable) data = case_copy_data(self->base);
  g_autoptr(GPtrArray) copies = g_ptr_array_new();
  for (guint i = 0; i < self->files->len; i++) {
    gsize size;
    const void *bytes = g_bytes_get_data(g_hash_table_lookup(data, self->files->pdata[i]), &size);
    g_ptr_array_add(copies, g_memdup2(bytes, size));
    g_hash_table_insert(data, g_strdup(self->files->pdata[i]),
                        g_bytes_new_take(copies->pdata[i], size));
  }
  g_autoptr(Edit) edit = edit_new();
  for (guint i = 0; i < self->numbers->len; i++) {
    const Datum *datum = user_data_at(self, i);
    if (!datum->filler) continue;
    if (datum->place != DATUM_IN_FILE) {
      edit_add(edit, datum->holder, datum->range, datum->filler == FILLER_ONE ? "1" : "0");
      continue;
    }
    guint8 *bytes = (guint8 *)copies->pdata[datum->holder] + datum->range.start;
    memset(bytes, 0, datum->range.end - datum->range.start);
    if (datum->filler == FILLER_ONE) number_store(1, &(Leaf){.type = datum->type}, bytes);
  }
  g_autoptr(Case) filled = edit_apply(edit, self->base);
  return case_new(filled->sources, filled->launch, data);
}
