/* What is sent of a script's result: its files, and what the script printed for them. */
#pragma once

#include "reducer/rename.h"
#include "report/desk.h"

/* Adds the files under case/, "sources" and "output". With a `renaming`, the files are renamed too,
 * and the output follows. */
void scripted_ship(const Witness *witness, const Privacy *privacy, const Renaming *renaming,
                   Section *section);
