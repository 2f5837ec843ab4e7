/* The part of a shell command that is sent: the compilers that it runs, and their flags.
 *
 *   command:  TOKEN=abc /opt/cuda-12.2/bin/nvcc -O3 -Iinc -DKEY=abc k.cu && ./a.out u:p@host
 *   excerpt:  nvcc (cuda-12.2) -O3
 *
 * Nothing is searched for secrets. The excerpt is put together from the few kinds of words that are
 * known to be a compiler's own, and all others are dropped. */
#pragma once

#include "grammar/source.h"

/* `files` are the shipped ones, of Source; a macro is named only if they use it. The excerpt is
 * empty if the command names no compiler. */
char *command_excerpt(const char *command, const GPtrArray *files);
