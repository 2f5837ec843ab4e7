/* A verdict in words, or as JSON. */
#pragma once

#include "driver/task.h"

/* Several lines, each ended. */
char *explain_in_words(const Task *task);

/* One object on one line. What does not apply is null. */
char *explain_in_json(const Task *task);

/* The same object, for input that could not be judged at all. */
char *explain_error_in_json(const GError *error);
