/* The `window` pass, for the verdict `differs`: keeps only the data around the wrong element. The
 * buffers become short lists, and the arguments that give their sizes shrink with them:
 *
 *   blur<<<8, 128>>>(file("in.bin"), out(1000), 1000)
 *   blur<<<1, 128>>>({0.2, 0.7, 0.1, 0.9}, out(4), 4)
 *
 * Nothing says which argument is which size, so each likely reading is proposed. For any other
 * verdict, the pass drops the user's reference, which then has no part in the failure. */
#include "oracle/launch/bind.h"
#include "reducer/edit/measure.h"
#include "reducer/passes/pass.h"

/* The most numbers that a buffer is written out with. */
enum { LONGEST_LIST = 1024 };

/* One dimension of a buffer, of which the indices from `first` up to `end` are kept. */
typedef struct {
  guint64 size, first, end;
} Axis;

typedef struct {
  Axis rows, columns;
} Window;

/* How the other buffers lie, if they are as long as the wrong one and that has two dimensions. */
typedef enum {
  INPUTS_ALIKE,
  INPUTS_TRANSPOSED,
  INPUTS_FACTORS, /* as in a product of matrices, whose inner dimension stays */
} InputLayout;

/* One reading of the launch. A buffer of one dimension is a single column. */
typedef struct {
  Pass *pass;
  const View *view;
  const Difference *difference;
  const Value *height, *width; /* the arguments for two dimensions, or NULL */
  InputLayout layout;
  Window window;
  GHashTable *proposed; /* the hashes of the edits so far */
} Cutter;

static Axis whole_axis(guint64 size) { return (Axis){size, 0, size}; }

static guint64 axis_length(Axis axis) { return axis.end - axis.first; }

static guint64 window_count(Window window) {
  return axis_length(window.rows) * axis_length(window.columns);
}

/* The index in the old buffer of the window's element `index`. */
static guint64 old_index(Window window, guint64 index) {
  guint64 width = axis_length(window.columns);
  return (window.rows.first + index / width) * window.columns.size + window.columns.first +
         index % width;
}

/* Appends a value as a launch has it. FALSE if it has a pointer, or an unknown layout. */
static gboolean append_value(GString *text, Leaf place, const char *bytes) {
  const Type *type = place.type;
  if (type_kind_is_number(type->kind)) {
    g_autofree char *number = number_format(number_load(&place, bytes), type);
    return g_string_append(text, number), TRUE;
  }
  gboolean is_array = type->kind == TYPE_ARRAY && type->element->size;
  if (!is_array && type->kind != TYPE_STRUCT) return FALSE;
  g_string_append_c(text, '{');
  for (gsize i = 0; i < (is_array ? type->size / type->element->size : type->fields->len); i++) {
    Field field = is_array
                      ? (Field){.type = type->element, .bit_offset = 8 * i * type->element->size}
                      : g_array_index(type->fields, Field, i);
    Leaf part = {field.type, place.bit_offset + field.bit_offset, field.bit_width, NULL};
    if (!append_value(g_string_append(text, i ? ", " : ""), part, bytes)) return FALSE;
  }
  return g_string_append_c(text, '}'), TRUE;
}

/* Returns a list of the window's elements from `first` up to `end`, or NULL. `bytes` begin with the
 * old buffer's element `start`. */
static char *format_list(const Type *element, GBytes *bytes, guint64 start, Window window,
                         guint64 first, guint64 end) {
  g_autoptr(GArray) leaves = type_leaves(element);
  if ((end - first) * leaves->len > LONGEST_LIST) return NULL;
  gsize size;
  const char *data = g_bytes_get_data(bytes, &size);
  g_autoptr(GString) text = g_string_new("{");
  for (guint64 i = first; i < end; i++) {
    guint64 at = old_index(window, i) - start;
    if (at >= size / element->size ||
        !append_value(g_string_append(text, i > first ? ", " : ""), (Leaf){.type = element},
                      data + at * element->size))
      return NULL;
  }
  return g_strconcat(text->str, "}", NULL);
}

static gboolean is_all_zero(GBytes *bytes) {
  gsize size;
  const char *data = g_bytes_get_data(bytes, &size);
  return !size || (!*data && memcmp(data, data + 1, size - 1) == 0);
}

static char *format_buffer(const Allocation *allocation, Window window) {
  if (allocation->unset || is_all_zero(allocation->data.bytes))
    return g_strdup_printf("%s(%" G_GUINT64_FORMAT ")", allocation->unset ? "out" : "zeros",
                           window_count(window));
  return format_list(allocation->element, allocation->data.bytes, 0, window, 0,
                     window_count(window));
}

static gboolean is_size(const Cutter *self, guint64 size) {
  const Value *arguments = self->view->launch->arguments;
  for (guint i = 0; i < arguments->items->len; i++)
    if (measure_count(value_item(arguments, i)) == size) return TRUE;
  return size == 1;
}

/* The window of another buffer than the wrong one. `alike` counts those that are as long. */
static Window window_of(const Cutter *self, guint64 count, guint *alike) {
  Axis rows = self->window.rows, columns = self->window.columns;
  Window by_rows = {rows, whole_axis(count / rows.size)},
         by_columns = {whole_axis(count / columns.size), columns};
  if (count == rows.size * columns.size) {
    if (self->layout == INPUTS_FACTORS) return (*alike)++ ? by_columns : by_rows;
    return self->layout == INPUTS_TRANSPOSED ? (Window){columns, rows} : self->window;
  }
  if (count % rows.size == 0 && (!self->width || is_size(self, count / rows.size))) return by_rows;
  if (count % columns.size == 0 && is_size(self, count / columns.size)) return by_columns;
  return (Window){whole_axis(count), whole_axis(1)};
}

static gboolean cut_buffers(const Cutter *self, Edit *edit) {
  const Launch *launch = self->view->bound;
  for (guint i = 0, alike = 0; i < launch->allocations->len; i++) {
    const Allocation *allocation = launch_allocation(launch, i);
    guint64 count = allocation_count(allocation);
    if (allocation->variable && i != self->difference->allocation) continue;
    Window window =
        i == self->difference->allocation ? self->window : window_of(self, count, &alike);
    if (window_count(window) == count) continue;
    g_autofree char *text = format_buffer(allocation, window);
    if (!text) return FALSE;
    edit_add(edit, self->view->launch_file, allocation->written_at, text);
  }
  return TRUE;
}

static void edit_count(Edit *edit, const View *view, const Value *value, guint64 count) {
  g_autofree char *text = g_strdup_printf("%" G_GUINT64_FORMAT, count);
  if (count != measure_count(value)) edit_add(edit, view->launch_file, value->range, text);
}

/* A grid of two dimensions is left to the `threads` pass. A kernel that is not told the size needs
 * exactly one thread for each element. */
static void cut_sizes(const Cutter *self, Edit *edit) {
  const LaunchSyntax *launch = self->view->launch;
  Axis rows = self->window.rows;
  if (self->width) {
    edit_count(edit, self->view, self->height, axis_length(rows));
    if (self->width != self->height)
      edit_count(edit, self->view, self->width, axis_length(self->window.columns));
    return;
  }
  for (guint i = 0; i < launch->arguments->items->len; i++)
    if (measure_count(value_item(launch->arguments, i)) == rows.size)
      edit_count(edit, self->view, value_item(launch->arguments, i), axis_length(rows));
  const Value *grid = value_item(launch->shape, 0), *block = value_item(launch->shape, 1);
  if (grid->items->len || block->items->len) return;
  guint64 blocks = (measure_count(grid) * axis_length(rows) + rows.size - 1) / rows.size;
  edit_count(edit, self->view, grid, blocks);
  if (blocks == 1 && !is_size(self, rows.size) && measure_threads(launch) == rows.size)
    edit_count(edit, self->view, block, axis_length(rows));
}

/* The least and the greatest offset of a pin. */
static void find_pinned(const Discrepancy *discrepancy, gint64 *least, gint64 *greatest) {
  *least = *greatest = 0;
  for (guint i = 0; i < discrepancy->pin_count; i++) {
    *least = MIN(*least, discrepancy->pins[i].offset);
    *greatest = MAX(*greatest, discrepancy->pins[i].offset);
  }
}

/* Of all expected values, only those of the pinned elements stay. */
static gboolean cut_expectations(const Cutter *self, Edit *edit) {
  const View *view = self->view;
  Window window = self->window;
  guint64 index = self->difference->index, width = window.columns.size;
  guint64 moved = (index / width - window.rows.first) * axis_length(window.columns) +
                  index % width - window.columns.first;
  gint64 least, greatest;
  find_pinned(&view->judgement->discrepancy, &least, &greatest);
  for (guint i = 0; i < view->expected->len; i++) {
    const ExpectedValues *values = &g_array_index(view->expected, ExpectedValues, i);
    const Expectation *old = &g_array_index(view->launch->expectations, Expectation, i);
    if (values->allocation != self->difference->allocation) {
      edit_add(edit, view->launch_file, old->range, NULL);
      continue;
    }
    Number offset = 0;
    if (old->offset && !number_parse(old->offset->text, &offset)) return FALSE;
    guint64 first = moved + least, end = moved + greatest + 1;
    gint64 shift = (gint64)(first - values->first) + (gint64)offset;
    g_autofree char *list =
        first < end && end <= window_count(window) && shift >= 0
            ? format_list(launch_allocation(view->bound, values->allocation)->element,
                          values->bytes, values->first, window, first, end)
            : NULL;
    if (!list) return FALSE;
    g_autofree char *text =
        shift ? g_strdup_printf("expected %s + %" G_GINT64_FORMAT " = %s;", old->name, shift, list)
              : g_strdup_printf("expected %s = %s;", old->name, list);
    edit_add(edit, view->launch_file, old->range, text);
  }
  return TRUE;
}

static guint hash_edit(const Edit *edit) {
  guint hash = 0;
  for (guint i = 0; i < edit->replacements->len; i++) {
    const Replacement *replacement = edit_at(edit, i);
    hash = 31 * hash + replacement->range.start +
           (replacement->text ? g_str_hash(replacement->text) : 0);
  }
  return hash;
}

/* Less data make every later test cheaper, and must come before edits that fit the code to one
 * index. So a window is worth more than any of those, though less than a large deletion. */
static double window_worth(const Cutter *self) {
  enum { WINDOW_TOKENS = 60 };
  return WINDOW_TOKENS * (1 + 1.0 / (double)window_count(self->window));
}

static void propose_window(const Cutter *self) {
  Edit *edit = pass_propose(self->pass);
  gboolean possible = cut_buffers(self, edit) && cut_expectations(self, edit);
  cut_sizes(self, edit);
  edit->alternative = hash_edit(edit);
  edit->bonus = window_worth(self);
  if (!possible || !g_hash_table_add(self->proposed, GUINT_TO_POINTER(edit->alternative)))
    pass_withdraw(self->pass);
}

static Axis around(guint64 size, guint64 first, guint64 last, guint64 radius) {
  return (Axis){size, first - MIN(first, radius), MIN(last + 1 + radius, size)};
}

/* Stencils need a margin. Other kernels go by the remainder of the index, or by the index itself.
 */
static void propose_in_one_dimension(Cutter *self, guint64 count) {
  gint64 least, greatest;
  find_pinned(&self->view->judgement->discrepancy, &least, &greatest);
  guint64 first = self->difference->index + least, last = self->difference->index + greatest;
  if (first > last || last >= count) return;
  self->window.columns = whole_axis(1);
  const guint64 radii[] = {0, 1, 2, 4, 8, 16},
                alignments[] = {4, 32, launch_block_threads(self->view->bound), count};
  for (guint i = 0; i < G_N_ELEMENTS(radii); i++) {
    self->window.rows = around(count, first, last, radii[i]);
    propose_window(self);
  }
  for (guint i = 0; i < 2 * G_N_ELEMENTS(alignments); i++) {
    self->window.rows = around(count, first, last, i % 2 ? 4 : 0);
    self->window.rows.first -= self->window.rows.first % alignments[i / 2];
    propose_window(self);
  }
}

static void propose_rectangle(Cutter *self, Axis rows, Axis columns, InputLayout last) {
  if (self->width == self->height)
    rows = columns = (Axis){rows.size, MIN(rows.first, columns.first), MAX(rows.end, columns.end)};
  self->window = (Window){rows, columns};
  for (self->layout = 0; self->layout <= last; self->layout++) propose_window(self);
}

/* A wrong index may need the corner to stay where it is, or the rows to stay as long. */
static void propose_in_two_dimensions(Cutter *self) {
  guint64 height = measure_count(self->height), width = measure_count(self->width);
  gint64 least, greatest;
  find_pinned(&self->view->judgement->discrepancy, &least, &greatest);
  guint64 first = self->difference->index + least, last = self->difference->index + greatest;
  if (first > last || last >= height * width) return;
  guint64 top = first / width, bottom = last / width;
  guint64 left = top == bottom ? first % width : 0,
          right = top == bottom ? last % width : width - 1;
  for (guint64 radius = 0; radius <= 2; radius++)
    propose_rectangle(self, around(height, top, bottom, radius), around(width, left, right, radius),
                      radius ? INPUTS_TRANSPOSED : INPUTS_FACTORS);
  propose_rectangle(self, around(height, 0, bottom, 0), around(width, 0, right, 0),
                    INPUTS_TRANSPOSED);
  propose_rectangle(self, around(height, 0, bottom, 0), whole_axis(width), INPUTS_FACTORS);
}

/* What the reference does not write of an out() buffer is not compared, so its loops may shrink.
 * This comes before the windows, since other edits soon make the code rely on the old contents. */
static void propose_unset_output(const Cutter *self, const Allocation *wrong) {
  if (wrong->unset || wrong->variable) return;
  g_autofree char *text = g_strdup_printf("out(%" G_GUINT64_FORMAT ")", allocation_count(wrong));
  Edit *edit = pass_propose(self->pass);
  edit_add(edit, self->view->launch_file, wrong->written_at, text);
  edit->bonus = 2 * window_worth(self);
}

void propose_windows(Pass *pass) {
  const View *view = pass->view;
  if (!view->launch || !launch_syntax_has_reference(view->launch)) return;
  if (view->judgement->verdict != VERDICT_DIFFERS) {
    Edit *edit = pass_propose(pass);
    edit_add(edit, view->launch_file,
             (Range){view->launch->reference_start, view->launch->source->length}, NULL);
    edit_mark_harmless(edit);
    return;
  }
  const Difference *difference = view->judgement->difference;
  if (!view->expected || difference->allocation >= view->bound->allocations->len) return;
  const Allocation *wrong = launch_allocation(view->bound, difference->allocation);
  guint64 count = allocation_count(wrong);
  if (difference->index >= count) return;
  g_autoptr(GHashTable) proposed = g_hash_table_new(NULL, NULL);
  Cutter self = {pass, view, difference, .window = {whole_axis(count), whole_axis(1)},
                 .proposed = proposed};
  propose_unset_output(&self, wrong);
  propose_window(&self);
  propose_in_one_dimension(&self, count);
  const GPtrArray *arguments = view->launch->arguments->items;
  for (guint i = 0; i < arguments->len * arguments->len; i++) {
    self.height = arguments->pdata[i / arguments->len];
    self.width = arguments->pdata[i % arguments->len];
    guint64 height = measure_count(self.height), width = measure_count(self.width);
    if (height < count && width < count && height * width == count)
      propose_in_two_dimensions(&self);
  }
}
