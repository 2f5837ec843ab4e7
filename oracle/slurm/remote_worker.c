#include "oracle/slurm/remote_worker.h"

#include "base/error.h"
#include "oracle/slurm/query.h"

/* When Slurm ends a job, a script may get the signal a moment before its worker does. */
enum { SIGNAL_MICROSECONDS = 50000 };

void remote_worker_clear(RemoteWorker *self) { g_rw_lock_clear(&self->lock); }

Judgement *remote_worker_find_failure(const RemoteWorker *self, GCancellable *cancellable,
                                      GError **error) {
  for (guint tries = 1;; tries++) {
    g_autoptr(Judgement) now = self->oracle->examine(self->oracle, self->input, cancellable, error);
    if (!now || now->verdict == self->verdict) return g_steal_pointer(&now);
    if (tries < self->tries) continue;
    gboolean said = now->message && *now->message;
    return FAIL_NULL(error, ERROR_MACHINERY, "there the input gives %s, not %s%s%s",
                     verdict_name(now->verdict), verdict_name(self->verdict), said ? "\n" : "",
                     said ? now->message : "");
  }
}

static gboolean consult(Oracle *oracle, MessageKind kind, const Query *query, Reply *reply,
                        GCancellable *cancellable, GError **error) {
  const Case *subject = query->subject;
  if (kind == MESSAGE_ADMITS) {
    reply->number = oracle->admits(oracle, subject, query->goal);
  } else if (kind == MESSAGE_TRACE) {
    reply->items = oracle->trace(oracle, subject, query->goal, query->probes, cancellable);
    reply->number = reply->items != NULL;
  } else if (kind == MESSAGE_SLICE) {
    g_autoptr(GArray) lines = oracle->slice(oracle, subject, query->goal, cancellable);
    reply->items = lines ? g_bytes_new(lines->data, lines->len * sizeof(SliceLine)) : NULL;
    reply->number = lines != NULL;
  } else {
    Test *test = kind == MESSAGE_CONFIRM ? oracle->confirm : oracle->test;
    Answer answer;
    if (!test(oracle, subject, query->goal, &answer, &reply->judgement, cancellable, error))
      return FALSE;
    reply->number = answer;
    if (query->goal->verdict == VERDICT_INTERESTING && answer > ANSWER_GUARD_REJECTED)
      g_usleep(SIGNAL_MICROSECONDS);
  }
  reply->extra_calls = g_atomic_int_and(&oracle->extra_calls, 0);
  return TRUE;
}

/* An oracle examines only while it runs no test. `judgement` is NULL if none is wanted. */
static gboolean catch_up(RemoteWorker *self, guint round, Judgement **judgement,
                         GCancellable *cancellable, GError **error) {
  G_GNUC_UNUSED g_autoptr(GRWLockWriterLocker) alone = g_rw_lock_writer_locker_new(&self->lock);
  if (!judgement && self->round >= round) return TRUE;
  g_autoptr(Judgement) found = remote_worker_find_failure(self, cancellable, error);
  g_atomic_int_set(&self->round, found ? round : 0);
  if (!found) return FALSE;
  if (judgement) *judgement = g_steal_pointer(&found);
  return TRUE;
}

Message *remote_worker_answer(RemoteWorker *self, const Message *request, GCancellable *cancellable,
                              GError **error) {
  g_auto(Query) query = {0};
  g_auto(Reply) reply = {0};
  if (!query_unpack(&query, request, error)) return NULL;
  if (request->kind == MESSAGE_EXAMINE)
    return catch_up(self, query.round, &reply.judgement, cancellable, error) ? reply_pack(&reply)
                                                                             : NULL;
  if (request->kind != MESSAGE_ADMITS && (guint)g_atomic_int_get(&self->round) < query.round &&
      !catch_up(self, query.round, NULL, cancellable, error))
    return NULL;
  G_GNUC_UNUSED g_autoptr(GRWLockReaderLocker) shared = g_rw_lock_reader_locker_new(&self->lock);
  return consult(self->oracle, request->kind, &query, &reply, cancellable, error)
             ? reply_pack(&reply)
             : NULL;
}
