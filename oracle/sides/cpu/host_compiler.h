/* Chooses the host's C++ compiler: $CXX, else clang++, else g++. It must have ASan. Thread-safe. */
#pragma once

#include "base/scratch.h"

#include <gio/gio.h>

typedef struct HostCompiler HostCompiler;

/* Returns at once, and chooses in the background until that is done or `closing` is cancelled. */
HostCompiler *host_compiler_new(const Scratch *scratch, GCancellable *closing);
void host_compiler_free(HostCompiler *self);

/* Waits for the choice. Returns FALSE with an error, or with `unsupported` saying why there is no
 * compiler. The calls below are valid only after it has returned TRUE. */
gboolean host_compiler_await(HostCompiler *self, char **unsupported, GError **error);

/* The compiler's command, borrowed. */
const char *host_compiler_program(const HostCompiler *self);

/* Whether it is a clang++, and not a g++. */
gboolean host_compiler_is_clang(const HostCompiler *self);

/* Adds the flags that make this compiler accept CUDA code and, with `guards`, its sanitizers. */
void host_compiler_add_flags(const HostCompiler *self, gboolean guards, GStrvBuilder *command);
