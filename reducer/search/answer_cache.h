/* The answer cache: what the oracle said of each candidate, by the hash of its tokens (Measure's
 * `identity`). Thread-safe.
 *
 * A script also rejects candidates while the GPU that it needs is gone. So a rejection is *trusted*
 * only once a test that began after it was interesting. */
#pragma once

#include "oracle/judgement.h"

typedef struct AnswerCache AnswerCache;

AnswerCache *answer_cache_new(void);
void answer_cache_free(AnswerCache *self);

/* Whether the identity is known. If its case was interesting, `judgement` receives a reference. */
gboolean answer_cache_recall(AnswerCache *self, guint64 identity, Judgement **judgement);

/* Remembers an answer, with a reference to the judgement. A NULL judgement is a rejection. */
void answer_cache_add(AnswerCache *self, guint64 identity, Judgement *judgement);

/* The number of rejections so far. Take it before a test starts. */
guint answer_cache_mark(AnswerCache *self);

/* Trusts the rejections before `mark`, since the test that started there was interesting. */
void answer_cache_trust(AnswerCache *self, guint mark);

/* Forgets all answers but the trusted rejections. */
void answer_cache_forget_untrusted(AnswerCache *self);

/* Forgets all answers. */
void answer_cache_forget_all(AnswerCache *self);

/* The latest trusted rejections, to bytes and back. */
GBytes *answer_cache_encode(AnswerCache *self);
void answer_cache_decode(AnswerCache *self, GBytes *bytes);
