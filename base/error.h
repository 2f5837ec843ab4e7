/* The one error domain of the project. The code tells a caller whose fault it was. */
#pragma once

#include <glib.h>

#define CUREDUCE_ERROR g_quark_from_static_string("cureduce")

typedef enum {
  ERROR_INPUT,     /* the user's files or options are wrong */
  ERROR_MACHINERY, /* cureduce, a tool or the machine failed; never a verdict */
  ERROR_DIED,      /* a child process ended before it answered */
  ERROR_TIMEOUT,   /* a child process did not answer in time */
  ERROR_MEMORY,    /* a child process took more memory than it may */
  ERROR_UNCHECKED, /* no launch of a program is wrong, but some were not checked */
  ERROR_DISK_FULL, /* a failure of the machine that no candidate is rejected for */
} ErrorCode;

/* Sets `error` and is FALSE, for `return FAIL(error, ERROR_INPUT, "...")`. */
#define FAIL(error, code, ...) (g_set_error(error, CUREDUCE_ERROR, code, __VA_ARGS__), FALSE)

/* The same, for a function that returns a pointer. */
#define FAIL_NULL(error, code, ...) (g_set_error(error, CUREDUCE_ERROR, code, __VA_ARGS__), NULL)
