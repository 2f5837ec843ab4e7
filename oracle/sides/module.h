/* What the device compiler made of a case. */
#pragma once

#include <glib.h>

typedef enum {
  MODULE_COMPILED,
  MODULE_REJECTED, /* the code has errors */
  MODULE_CRASHED,  /* the compiler died, hung, or rejected its own intermediate code */
} ModuleStatus;

typedef struct {
  ModuleStatus status;
  char *log;
  char *ptx;     /* its .file directives hold the names of the sources, perhaps behind a folder */
  GBytes *cubin; /* NULL if only PTX was asked for */
  /* The symbol of the launch's kernel and of each of its variables, by their names in C++. A
   * variable that the compiler dropped has none, or one that the code does not define. */
  GHashTable *symbols;
} Module;

void module_free(Module *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Module, module_free)

/* The name by which device compilers know a source. ptxas cannot read one with a double quote. */
char *module_file_name(const char *name);
