/* A folder as the input: which of its files are sources, and which of those is the main file. */
#pragma once

#include "driver/options.h"

/* Replaces each folder among the options' files by the C, C++ and CUDA files below it, skipping
 * hidden folders, CMake's build folders and results. If the first is a folder, the main file is
 * chosen: one with a cureduce comment, else a .cu file with main(), else one with a kernel, else
 * any .cu file, else any file with main(). Fails with ERROR_INPUT. */
gboolean source_folder_expand(Options *options, GError **error);
