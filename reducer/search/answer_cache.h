/* What the oracle said of each candidate, by its identity. Thread-safe.
 *
 * A script also rejects candidates while the GPU that it needs is gone. So a rejection is on
 * probation until a test that began after it has shown the failure. */
#pragma once

#include "oracle/judgement.h"

typedef struct AnswerCache AnswerCache;

AnswerCache *answer_cache_new(void);
void answer_cache_free(AnswerCache *self);

/* Whether the identity is known. If its case fails, `judgement` receives a reference. */
gboolean answer_cache_recall(AnswerCache *self, guint64 identity, Judgement **judgement);

/* A NULL judgement is a rejection. */
void answer_cache_add(AnswerCache *self, guint64 identity, Judgement *judgement);

/* The number of rejections so far; answer_cache_vouch() ends the probation of that many. */
guint answer_cache_mark(AnswerCache *self);
void answer_cache_vouch(AnswerCache *self, guint mark);

/* Forgets all but the rejections that were vouched for; with `wholly`, those too. */
void answer_cache_doubt(AnswerCache *self, gboolean wholly);

/* The latest of those rejections, to bytes and back. */
GBytes *answer_cache_encode(AnswerCache *self);
void answer_cache_decode(AnswerCache *self, GBytes *bytes);
