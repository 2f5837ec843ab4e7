/* The history: earlier best cases to roll back to, kept in the store. It has the input, and one
 * more each time that the case has shrunk by a fifth. So together they are at most five times as
 * large as the input. */
#pragma once

#include "reducer/store/store.h"

typedef struct {
  Store *store;
  GArray *checkpoints; /* of Checkpoint; the first is the input's */
} History;

/* Loads the history that earlier runs left in the store, which it borrows. */
History history_load(Store *store, const InterestingCase *input);
void history_clear(History *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(History, history_clear)

/* Keeps a copy of `checkpoint` if it is a fifth smaller than the last one kept. */
void history_offer(History *self, const Checkpoint *checkpoint);

/* A new array that borrows the history's cases, and then that of `checkpoint`. */
GPtrArray *history_cases(const History *self, const Checkpoint *checkpoint);

/* Gives `checkpoint` the case at `index`, and forgets the later ones. Its counts go on. */
void history_go_back(History *self, guint index, Checkpoint *checkpoint);
