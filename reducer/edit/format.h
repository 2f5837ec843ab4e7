/* The formatter: lays a reduced case out afresh, with a statement a line, two spaces a level, and
 * the usual spaces around operators. Tokens and comments stay as they are. For the languages that
 * are written in lines, see reducer/edit/indent.h. Other text only loses blank lines and trailing
 * blanks. */
#pragma once

#include "oracle/case.h"

/* A new case, with the same launch. */
Case *format_case(const Case *test_case);
