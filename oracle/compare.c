#include "oracle/compare.h"

#include "grammar/number.h"

#include <math.h>

/* A few variants only sample what is legal, so their spread is widened by this many times itself on
 * each side. A miscompile lies orders of magnitude further out. */
enum { SPREAD_MARGIN = 4 };

/* One number in which the sides differ. */
typedef struct {
  guint allocation, leaf;
  guint64 index;
  Number low, high; /* its spread in the variants where it is not NaN; low > high if none */
  gboolean nan;     /* it is NaN in some variant */
} Entry;

struct Differences {
  const Launch *launch;
  const GPtrArray *expected, *actual;
  Tolerance tolerance;
  GPtrArray *leaves; /* of each allocation's element */
  GArray *entries;
};

static gboolean are_close(const Differences *self, const Type *type, Number a, Number b) {
  if (a == b || (isnan(a) && isnan(b))) return TRUE;
  if (!number_epsilon(type) || !isfinite(a) || !isfinite(b)) return FALSE;
  double relative = self->tolerance.relative;
  if (relative < 0)
    relative = type->size == 8 ? 1e-12 : type->size == 4 ? 1e-5 : 2 * number_epsilon(type);
  return fabsl(a - b) <= self->tolerance.absolute + relative * fmaxl(fabsl(a), fabsl(b));
}

static const Allocation *allocation_of(const Differences *self, const Entry *entry) {
  return &g_array_index(self->launch->allocations, Allocation, entry->allocation);
}

static const Leaf *leaf_of(const Differences *self, const Entry *entry) {
  return &g_array_index((GArray *)self->leaves->pdata[entry->allocation], Leaf, entry->leaf);
}

static const char *element_of(const Differences *self, const Entry *entry,
                              const GPtrArray *memory) {
  return (const char *)g_bytes_get_data(memory->pdata[entry->allocation], NULL) +
         entry->index * allocation_of(self, entry)->element->size;
}

static Number load(const Differences *self, const Entry *entry, const GPtrArray *memory) {
  return number_load(leaf_of(self, entry), element_of(self, entry, memory));
}

static gboolean differs(const Differences *self, const Entry *entry) {
  const Leaf *leaf = leaf_of(self, entry);
  if (leaf->type->kind == TYPE_POINTER) return FALSE;
  if (leaf->type->size > sizeof(guint64) && !leaf->bit_width)
    return memcmp(element_of(self, entry, self->expected) + leaf->bit_offset / 8,
                  element_of(self, entry, self->actual) + leaf->bit_offset / 8,
                  leaf->type->size) != 0;
  return !are_close(self, leaf->type, load(self, entry, self->expected),
                    load(self, entry, self->actual));
}

static void compare_allocation(Differences *self, guint allocation) {
  Entry entry = {.allocation = allocation, .low = INFINITY, .high = -INFINITY};
  const Type *element = allocation_of(self, &entry)->element;
  GArray *leaves = self->leaves->pdata[allocation] = type_leaves(element);
  guint64 count = g_bytes_get_size(self->expected->pdata[allocation]) / element->size;
  for (; entry.index < count; entry.index++) {
    if (memcmp(element_of(self, &entry, self->expected), element_of(self, &entry, self->actual),
               element->size) == 0)
      continue;
    for (entry.leaf = 0; entry.leaf < leaves->len; entry.leaf++)
      if (differs(self, &entry)) g_array_append_val(self->entries, entry);
  }
}

Differences *differences_new(const Launch *launch, const GPtrArray *expected,
                             const GPtrArray *actual, Tolerance tolerance) {
  Differences *self = g_new(Differences, 1);
  *self = (Differences){launch,    expected,          actual,
                        tolerance, g_ptr_array_new(), g_array_new(FALSE, FALSE, sizeof(Entry))};
  g_ptr_array_set_size(self->leaves, launch->allocations->len);
  for (guint i = 0; i < launch->allocations->len; i++)
    if (!g_bytes_equal(expected->pdata[i], actual->pdata[i])) compare_allocation(self, i);
  return self;
}

void differences_free(Differences *self) {
  for (guint i = 0; i < self->leaves->len; i++)
    if (self->leaves->pdata[i]) g_array_unref(self->leaves->pdata[i]);
  g_ptr_array_unref(self->leaves);
  g_array_unref(self->entries);
  g_free(self);
}

void differences_add_variant(Differences *self, const GPtrArray *memory) {
  for (guint i = 0; i < self->entries->len; i++) {
    Entry *entry = &g_array_index(self->entries, Entry, i);
    Number number = load(self, entry, memory);
    entry->nan |= isnan(number) != 0;
    entry->low = fminl(entry->low, number);
    entry->high = fmaxl(entry->high, number);
  }
}

static gboolean is_legal(const Differences *self, const Entry *entry, const GPtrArray *memory) {
  Number number = load(self, entry, memory);
  /* Where some variants are NaN and some are not, the computation has lost all meaning. */
  if (isnan(number) || entry->nan)
    return entry->nan && (isnan(number) || entry->low <= entry->high);
  Number margin = entry->low < entry->high ? SPREAD_MARGIN * (entry->high - entry->low) : 0;
  const Type *type = leaf_of(self, entry)->type;
  return isinf(margin) || (number >= entry->low - margin && number <= entry->high + margin) ||
         are_close(self, type, number, entry->low) || are_close(self, type, number, entry->high);
}

static DifferenceKind classify(const Differences *self, const Entry *entry) {
  if (entry->low > entry->high && !entry->nan) return DIFFERENCE_REAL;
  if (!is_legal(self, entry, self->expected)) return DIFFERENCE_DISPUTED;
  /* Numbers too wide to be held exactly differ, although they may look equal here. */
  if (leaf_of(self, entry)->type->size > sizeof(guint64)) return DIFFERENCE_REAL;
  return is_legal(self, entry, self->actual) ? DIFFERENCE_ROUNDING : DIFFERENCE_REAL;
}

static void describe(const Differences *self, const Entry *entry, const GPtrArray *memory,
                     char **text, char **bits) {
  const Leaf *leaf = leaf_of(self, entry);
  Number number = load(self, entry, memory);
  *text = number_epsilon(leaf->type) ? number_format(number, leaf->type)
                                     : g_strdup_printf("%.0Lf", number);
  guint8 field[sizeof(__int128)] = {0};
  const guint8 *bytes = (const guint8 *)element_of(self, entry, memory) + leaf->bit_offset / 8;
  if (leaf->bit_width) number_store(number, &(Leaf){.type = leaf->type}, field);
  GString *digits = g_string_new("0x");
  for (gsize i = leaf->type->size; i-- > 0;)
    g_string_append_printf(digits, "%02x", (leaf->bit_width ? field : bytes)[i]);
  *bits = g_string_free(digits, FALSE);
}

/* Completes `difference` with the place and the values of an entry, and returns a copy. */
static Difference *describe_entry(const Differences *self, const Entry *entry,
                                  Difference difference) {
  difference.buffer = g_strdup(allocation_of(self, entry)->name);
  difference.member = g_strdup(leaf_of(self, entry)->path);
  describe(self, entry, self->expected, &difference.expected, &difference.expected_bits);
  describe(self, entry, self->actual, &difference.actual, &difference.actual_bits);
  return g_memdup2(&difference, sizeof difference);
}

Difference *difference_new(const Launch *launch, const GPtrArray *expected, const GPtrArray *actual,
                           guint allocation, guint64 index, guint leaf) {
  g_autoptr(Differences) self = differences_new(launch, actual, actual, (Tolerance){0});
  self->expected = expected;
  self->leaves->pdata[allocation] = type_leaves(launch_allocation(launch, allocation)->element);
  return describe_entry(
      self, &(Entry){.allocation = allocation, .leaf = leaf, .index = index},
      (Difference){.kind = DIFFERENCE_REAL, .count = 1, .allocation = allocation, .index = index});
}

Difference *differences_worst(const Differences *self) {
  const Entry *first = NULL;
  Difference worst = {.kind = DIFFERENCE_ROUNDING};
  for (guint i = 0; i < self->entries->len; i++) {
    const Entry *entry = &g_array_index(self->entries, Entry, i);
    DifferenceKind kind = classify(self, entry);
    if (!first || kind > worst.kind) {
      first = entry;
      worst = (Difference){.kind = kind, .allocation = entry->allocation, .index = entry->index};
    }
    worst.count += kind == worst.kind;
  }
  return first ? describe_entry(self, first, worst) : NULL;
}

void difference_free(Difference *self) {
  g_free(self->buffer);
  g_free(self->member);
  g_free(self->expected);
  g_free(self->actual);
  g_free(self->expected_bits);
  g_free(self->actual_bits);
  g_free(self);
}
