/* The formatter for languages that are written in lines: Fortran, Julia and Python. Only white
 * space that means nothing changes: every statement keeps its line and its block, and fixed form
 * its columns. */
#pragma once

#include "grammar/tree.h"

/* A new source with the tree's tokens and comments. */
Source *indent_lines(const Tree *tree);
