/* Predefined macros: which of them a case depends on, and whether all sides agree on those. The
 * sides are to see what nvcc defines. NVRTC defines others, so it leaves code that tests them to
 * nvcc. The cpu side and libclang are given -D flags.
 *
 * The functions read the sources, and the user's headers that `flags` lead to. Conditions are not
 * evaluated, so a macro in a branch that is switched off counts too. */
#pragma once

#include "oracle/sides/toolkit.h"

/* Each kind is a bit, so that several can be asked for at once. */
typedef enum {
  MACRO_ARCH = 1 << 0,     /* __CUDA_ARCH__ and its like */
  MACRO_VERSION = 1 << 1,  /* the toolkit's version */
  MACRO_COMPILER = 1 << 2, /* tells nvcc from NVRTC */
  MACRO_HOST = 1 << 3,    /* nvcc has it from the host's compiler and headers, and NVRTC lacks it */
  MACRO_UNKNOWN = 1 << 4, /* any other reserved name in a condition; the sides may differ in it */
} MacroKind;

/* The name of a macro of one of these kinds that the sources depend on, as a new string; or
 * NULL. */
char *macros_find(const GPtrArray *sources, const char *const *flags, MacroKind kinds);

/* A new list of all such names. `sources` may be NULL. */
GStrv macros_list(const GPtrArray *sources, const char *const *flags, MacroKind kinds);

/* Whether the sides see nvcc's macros. They see NVRTC's if the toolkit has no nvcc, or if the flags
 * define __CUDACC_RTC__. */
gboolean macros_follow_nvcc(const Toolkit *toolkit, const char *const *flags);

/* The kinds that macros_add_definitions() defines. */
#define MACRO_DEFINABLE (MACRO_ARCH | MACRO_VERSION | MACRO_COMPILER)

/* Adds the -D flags that tell another compiler what the toolkit's own defines, given `flags` and an
 * `arch` such as "90a". They are the toolkit's version, and of the rest only `names`, since any
 * other would only change how libraries compile. __CUDA_ARCH__ is left to the caller. */
void macros_add_definitions(GStrvBuilder *builder, const char *const *names, const Toolkit *toolkit,
                            const char *const *flags, const char *arch);
