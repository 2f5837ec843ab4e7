#include "oracle/sides/ptx/variant.h"

#include <math.h>

/* A recent product. Its register still holds it if that has the same value. */
struct Product {
  guint64 thread;
  guint32 slot;
  double a, b, rounded;
};

enum { PRODUCT_COUNT = 1 << 10 };

static struct Product *product_at(const Thread *thread, guint32 slot, double rounded) {
  guint64 hash = ptx_mix(ptx_double_bits(fabs(rounded)) + ptx_mix(thread->id) + slot);
  return &thread->run->products[hash % PRODUCT_COUNT];
}

void ptx_variant_note_product(const Instruction *self, Thread *thread, double a, double b,
                              double rounded) {
  if (!thread->run->products) thread->run->products = g_new0(struct Product, PRODUCT_COUNT);
  *product_at(thread, self->out[0], rounded) =
      (struct Product){thread->id, self->out[0], a, b, rounded};
}

/* The product in a register, which has this value or its opposite; or NULL. */
static const struct Product *find_product(const Thread *thread, guint32 slot, double value) {
  const struct Product *product =
      thread->run->products && value != 0 ? product_at(thread, slot, value) : NULL;
  return product && product->thread == thread->id && product->slot == slot &&
                 fabs(product->rounded) == fabs(value)
             ? product
             : NULL;
}

gboolean ptx_variant_fuse(const Instruction *self, const Thread *thread, double a, double b,
                          double operands[3]) {
  const struct Product *first = find_product(thread, self->in[0], a),
                       *second = find_product(thread, self->in[1], b);
  gboolean takes_first = first && (thread->run->options.variant % 2 || !second);
  const struct Product *product = takes_first ? first : second;
  if (!product) return FALSE;
  operands[0] = product->rounded == (takes_first ? a : b) ? product->a : -product->a;
  operands[1] = product->b;
  operands[2] = takes_first ? b : a;
  return TRUE;
}
