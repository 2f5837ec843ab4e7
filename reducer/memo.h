/* What the oracle said of each candidate, by its identity. Thread-safe.
 *
 * A script also rejects candidates while the GPU that it needs is gone. So a rejection is on
 * probation until a test that began after it has shown the failure. */
#pragma once

#include "oracle/judgement.h"

typedef struct Memo Memo;

Memo *memo_new(void);
void memo_free(Memo *self);

/* Whether the identity is known. If its case fails, `judgement` receives a reference. */
gboolean memo_recall(Memo *self, guint64 identity, Judgement **judgement);

/* A NULL judgement is a rejection. */
void memo_add(Memo *self, guint64 identity, Judgement *judgement);

/* The number of rejections so far; memo_vouch() ends the probation of that many. */
guint memo_mark(Memo *self);
void memo_vouch(Memo *self, guint mark);

/* Forgets all but the rejections that were vouched for; with `wholly`, those too. */
void memo_doubt(Memo *self, gboolean wholly);

/* The latest of those rejections, to bytes and back. */
GBytes *memo_encode(Memo *self);
void memo_decode(Memo *self, GBytes *bytes);
