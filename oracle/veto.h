/* Keeps hopeless candidates from the oracle. libclang's diagnostics of the input are the baseline,
 * since it may not understand all that the real compiler does; a candidate may not add to them. */
#pragma once

#include "grammar/unit.h"

typedef struct Veto Veto;

/* Keeps nothing of the unit. */
Veto *veto_new(const Unit *input);
void veto_free(Veto *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Veto, veto_free)

/* Whether the candidate has a new error or, with `undefined`, a new warning of undefined behavior.
 * A candidate that libclang gave up on (NULL) is vetoed. */
gboolean veto_applies(const Veto *self, const Unit *candidate, gboolean undefined);

/* The first error in the unit's own sources, as "file:line: message"; or NULL. */
char *veto_first_error(const Unit *unit);
