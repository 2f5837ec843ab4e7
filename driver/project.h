/* What a project's folder and its build tell about the input. */
#pragma once

#include "driver/options.h"

/* Replaces each folder among the options' files by the C, C++ and CUDA files below it, but for
 * hidden folders, CMake's build folders and results. If the first is a folder, the main file is
 * chosen: one with a cureduce comment, else a .cu file with main(), else one with a kernel, else
 * any .cu file, else any file with main(). Fails with ERROR_INPUT. */
gboolean project_list_files(Options *options, GError **error);

/* Adds the -I, -D and -std of the main file's entry in --compile-commands, if that is given. Fails
 * with ERROR_INPUT. */
gboolean project_add_flags(Options *options, GError **error);

/* Whether it has the tokens `int main(`. */
gboolean project_has_main(Source *source);
