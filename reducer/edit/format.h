/* Lays a reduced case out afresh: a statement a line, two spaces a level, and the usual spaces
 * around operators. Tokens and comments stay as they are. For the languages that are written in
 * lines, see reducer/edit/indent.h. Other text only loses blank lines and trailing blanks. */
#pragma once

#include "oracle/case.h"

Case *format_case(const Case *subject);
