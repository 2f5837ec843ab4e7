#include "oracle/reference/pins.h"

#include <math.h>

/* How many bits of information make values unlikely to come about by chance: for one, and for
 * several together. */
enum { ENOUGH_FOR_ONE = 7, ENOUGH_FOR_ALL = 12 };

/* All elements this near to the wrong one are pinned. Further ones are only if they add something.
 */
enum { NEAR = 2, FARTHEST = 4096 };

/* The binary digits that it takes to write a number: 1 for 1 and for 0.5, 3 for 5 and for 4. */
static int significant_bits(double number) {
  if (!isfinite(number) || number == 0) return 0;
  int exponent, bits = 0;
  for (double rest = fabs(frexp(number, &exponent)); rest != 0; bits++)
    rest = 2 * rest - floor(2 * rest);
  return MAX(bits, exponent);
}

static double side_of(const Pin *pin, gboolean expected) {
  return expected ? pin->expected : pin->actual;
}

static Pin pin_at(const ReferenceComparison *comparison, NumberPlace origin, gint64 offset) {
  origin.index += offset;
  return (Pin){offset, (double)comparison_load(comparison, comparison->actual->memory, origin),
               (double)comparison_load(comparison, comparison->expected, origin),
               comparison_is_written(comparison, origin.allocation, origin.index)};
}

static gboolean is_compared(const ReferenceComparison *comparison, NumberPlace origin,
                            gint64 offset) {
  const BufferComparison *buffer = &comparison->buffers[origin.allocation];
  guint64 index = origin.index + offset;
  return index < buffer->count && buffer->states[index] != ELEMENT_SKIPPED;
}

/* The bits of information that one more pin adds to the kernel's values, or to the `expected` ones.
 * A value counts with its digits, unless it is pinned already or was there before the launch.
 * Differing from its neighbor counts for two more. */
static int information(const ReferenceComparison *comparison, NumberPlace origin,
                       const Discrepancy *discrepancy, const Pin *pin, gboolean expected) {
  gboolean computed = expected ? comparison_expects_change(comparison, origin.allocation,
                                                           origin.index + pin->offset)
                               : pin->written;
  double value = side_of(pin, expected);
  gboolean known = FALSE;
  for (guint i = 0; i < discrepancy->pin_count; i++)
    known |= number_equals(value, side_of(&discrepancy->pins[i], expected));
  int bits = computed && !known ? significant_bits(value) : 0;
  if (!pin->offset) return bits;
  Pin inner = pin_at(comparison, origin, pin->offset + (pin->offset < 0 ? 1 : -1));
  return bits + (number_equals(value, side_of(&inner, expected)) ? 0 : 2);
}

void pins_choose(const ReferenceComparison *comparison, NumberPlace wrong,
                 Discrepancy *discrepancy) {
  int actual = 0, expected = 0;
  discrepancy->pin_count = 0;
  discrepancy->guessable = TRUE;
  /* The offsets are 0, -1, 1, -2, 2 and so on. */
  for (gint64 i = 0; i < FARTHEST && discrepancy->pin_count < MOST_PINS; i++) {
    gint64 offset = i % 2 ? -(i + 1) / 2 : i / 2;
    if (!is_compared(comparison, wrong, offset)) continue;
    Pin pin = pin_at(comparison, wrong, offset);
    int of_actual = information(comparison, wrong, discrepancy, &pin, FALSE),
        of_expected = information(comparison, wrong, discrepancy, &pin, TRUE);
    gboolean helps =
        (of_actual && actual < ENOUGH_FOR_ALL) || (of_expected && expected < ENOUGH_FOR_ALL);
    if (!helps && ABS(offset) > NEAR) continue;
    discrepancy->pins[discrepancy->pin_count++] = pin;
    actual += of_actual;
    expected += of_expected;
    if (MIN(actual, expected) < (offset ? ENOUGH_FOR_ALL : ENOUGH_FOR_ONE)) continue;
    discrepancy->guessable = FALSE;
    return;
  }
}

/* A float may move by rounding, as terms that are too small to matter go; but never far towards the
 * other side's value. */
static gboolean is_near(double value, double pinned, const Pin *pin, const Type *type) {
  double room = number_epsilon(type) ? 1e-5 * fabs(pinned) : 0,
         gap = fabs(pin->actual - pin->expected);
  if (gap > 4 * room || !pin->offset) room = fmin(room, gap / 8);
  return number_equals(value, pinned) || (isfinite(pinned) && fabs(value - pinned) <= room);
}

static gboolean holds_at(const ReferenceComparison *comparison, const Discrepancy *discrepancy,
                         NumberPlace place) {
  const Type *type =
      g_array_index(comparison->buffers[place.allocation].leaves, Leaf, place.leaf).type;
  for (guint i = 0; i < discrepancy->pin_count; i++) {
    const Pin *pin = &discrepancy->pins[i];
    if (!is_compared(comparison, place, pin->offset)) return FALSE;
    Pin own = pin_at(comparison, place, pin->offset);
    if (own.written != pin->written || !is_near(own.actual, pin->actual, pin, type) ||
        !is_near(own.expected, pin->expected, pin, type))
      return FALSE;
  }
  return TRUE;
}

gboolean pins_find(const ReferenceComparison *comparison, const Discrepancy *discrepancy,
                   NumberPlace *found) {
  for (NumberPlace place = {0}; place.allocation < comparison->launch->allocations->len;
       place.allocation++) {
    const BufferComparison *buffer = &comparison->buffers[place.allocation];
    for (place.index = 0; buffer->wrong && place.index < buffer->count; place.index++)
      for (place.leaf = 0; place.leaf < buffer->leaves->len; place.leaf++)
        if (comparison_is_wrong(comparison, place) && holds_at(comparison, discrepancy, place)) {
          *found = place;
          return TRUE;
        }
  }
  return FALSE;
}

gboolean pins_may_be_in(const Launch *launch, const Outcome *actual,
                        const Discrepancy *discrepancy) {
  const Pin *pin = discrepancy->pins;
  for (guint i = 0; i < launch->allocations->len; i++) {
    const Type *element = launch_allocation(launch, i)->element;
    g_autoptr(GArray) leaves = type_leaves(element);
    gsize size;
    const char *bytes = g_bytes_get_data(actual->memory->pdata[i], &size);
    for (guint j = 0; j < leaves->len; j++) {
      const Leaf *leaf = &g_array_index(leaves, Leaf, j);
      for (gsize at = 0; at < size; at += element->size)
        if (is_near((double)number_load(leaf, bytes + at), pin->actual, pin, leaf->type))
          return TRUE;
    }
  }
  return FALSE;
}
