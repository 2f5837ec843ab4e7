/* An interesting case: one that shows the failure, with the oracle's judgement of it and its size.
 */
#pragma once

#include "oracle/judgement.h"
#include "reducer/edit/measure.h"

/* Holds a reference to the case and to the judgement. */
typedef struct {
  Case *test_case;
  Judgement *judgement;
  Measure measure;
} InterestingCase;

/* The copy has its own references. */
InterestingCase interesting_case_copy(const InterestingCase *self);

/* Releases the references, if there are any. */
void interesting_case_clear(InterestingCase *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(InterestingCase, interesting_case_clear)

/* Makes `self` a copy of `smaller`. Asserts that this lowers the measure. */
void interesting_case_improve(InterestingCase *self, const InterestingCase *smaller);
