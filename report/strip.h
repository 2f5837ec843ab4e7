/* Takes comments and private paths out of a case's sources. */
#pragma once

#include "oracle/case.h"
#include "report/privacy.h"

/* Whether the comments of this case's language can be told from its code. */
gboolean strip_knows_comments(const Case *subject);

/* The case with its paths shortened. Unless `gently`, it also loses the comments that can be told,
 * and all else that is private in its strings. */
Case *strip_case(const Case *subject, const Privacy *privacy, gboolean gently);
