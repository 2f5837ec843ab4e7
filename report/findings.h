/* What the oracle says of the shipped case, for the templates. */
#pragma once

#include "report/context.h"

void findings_describe(const ReportContext *context, json_t *values);

/* Adds the part of the compiler that is blamed. */
void findings_name_stage(Stage stage, json_t *values);
