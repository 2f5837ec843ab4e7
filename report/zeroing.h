/* Zeroing: takes the user's data (report/user_data.h) out of the shipped case, as far as it stays
 * interesting. A number becomes 0, or 1 where the failure needs many that are not 0. */
#pragma once

#include "reducer/edit/interesting_case.h"
#include "report/request.h"
#include "report/values.h"

/* Replaces `interesting`, and adds "data": how many numbers are left. If the request is cancelled
 * meanwhile there will be no repro.cu, which alone holds the data of files. So that is an error
 * only if numbers are left in the text. */
gboolean zeroing_run(InterestingCase *interesting, const ReportRequest *request, json_t *values,
                     GError **error);
