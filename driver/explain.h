/* Explaining a task's judgement to the user, in words or as JSON. The caller frees each text. */
#pragma once

#include "driver/task.h"

/* Returns the verdict and its details, as lines that each end with a newline. */
char *explain_in_words(const Task *task);

/* Returns one JSON object on one line. Members that do not apply are null. */
char *explain_in_json(const Task *task);

/* The same object, for input that could not be judged at all. */
char *explain_error_in_json(const GError *error);
