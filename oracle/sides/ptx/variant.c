#include "oracle/sides/ptx/variant.h"

#include <math.h>

/* In unoptimized code a product may pass through moves, memory and calls on its way to a sum that
 * an optimizer would fuse it with. So it is recognized by its value, among the thread's latest. */
struct Product {
  guint64 thread;
  Scalar type;
  double a, b, rounded;
};

enum { PRODUCT_COUNT = 1 << 10, PRODUCT_WAYS = 4 };

static struct Product *product_set(const Thread *thread, double rounded) {
  guint64 hash = ptx_mix(ptx_double_bits(fabs(rounded)) ^ thread->id);
  return &thread->run->products[hash % (PRODUCT_COUNT / PRODUCT_WAYS) * PRODUCT_WAYS];
}

void ptx_variant_note_product(const Instruction *self, Thread *thread, double a, double b,
                              double rounded) {
  if (!thread->run->products) thread->run->products = g_new0(struct Product, PRODUCT_COUNT);
  struct Product *set = product_set(thread, rounded);
  memmove(set + 1, set, (PRODUCT_WAYS - 1) * sizeof *set);
  *set = (struct Product){thread->id, self->type, a, b, rounded};
}

/* The latest product but `skip` with this value, or with its opposite. */
static const struct Product *find_product(const Instruction *self, const Thread *thread,
                                          double value, const struct Product *skip) {
  /* Any zero would match a product that underflowed. */
  if (!thread->run->products || value == 0) return NULL;
  const struct Product *set = product_set(thread, value);
  for (const struct Product *at = set; at < set + PRODUCT_WAYS; at++)
    if (at != skip && at->thread == thread->id && at->type == self->type &&
        fabs(at->rounded) == fabs(value))
      return at;
  return NULL;
}

gboolean ptx_variant_fuse(const Instruction *self, const Thread *thread, double a, double b,
                          double operands[3]) {
  guint variant = thread->run->options.variant;
  guint64 index = self - ptx_instruction(thread->run->program, 0);
  guint choice = variant < 3 ? variant : ptx_mix(index << 20 ^ variant) % 3;
  if (choice == 0) return FALSE;
  /* Two operands may be equal, and yet only one of them a product. */
  const struct Product *second = find_product(self, thread, b, NULL);
  const struct Product *first = find_product(self, thread, a, second);
  if (!first && fabs(a) == fabs(b)) first = second;
  gboolean takes_first = first && (choice == 1 || !second);
  const struct Product *product = takes_first ? first : second;
  if (!product) return FALSE;
  operands[0] = product->rounded == (takes_first ? a : b) ? product->a : -product->a;
  operands[1] = product->b;
  operands[2] = takes_first ? b : a;
  return TRUE;
}

double ptx_variant_error(const Instruction *self, const Thread *thread, guint64 key) {
  guint variant = thread->run->options.variant;
  if (variant < 3) return variant == 1 ? 1 : -1;
  guint64 hash = ptx_mix(ptx_mix(key) + g_str_hash(self->form->name) * (guint64)variant);
  return (int)(hash % 5 - 2) / 2.0;
}
