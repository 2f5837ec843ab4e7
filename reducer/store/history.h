/* Earlier best cases to go back to, kept in the store: the input, and one for each fifth that went
 * since. So together they are at most five times as large as the input. */
#pragma once

#include "reducer/store/store.h"

typedef struct {
  Store *store;
  GArray *checkpoints; /* the input's first */
} History;

/* With what earlier runs left in the store, which it borrows. */
History history_load(Store *store, const InterestingCase *input);
void history_clear(History *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(History, history_clear)

/* Keeps a copy if enough has gone since the last. */
void history_offer(History *self, const Checkpoint *checkpoint);

/* The cases, borrowed, and then that of `checkpoint`. */
GPtrArray *history_cases(const History *self, const Checkpoint *checkpoint);

/* Gives `checkpoint` the case at `index`, and forgets the later ones. Its counts go on. */
void history_go_back(History *self, guint index, Checkpoint *checkpoint);
