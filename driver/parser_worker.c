#include "driver/parser_worker.h"

#include "driver/doctor.h"
#include "driver/reference_guess.h"
#include "driver/standard.h"
#include "grammar/symbol_walk.h"
#include "grammar/unit_worker.h"
#include "oracle/launch/query_reader.h"
#include "oracle/precheck/clang_precheck.h"
#include "oracle/sides/cpu/rewrite_question.h"

static const UnitQuestion *const QUESTIONS[] = {
    &PRECHECK_QUESTION, &QUERIES_QUESTION,    &SYMBOLS_QUESTION,
    &REWRITE_QUESTION,  &SIGNATURE_QUESTION,  &REFERENCES_QUESTION,
    &DOCTOR_QUESTION,   &OBJECTIONS_QUESTION, NULL,
};

void parser_worker_main(void) { unit_worker_main(QUESTIONS); }
