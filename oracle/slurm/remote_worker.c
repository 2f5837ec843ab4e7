#include "oracle/slurm/remote_worker.h"

#include "base/error.h"
#include "oracle/reexamine.h"
#include "oracle/slurm/job_signal.h"
#include "oracle/slurm/oracle_call.h"

void remote_worker_clear(RemoteWorker *self) { g_rw_lock_clear(&self->lock); }

Judgement *remote_worker_find_failure(const RemoteWorker *self, GCancellable *cancellable,
                                      GError **error) {
  g_autoptr(Judgement) now =
      reexamine_until(self->oracle, self->input, self->verdict, self->tries, cancellable, error);
  if (!now || now->verdict == self->verdict) return g_steal_pointer(&now);
  gboolean has_message = now->message && *now->message;
  return FAIL_NULL(error, ERROR_MACHINERY, "there the input gives %s, not %s%s%s",
                   verdict_name(now->verdict), verdict_name(self->verdict), has_message ? "\n" : "",
                   has_message ? now->message : "");
}

static gboolean call_oracle(Oracle *oracle, MessageKind kind, const OracleCall *call,
                            OracleReply *reply, GCancellable *cancellable, GError **error) {
  const Case *test_case = call->test_case;
  if (kind == MESSAGE_ADMITS) {
    reply->number = oracle->admits(oracle, test_case, call->goal);
  } else if (kind == MESSAGE_TRACE) {
    reply->items = oracle->trace(oracle, test_case, call->goal, call->probes, cancellable);
    reply->number = reply->items != NULL;
  } else if (kind == MESSAGE_SLICE) {
    g_autoptr(GArray) lines = oracle->slice(oracle, test_case, call->goal, cancellable);
    reply->items = lines ? g_bytes_new(lines->data, lines->len * sizeof(SliceLine)) : NULL;
    reply->number = lines != NULL;
  } else {
    Test *test = kind == MESSAGE_CONFIRM ? oracle->confirm : oracle->test;
    Answer answer;
    if (!test(oracle, test_case, call->goal, &answer, &reply->judgement, cancellable, error))
      return FALSE;
    reply->number = answer;
    /* Only the user's commands can turn a signal into an answer. */
    if (call->goal->verdict == VERDICT_INTERESTING && answer > ANSWER_GUARD_REJECTED)
      job_signal_await_delivery();
  }
  reply->extra_calls = g_atomic_int_and(&oracle->extra_calls, 0);
  return TRUE;
}

/* Examines the input for the head's `round`, under the write lock, since an oracle must run no test
 * meanwhile. If `judgement` is NULL, it does nothing where another thread has done that round. */
static gboolean examine_for_round(RemoteWorker *self, guint round, Judgement **judgement,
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
  g_auto(OracleCall) call = {0};
  g_auto(OracleReply) reply = {0};
  if (!oracle_call_deserialize(&call, request, error)) return NULL;
  if (request->kind == MESSAGE_EXAMINE)
    return examine_for_round(self, call.round, &reply.judgement, cancellable, error)
               ? oracle_reply_serialize(&reply)
               : NULL;
  if (request->kind != MESSAGE_ADMITS && (guint)g_atomic_int_get(&self->round) < call.round &&
      !examine_for_round(self, call.round, NULL, cancellable, error))
    return NULL;
  G_GNUC_UNUSED g_autoptr(GRWLockReaderLocker) shared = g_rw_lock_reader_locker_new(&self->lock);
  return call_oracle(self->oracle, request->kind, &call, &reply, cancellable, error)
             ? oracle_reply_serialize(&reply)
             : NULL;
}
