#include "oracle/reexamine.h"

Judgement *reexamine_until(Oracle *oracle, const Case *input, Verdict verdict, guint tries,
                           GCancellable *cancellable, GError **error) {
  for (guint done = 1;; done++) {
    g_autoptr(Judgement) now = oracle->examine(oracle, input, cancellable, error);
    if (!now || now->verdict == verdict || done >= tries) return g_steal_pointer(&now);
  }
}
