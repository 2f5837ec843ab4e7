/* What libclang can tell of the instances of templates. */
#pragma once

#include <clang-c/Index.h>
#include <glib.h>

/* Whether a declaration is a function made from a template, or a method of a class that is. */
gboolean instance_is_function(CXCursor declaration);

typedef struct {
  CXCursor parameter;
  char *text; /* with all its namespaces */
} TemplateArgument;

/* The arguments of a function or a class, as an array of TemplateArgument. It leaves out those that
 * cannot be written, such as a lambda's type, and is empty for what is no instance. */
GArray *instance_arguments(CXCursor instance);
