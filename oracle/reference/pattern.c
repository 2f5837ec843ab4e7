#include "oracle/reference/pattern.h"

enum { PICTURE_SIDE = 64, PICTURE_CELLS = 2048 };

/* The indices from `first` up to `end`. */
typedef struct {
  guint64 first, end;
} IndexRange;

typedef struct {
  const ReferenceComparison *comparison;
  guint allocation;
  const BufferComparison *buffer;
  IndexRange compared, wrong; /* the least ranges that hold all such elements */
  GString *text;
  GStringChunk *numbers;
} Describer;

char *pattern_format_count(guint64 count) {
  GString *text = g_string_new(NULL);
  g_string_printf(text, "%" G_GUINT64_FORMAT, count);
  for (gssize at = (gssize)text->len - 3; at > 0; at -= 3) g_string_insert_c(text, at, ',');
  return g_string_free(text, FALSE);
}

/* The same, borrowed from the describer. */
static const char *number(const Describer *self, guint64 count) {
  g_autofree char *text = pattern_format_count(count);
  return g_string_chunk_insert(self->numbers, text);
}

/* Appends to the sentence. Returns TRUE, as the functions below do once they have. */
static G_GNUC_PRINTF(2, 3) gboolean say(const Describer *self, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_string_append_vprintf(self->text, format, arguments);
  va_end(arguments);
  return TRUE;
}

static gboolean is_wrong(const Describer *self, guint64 index) {
  return self->buffer->states[index] == ELEMENT_WRONG;
}

static guint64 length(IndexRange range) { return range.end - range.first; }

static void extend(IndexRange *range, guint64 index) {
  *range = (IndexRange){range->end ? MIN(range->first, index) : index, MAX(range->end, index + 1)};
}

/* "the last row", "the first 2 columns", "rows 3 to 5". */
static void say_part(const Describer *self, IndexRange part, guint64 count, const char *noun) {
  const char *end = part.first == 0 ? "first" : part.end == count ? "last" : NULL;
  if (end && length(part) == 1)
    say(self, "the %s %s", end, noun);
  else if (end)
    say(self, "the %s %s %ss", end, number(self, length(part)), noun);
  else if (length(part) == 1)
    say(self, "%s %s", noun, number(self, part.first));
  else
    say(self, "%ss %s to %s", noun, number(self, part.first), number(self, part.end - 1));
}

/* Where the wrong elements lie, if the buffer has rows of some width. */
typedef struct {
  IndexRange rows, columns;
  guint64 diagonal, above, border, sides;
} MatrixCounts;

static MatrixCounts count_in_matrix(const Describer *self, guint64 width, guint64 height) {
  MatrixCounts counts = {0};
  for (guint64 i = self->wrong.first; i < self->wrong.end; i++) {
    guint64 row = i / width, column = i % width;
    if (!is_wrong(self, i)) continue;
    extend(&counts.rows, row);
    extend(&counts.columns, column);
    counts.diagonal += row == column;
    counts.above += row < column;
    counts.sides += column == 0 || column == width - 1;
    counts.border += column == 0 || column == width - 1 || row == 0 || row == height - 1;
  }
  return counts;
}

static const char *name_region(const MatrixCounts *counts, guint64 wrong, guint64 width,
                               guint64 height) {
  guint64 side = width == height ? width : 0, triangle = side * (side - 1) / 2;
  if (counts->sides == wrong && wrong == 2 * height) return "the first and the last column";
  if (counts->border == wrong && wrong == 2 * (width + height) - 4) return "the border";
  if (wrong == side && counts->diagonal == wrong) return "the diagonal";
  if (wrong == 2 * triangle && !counts->diagonal) return "all but the diagonal";
  if (wrong == triangle && !counts->diagonal && counts->above % triangle == 0)
    return counts->above ? "all above the diagonal" : "all below the diagonal";
  return NULL;
}

static gboolean say_matrix(const Describer *self, guint64 width) {
  guint64 height = self->buffer->count / width, wrong = self->buffer->wrong;
  MatrixCounts counts = count_in_matrix(self, width, height);
  const char *region = name_region(&counts, wrong, width, height);
  gboolean all_rows = length(counts.rows) == height, all_columns = length(counts.columns) == width;
  guint64 box = length(counts.rows) * length(counts.columns);
  if (region) {
    say(self, "%s", region);
  } else if (2 * wrong > box &&
             (all_rows != all_columns || (!all_rows && wrong == box && length(counts.rows) > 1))) {
    if (wrong < box) say(self, "%s in ", number(self, wrong));
    if (!all_columns) say_part(self, counts.columns, width, "column");
    if (!all_columns && !all_rows) say(self, " of ");
    if (!all_rows) say_part(self, counts.rows, height, "row");
  } else {
    return FALSE;
  }
  return say(self, ", in %s rows of %s", number(self, height), number(self, width));
}

/* The width of the rows that a grid of two dimensions writes: the first element that a thread in
 * another row of the grid wrote. 0 if that is not evident. */
static guint64 width_by_threads(const Describer *self) {
  const Launch *launch = self->comparison->launch;
  guint64 first_row = 0;
  for (guint64 i = 0; launch->grid[1] * launch->block[1] > 1 && i < self->buffer->count; i++) {
    guint64 writer = comparison_writer(self->comparison, self->allocation, i);
    if (writer == LAUNCH_NO_THREAD) continue;
    guint block[3], thread[3];
    launch_locate_thread(launch, writer, block, thread);
    guint64 row = (guint64)block[1] * launch->block[1] + thread[1] + 1;
    if (first_row && row != first_row) return i;
    first_row = row;
  }
  return 0;
}

/* The value of an argument that may be a positive integer, or else 0. */
static guint64 size_argument(const Launch *launch, guint index) {
  const Data *data = &g_array_index(launch->arguments, Data, index);
  gsize size;
  const void *bytes = g_bytes_get_data(data->bytes, &size);
  guint64 value = 0;
  if (!data->pointers->len && (size == 4 || size == 8)) memcpy(&value, bytes, size);
  return value <= G_MAXINT ? value : 0;
}

/* Returns the likely widths (of guint64): by the threads, and then each argument that gives the
 * buffer's length when multiplied with another. */
static GArray *find_widths(const Describer *self) {
  const Launch *launch = self->comparison->launch;
  guint64 count = self->buffer->count, width = width_by_threads(self);
  GArray *widths = g_array_new(FALSE, FALSE, sizeof(guint64));
  if (width > 1 && count % width == 0) return g_array_append_val(widths, width);
  for (guint i = 0; i < launch->arguments->len; i++)
    for (guint j = 0; j < launch->arguments->len; j++) {
      width = size_argument(launch, i);
      if (width > 1 && width < count && width * size_argument(launch, j) == count)
        g_array_append_val(widths, width);
    }
  return widths;
}

static gboolean is_most(const Describer *self) {
  return self->buffer->wrong > self->buffer->compared - self->buffer->compared / 10;
}

static gboolean say_run(const Describer *self) {
  guint64 wrong = self->buffer->wrong;
  const char *all = number(self, self->buffer->compared);
  const char *end = self->wrong.first == self->compared.first ? "first"
                    : self->wrong.end == self->compared.end   ? "last"
                                                              : NULL;
  if (wrong != length(self->wrong)) return FALSE;
  if (end && wrong == 1) return say(self, "only the %s of %s", end, all);
  if (end) return say(self, "the %s %s of %s", end, number(self, wrong), all);
  if (is_most(self)) return FALSE;
  if (wrong == 1) return say(self, "only [%" G_GUINT64_FORMAT "] of %s", self->wrong.first, all);
  return say(self, "a run of %s of %s, from [%" G_GUINT64_FORMAT "] to [%" G_GUINT64_FORMAT "]",
             number(self, wrong), all, self->wrong.first, self->wrong.end - 1);
}

static gboolean say_both_ends(const Describer *self) {
  guint64 head = 0, tail = 0;
  while (is_wrong(self, self->compared.first + head)) head++;
  while (is_wrong(self, self->compared.end - 1 - tail)) tail++;
  return head && tail && head + tail == self->buffer->wrong &&
         say(self, "the first %s and the last %s of %s", number(self, head), number(self, tail),
             number(self, self->buffer->compared));
}

/* Runs of equal length at equal distances. */
static gboolean say_period(const Describer *self) {
  guint64 first = self->wrong.first, run = 1;
  if (self->buffer->wrong == length(self->wrong)) return FALSE;
  while (is_wrong(self, first + run)) run++;
  guint64 period = run;
  while (!is_wrong(self, first + period)) period++;
  for (guint64 i = first; i < self->wrong.end; i++)
    if (is_wrong(self, i) != ((i - first) % period < run)) return FALSE;
  if (self->buffer->wrong <= 2 * run) return FALSE;
  if (run > 1)
    say(self, "%s in every %s", number(self, run), number(self, period));
  else if (period % 10 == 0 || period % 10 > 3 || period % 100 / 10 == 1)
    say(self, "every %sth", number(self, period));
  else
    say(self, "every %s%s", number(self, period),
        (const char *[]){"st", "nd", "rd"}[period % 10 - 1]);
  return say(self, " of %s, from [%" G_GUINT64_FORMAT "] to [%" G_GUINT64_FORMAT "]",
             number(self, self->buffer->compared), first, self->wrong.end - 1);
}

/* Returns the width of the buffer's rows, or 0 if none is evident. */
static guint64 say_places(const Describer *self) {
  const BufferComparison *buffer = self->buffer;
  g_autoptr(GArray) widths = find_widths(self);
  guint64 likeliest = widths->len ? g_array_index(widths, guint64, 0) : 0;
  if (buffer->wrong == buffer->compared) {
    if (buffer->wrong == 1)
      say(self, "the only element");
    else
      say(self, "all %s", number(self, buffer->wrong));
    return likeliest;
  }
  for (guint i = 0; i < widths->len; i++)
    if (say_matrix(self, g_array_index(widths, guint64, i)))
      return g_array_index(widths, guint64, i);
  if (say_run(self) || say_both_ends(self) || say_period(self)) return likeliest;
  if (is_most(self))
    say(self, "all but %s of %s", number(self, buffer->compared - buffer->wrong),
        number(self, buffer->compared));
  else
    say(self, "%s of %s, scattered from [%" G_GUINT64_FORMAT "] to [%" G_GUINT64_FORMAT "]",
        number(self, buffer->wrong), number(self, buffer->compared), self->wrong.first,
        self->wrong.end - 1);
  return likeliest;
}

static void say_member(const Describer *self) {
  const GArray *leaves = self->buffer->leaves;
  guint count = 0, last = 0;
  for (guint i = 0; i < leaves->len; i++)
    if (self->buffer->wrong_by_leaf[i]) count++, last = i;
  if (count == 1 && leaves->len > 1)
    say(self, ", only in the member %s", g_array_index(leaves, Leaf, last).path);
}

static void say_writers(const Describer *self) {
  const Launch *launch = self->comparison->launch;
  guint64 size = launch_block_threads(launch), count = launch_threads(launch) / size, unwritten = 0;
  IndexRange blocks = {0}, threads = {0};
  for (guint64 i = self->wrong.first; i < self->wrong.end; i++) {
    if (!is_wrong(self, i)) continue;
    guint64 writer = comparison_writer(self->comparison, self->allocation, i);
    unwritten += !comparison_is_written(self->comparison, self->allocation, i);
    if (writer == LAUNCH_NO_THREAD) continue;
    extend(&blocks, writer / size);
    extend(&threads, writer % size);
  }
  const char *all = self->buffer->wrong > 1 ? "all " : "";
  if (unwritten == self->buffer->wrong) {
    say(self, ", which the kernel never writes");
  } else if (unwritten) {
    say(self, ", %s of which the kernel never writes", number(self, unwritten));
  } else if (self->buffer->wrong == self->buffer->compared) {
    return;
  } else if (length(blocks) == 1 && count > 1) {
    say(self, ", %sin ", all);
    say_part(self, blocks, count, "block");
  } else if (length(blocks) > 1 && length(threads) <= size / 8) {
    say(self, ", all by ");
    say_part(self, threads, size, "thread");
    say(self, " of a block");
  }
}

static guint64 divide_up(guint64 count, guint64 size) { return (count + size - 1) / size; }

static char merge_cell(char cell, ElementState state) {
  char own = state == ELEMENT_WRONG ? CELL_WRONG : CELL_RIGHT;
  if (state == ELEMENT_SKIPPED) return cell;
  return (char)(cell == CELL_SKIPPED || cell == own ? own : CELL_MIXED);
}

/* A buffer without rows is wrapped, like text. */
static void draw(const BufferComparison *buffer, guint64 width, Discrepancy *picture) {
  guint64 count = buffer->count;
  picture->width = width;
  picture->cell_width = width ? divide_up(width, PICTURE_SIDE) : divide_up(count, PICTURE_CELLS);
  picture->cell_height = width ? divide_up(count / width, PICTURE_SIDE) : 1;
  if (!width) width = MIN(PICTURE_SIDE * picture->cell_width, count);
  picture->columns = divide_up(width, picture->cell_width);
  guint64 rows = divide_up(divide_up(count, width), picture->cell_height);
  picture->picture = g_strnfill(rows * picture->columns, CELL_SKIPPED);
  for (guint64 i = 0; i < count; i++) {
    char *cell = &picture->picture[i / width / picture->cell_height * picture->columns +
                                   i % width / picture->cell_width];
    *cell = merge_cell(*cell, buffer->states[i]);
  }
}

void pattern_describe(const ReferenceComparison *comparison, guint allocation,
                      Discrepancy *discrepancy) {
  g_autoptr(GStringChunk) numbers = g_string_chunk_new(256);
  Describer self = {comparison, allocation, &comparison->buffers[allocation],
                    .text = g_string_new(NULL), .numbers = numbers};
  for (guint64 i = 0; i < self.buffer->count; i++) {
    if (self.buffer->states[i] != ELEMENT_SKIPPED) extend(&self.compared, i);
    if (is_wrong(&self, i)) extend(&self.wrong, i);
  }
  guint64 width = say_places(&self);
  say_member(&self);
  say_writers(&self);
  discrepancy->pattern = g_string_free(self.text, FALSE);
  draw(self.buffer, width, discrepancy);
}
