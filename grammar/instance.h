/* Template instances: their arguments, types and constants from libclang, as source text that can
 * replace what depends on a template parameter. A text is "" for something that has no spelling,
 * such as a lambda's type. */
#pragma once

#include <clang-c/Index.h>
#include <glib.h>

/* Whether a declaration is made from a template, or is a method of a class that is. An explicit
 * specialization counts. */
gboolean instance_is_one(CXCursor declaration);

/* Whether a declaration is a function for which instance_is_one() holds. */
gboolean instance_is_function(CXCursor declaration);

typedef struct {
  CXCursor parameter;
  char *text; /* for a pack, all its arguments with commas between them */
} TemplateArgument;

/* The arguments of a function or a class, as an array of TemplateArgument; for an instance of a
 * partial specialization, those of its own parameters. It is empty if the cursor is not an
 * instance. The non-type arguments of a method or a partial specialization are left out: only their
 * uses show them. */
GArray *instance_arguments(CXCursor instance);

/* The type of a variable, field or parameter, of a function's result, or that a typedef stands for:
 * with no typedefs, and with all its namespaces. NULL for any other declaration, and if the type
 * still depends on a parameter. */
char *instance_type(CXCursor declaration);

/* The value of an expression, variable or enumerator, if that is an integer constant; or NULL. */
char *instance_constant(CXCursor cursor);
