/* Keeping initializers in step when members of a struct are deleted. */
#pragma once

#include "reducer/passes/pass.h"

/* Deletes the values that the sources and the launch give to the members which `gone` declares. */
void edit_drop_initializers(Edit *self, const View *view, const Node *gone);

/* Wherever the launch gives a value to the struct of `field`, leaves only that of the field. */
void edit_unwrap_arguments(Edit *self, const View *view, const Symbol *field);
