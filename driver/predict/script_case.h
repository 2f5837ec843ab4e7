/* Turns a case of the built-in oracle, a kernel with its launch, into one for the user's script:
 * the input's files under their own names, with the reduced code in them. */
#pragma once

#include "reducer/store/record.h"

typedef struct {
  Case *test_case;
  GBytes *origins; /* of its tokens in the script's input; see reducer/edit/origins.h */
} ScriptCase;

/* `predicted` is a checkpoint of a reduction that started from `start`. `harness`, unless NULL,
 * goes after its main source. C and C++ files of the input that it lacks are left empty, and all
 * others stay as they are. */
ScriptCase script_case_make(const Case *input, const Case *start, const Checkpoint *predicted,
                            const char *harness);
void script_case_clear(ScriptCase *self);
