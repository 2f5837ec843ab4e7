/* Tells from a linker's errors which libraries a program lacks. */
#pragma once

/* Returns the flags that would link what `output` says is undefined, such as "-lcublas -lcuda"; or
 * "-lNAME" for a library that is not known here. NULL if nothing is undefined. The caller frees
 * it. */
char *missing_libraries(const char *output);
