/* Stripping: takes comments and private paths out of a case's sources. */
#pragma once

#include "oracle/case.h"
#include "report/privacy.h"

/* Whether the comments of this case's language can be told from its code. */
gboolean strip_knows_comments(const Case *test_case);

/* A copy of the case with its paths shortened. Unless `paths_only`, it also loses its comments
 * where they can be told from code, and all else that is private in its strings. */
Case *strip_case(const Case *test_case, const Privacy *privacy, gboolean paths_only);
