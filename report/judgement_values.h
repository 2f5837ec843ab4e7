/* The judgement of the shipped case, as values for the templates. */
#pragma once

#include "report/context.h"

/* Adds the verdict and, for the built-in oracle, the sides, the difference, the lines at fault and
 * the gaps in the guards. */
void judgement_values_add(const ReportContext *context, json_t *values);

/* Adds the stage of the compiler that is blamed. */
void judgement_values_add_stage(Stage stage, json_t *values);
