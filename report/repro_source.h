/* The text of repro.cu: a case with its launch, as one program that checks its own result. */
#pragma once

#include "oracle/builtin/evaluation.h"
#include "report/template.h"

/* From the easiest to read to the one that suits every kernel. */
typedef enum {
  FORM_COMPUTED, /* the CPU runs a copy of the code for the expected value */
  FORM_TYPED,    /* the expected value is written out */
  FORM_BYTES,    /* and so are the bytes of all but plain numbers */
  FORM_NVRTC,    /* and the code is a string, which the program compiles with NVRTC */
  FORM_COUNT,
} ReproForm;

/* The values for the template repro.cu, all but those of its opening comment; NULL if the form does
 * not suit the case. The evaluation needs a launch and one source. `flags` are for NVRTC. */
json_t *repro_source_describe(const Evaluation *evaluation, const Judgement *judgement,
                              ReproForm form, const char *const *flags);

/* Whether the value that the program printed as expected is the judgement's, if that has one. */
gboolean repro_source_expects_rightly(const Evaluation *evaluation, const Judgement *judgement,
                                      const char *output);
