/* The shipped kernel on its own, and what the suspect's compiler makes of it. */
#pragma once

#include "report/desk.h"

/* Adds kernel.ptx, and kernel.sass if there is a disassembler. */
void listing_compile(const Desk *desk, Section *section);

/* Adds kernel.cu. For a fault of the program it holds its launch, and "checker" tells how cureduce
 * shows the fault in it. */
void listing_add_source(const Desk *desk, Section *section);
