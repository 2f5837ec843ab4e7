/* Lays out a language that is written in lines. Only white space that means nothing changes: every
 * statement keeps its line and its block, and fixed form its columns. */
#pragma once

#include "grammar/tree.h"

Source *indent_lines(const Tree *tree);
