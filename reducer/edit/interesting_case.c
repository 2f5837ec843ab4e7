#include "reducer/edit/interesting_case.h"

InterestingCase interesting_case_copy(const InterestingCase *self) {
  return (InterestingCase){case_ref(self->test_case), judgement_ref(self->judgement),
                           self->measure};
}

void interesting_case_clear(InterestingCase *self) {
  g_clear_pointer(&self->test_case, case_unref);
  g_clear_pointer(&self->judgement, judgement_unref);
}

void interesting_case_improve(InterestingCase *self, const InterestingCase *smaller) {
  g_assert(measure_is_less(&smaller->measure, &self->measure));
  g_assert(smaller->judgement);
  interesting_case_clear(self);
  *self = interesting_case_copy(smaller);
}
