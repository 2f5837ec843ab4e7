#include "oracle/slurm/worker_pool.h"

#include "base/error.h"
#include "oracle/slurm/worker_connection.h"

enum {
  MOST_LOSSES = 5,        /* workers lost with one request, before that counts as the cause */
  MOST_FAILED_STARTS = 4, /* failed starts in a row, before no worker is expected in a seat */
  MOST_BURSTS = 3,        /* bursts of failed requests, before a worker is replaced */
  MOST_DOUBLINGS = 8      /* of a pause, or of the time to start */
};

/* As fractions of `silent_seconds`: the first pause between starts, and a worker's backoff after a
 * failed request. During its backoff, other workers are preferred. */
#define FIRST_PAUSE (1.0 / 60)
#define BACKOFF (1.0 / 6)

enum { LAST_CALL_GRACE_SECONDS = 5 };

/* A request that was sent to a worker. */
typedef struct {
  gboolean done;
  Message *reply; /* NULL if the worker was lost */
} PendingCall;

/* A seat for one worker, with a thread that keeps it filled. The pool's lock guards all members. */
typedef struct {
  WorkerPool *worker_pool;
  GThread *thread;
  gboolean retired;
  GCancellable *ending;          /* cancelled to end the present worker */
  const char *reason;            /* why it was cancelled */
  const WorkerConnection *ready; /* while it takes requests */
  GHashTable *calls;             /* of PendingCall by id; NULL if the caller has given up */
  guint64 last_id;
  guint failed_starts, failure_bursts;
  gint64 last_burst;
} Seat;

typedef struct {
  GCancellable *cancellable;
  gulong handler;
} Waker;

struct WorkerPool {
  WorkerPoolSettings settings;
  char *build_id;
  GMutex lock;
  GCond changed; /* signalled for every change that a thread may be waiting for */
  Waker stopping;
  GPtrArray *seats;
  Message *setup;
  gboolean started;
  Message *first_answer;
  guint first_slots;
  GError *last_loss; /* why the last worker went, or did not come */
  guint64 last_id;
};

#define LOCK(worker_pool)                                                                          \
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(worker_pool)->lock)

static Seat *seat_at(const WorkerPool *self, guint index) { return self->seats->pdata[index]; }

static double seconds_since(gint64 time) {
  return (double)(g_get_monotonic_time() - time) / G_USEC_PER_SEC;
}

#define FOREVER G_MAXINT64

static gint64 time_after(gint64 time, double seconds) {
  return time + (gint64)(seconds * G_USEC_PER_SEC) + 1;
}

/* With the lock held: waits until `changed` is signalled, or at most until the time `end`. */
static void wait_for_change(WorkerPool *self, gint64 end) {
  if (end == FOREVER)
    g_cond_wait(&self->changed, &self->lock);
  else
    g_cond_wait_until(&self->changed, &self->lock, end);
}

static void wake_waiters(G_GNUC_UNUSED GCancellable *cancellable, gpointer data) {
  WorkerPool *self = data;
  LOCK(self);
  g_cond_broadcast(&self->changed);
}

/* Makes a cancellable, which may be NULL, end all waits for a change. The pool's lock must not be
 * held while a Waker is made or cleared. */
static Waker waker_start(WorkerPool *self, GCancellable *cancellable) {
  return (Waker){
      cancellable,
      cancellable ? g_cancellable_connect(cancellable, G_CALLBACK(wake_waiters), self, NULL) : 0};
}

static void waker_clear(Waker *self) { g_cancellable_disconnect(self->cancellable, self->handler); }
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Waker, waker_clear)

#define WAKE_ON(worker_pool, cancellable)                                                          \
  G_GNUC_UNUSED g_auto(Waker) waker = waker_start(worker_pool, cancellable)

static void end_worker(Seat *self, const char *reason) {
  self->reason = reason;
  self->ready = NULL;
  g_cancellable_cancel(self->ending);
  g_cond_broadcast(&self->worker_pool->changed);
}

/* When the worker's backoff ends or ended; 0 if it has had none. */
static gint64 backoff_end(const Seat *self) {
  return self->failure_bursts
             ? time_after(self->last_burst, BACKOFF * self->worker_pool->settings.silent_seconds)
             : 0;
}

static gboolean is_in_backoff(const Seat *self) {
  return g_get_monotonic_time() < backoff_end(self);
}

/* Counts a failed request; those during one backoff count as one burst. A job may have waited hours
 * in Slurm's queue, so a burst or two do not end it. */
static void note_failure(Seat *self) {
  if (is_in_backoff(self)) return;
  gboolean forgotten = seconds_since(self->last_burst) > self->worker_pool->settings.silent_seconds;
  self->failure_bursts = forgotten ? 1 : self->failure_bursts + 1;
  self->last_burst = g_get_monotonic_time();
  if (self->failure_bursts == MOST_BURSTS) end_worker(self, "its tests keep failing");
}

static void deliver(Seat *self, Message *reply) {
  LOCK(self->worker_pool);
  PendingCall *call = g_hash_table_lookup(self->calls, GSIZE_TO_POINTER(reply->id));
  g_hash_table_remove(self->calls, GSIZE_TO_POINTER(reply->id));
  if (call && reply->kind == MESSAGE_FAILURE) note_failure(self);
  if (call)
    *call = (PendingCall){TRUE, reply};
  else
    message_free(reply);
  g_cond_broadcast(&self->worker_pool->changed);
}

static gboolean send_setup(Seat *self, WorkerConnection *connection, GError **error) {
  WorkerPool *worker_pool = self->worker_pool;
  g_mutex_lock(&worker_pool->lock);
  channel_send(connection->srun.channel, message_copy(worker_pool->setup, 0));
  g_mutex_unlock(&worker_pool->lock);
  g_autoptr(Message) answer = worker_connection_receive(connection, error);
  if (answer && answer->kind == MESSAGE_FAILURE)
    return g_propagate_error(error, message_to_error(answer)), FALSE;
  if (!answer) return FALSE;
  LOCK(worker_pool);
  if (!worker_pool->started) {
    worker_pool->first_answer = g_steal_pointer(&answer);
    worker_pool->first_slots = connection->slots;
  }
  worker_pool->started = TRUE;
  self->ready = connection;
  self->failed_starts = self->failure_bursts = 0;
  g_cond_broadcast(&worker_pool->changed);
  return TRUE;
}

static gboolean lose_call(G_GNUC_UNUSED gpointer id, gpointer call, G_GNUC_UNUSED gpointer data) {
  if (call) ((PendingCall *)call)->done = TRUE;
  return TRUE;
}

/* Runs one worker until it is lost, and returns why. `served` receives whether it got as far as
 * taking requests. */
static GError *run_worker_connection(Seat *self,
                                     const WorkerConnectionSettings *connection_settings,
                                     gboolean *served) {
  GError *cause = NULL;
  WorkerConnection connection;
  *served = worker_connection_start(&connection, connection_settings, &cause) &&
            send_setup(self, &connection, &cause);
  for (Message *reply; *served && (reply = worker_connection_receive(&connection, &cause));)
    deliver(self, reply);
  g_mutex_lock(&self->worker_pool->lock);
  self->ready = NULL;
  g_hash_table_foreach_remove(self->calls, lose_call, NULL);
  if (self->reason) {
    g_error_free(cause);
    cause = g_error_new_literal(CUREDUCE_ERROR, ERROR_MACHINERY, g_steal_pointer(&self->reason));
  }
  g_cond_broadcast(&self->worker_pool->changed);
  g_mutex_unlock(&self->worker_pool->lock);
  worker_connection_end(&connection, &cause);
  return cause;
}

/* Whether an error is the first worker's refusal of the input, which another worker would
 * repeat. */
static gboolean is_final(const WorkerPool *self, const GError *cause) {
  return !self->started && (g_error_matches(cause, CUREDUCE_ERROR, ERROR_INPUT) ||
                            g_error_matches(cause, CUREDUCE_ERROR, ERROR_UNCHECKED));
}

/* With the lock held. Once the pool is stopping, the pause lasts until the seat is retired. */
static void pause_between_starts(Seat *self, double seconds) {
  for (gint64 end = time_after(g_get_monotonic_time(), seconds); !self->retired;) {
    if (g_cancellable_is_cancelled(self->worker_pool->settings.stopping)) end = FOREVER;
    if (g_get_monotonic_time() >= end) return;
    wait_for_change(self->worker_pool, end);
  }
}

/* A seat's thread: starts one worker after another, until the seat is retired. */
static gpointer keep_filled(gpointer data) {
  Seat *self = data;
  WorkerPool *worker_pool = self->worker_pool;
  const WorkerPoolSettings *settings = &worker_pool->settings;
  LOCK(worker_pool);
  for (guint late_starts = 0; !self->retired;) {
    g_cancellable_reset(self->ending);
    WorkerConnectionSettings connection_settings = {&settings->plan,
                                                    settings->program,
                                                    worker_pool->build_id,
                                                    settings->start_seconds *
                                                        (1 << MIN(late_starts, MOST_DOUBLINGS)),
                                                    settings->silent_seconds,
                                                    !worker_pool->started,
                                                    self->ending};
    gboolean served;
    g_mutex_unlock(&worker_pool->lock);
    g_autoptr(GError) cause = run_worker_connection(self, &connection_settings, &served);
    g_mutex_lock(&worker_pool->lock);
    gboolean late = !served && g_error_matches(cause, CUREDUCE_ERROR, ERROR_TIMEOUT);
    late_starts = late ? late_starts + 1 : 0;
    self->failed_starts += !served;
    g_cond_broadcast(&worker_pool->changed);
    if (self->retired) break;
    g_clear_error(&worker_pool->last_loss);
    worker_pool->last_loss = g_error_copy(cause);
    if ((self->retired = is_final(worker_pool, cause))) break;
    g_autofree char *notice =
        g_strdup_printf("cureduce: %s\nAsking Slurm for another worker.", cause->message);
    if (settings->say && !g_cancellable_is_cancelled(settings->stopping) &&
        self->failed_starts <= MOST_FAILED_STARTS)
      settings->say(notice);
    double pause =
        FIRST_PAUSE * settings->silent_seconds * (1 << MIN(self->failed_starts, MOST_DOUBLINGS));
    pause_between_starts(self, pause);
  }
  return NULL;
}

static void seat_free(gpointer data) {
  Seat *self = data;
  g_thread_join(self->thread);
  g_hash_table_unref(self->calls);
  g_object_unref(self->ending);
  g_free(self);
}

WorkerPool *worker_pool_new(const WorkerPoolSettings *settings) {
  WorkerPool *self = g_new(WorkerPool, 1);
  *self = (WorkerPool){*settings, message_build_id(),
                       .seats = g_ptr_array_new_with_free_func(seat_free)};
  g_mutex_init(&self->lock);
  g_cond_init(&self->changed);
  self->stopping = waker_start(self, settings->stopping);
  return self;
}

static void retire_all_but(WorkerPool *self, const Seat *kept) {
  for (guint i = 0; i < self->seats->len; i++) {
    Seat *seat = seat_at(self, i);
    if (seat == kept) continue;
    seat->retired = TRUE;
    end_worker(seat, "it was let go");
  }
}

void worker_pool_free(WorkerPool *self) {
  waker_clear(&self->stopping);
  g_mutex_lock(&self->lock);
  retire_all_but(self, NULL);
  g_mutex_unlock(&self->lock);
  g_ptr_array_unref(self->seats);
  g_clear_pointer(&self->setup, message_free);
  g_clear_pointer(&self->first_answer, message_free);
  g_clear_error(&self->last_loss);
  g_cond_clear(&self->changed);
  g_mutex_clear(&self->lock);
  srun_plan_clear(&self->settings.plan);
  g_free(self->build_id);
  g_free(self);
}

void worker_pool_grow(WorkerPool *self, guint count, const Message *setup) {
  LOCK(self);
  g_clear_pointer(&self->setup, message_free);
  self->setup = message_copy(setup, 0);
  while (self->seats->len < count) {
    Seat *seat = g_new(Seat, 1);
    *seat = (Seat){self, .ending = g_cancellable_new(), .calls = g_hash_table_new(NULL, NULL)};
    g_ptr_array_add(self->seats, seat);
    seat->thread = g_thread_new("worker pool", keep_filled, seat);
  }
}

/* Whether a worker is there, or may still come. */
static gboolean may_have_worker(const WorkerPool *self, GError **error) {
  gboolean stopping = g_cancellable_is_cancelled(self->settings.stopping);
  for (guint i = 0; i < self->seats->len; i++) {
    const Seat *seat = seat_at(self, i);
    if (seat->ready || (!stopping && !seat->retired && seat->failed_starts < MOST_FAILED_STARTS))
      return TRUE;
  }
  if (g_cancellable_set_error_if_cancelled(self->settings.stopping, error)) return FALSE;
  return FAIL(error, is_final(self, self->last_loss) ? self->last_loss->code : ERROR_MACHINERY,
              "%s", self->last_loss->message);
}

Message *worker_pool_start(WorkerPool *self, const Message *setup, guint *slots,
                           GCancellable *cancellable, GError **error) {
  worker_pool_grow(self, 1, setup);
  WAKE_ON(self, cancellable);
  LOCK(self);
  while (!self->started && !g_cancellable_set_error_if_cancelled(cancellable, error) &&
         may_have_worker(self, error))
    wait_for_change(self, FOREVER);
  *slots = self->first_slots;
  return g_steal_pointer(&self->first_answer);
}

static double load_of(const Seat *self) {
  return (double)g_hash_table_size(self->calls) / self->ready->slots;
}

/* Workers take turns, so that repeats of one test try several nodes. */
static gboolean is_better(const Seat *self, const Seat *other) {
  if (is_in_backoff(self) != is_in_backoff(other)) return is_in_backoff(other);
  if (load_of(self) != load_of(other)) return load_of(self) < load_of(other);
  return self->last_id < other->last_id;
}

/* The least busy worker. One that is in its backoff is chosen only if all are. */
static Seat *choose_seat(const WorkerPool *self) {
  Seat *best = NULL;
  for (guint i = 0; i < self->seats->len; i++) {
    Seat *seat = seat_at(self, i);
    if (seat->ready && (!best || is_better(seat, best))) best = seat;
  }
  return best;
}

/* When the next backoff ends, after which choose_seat() may choose another worker. */
static gint64 next_backoff_end(const WorkerPool *self) {
  gint64 end = FOREVER;
  for (guint i = 0; i < self->seats->len; i++)
    if (is_in_backoff(seat_at(self, i))) end = MIN(end, backoff_end(seat_at(self, i)));
  return end;
}

typedef struct {
  GCancellable *cancellable;
  double timeout;
  double grace; /* seconds that it still waits for an answer once it is cancelled */
} Caller;

/* With the lock held: sends a request to one worker, and waits. The call is not done if its caller
 * gave up, for the reason in `error`. */
static PendingCall exchange(Seat *self, const Message *request, const Caller *caller,
                            GError **error) {
  WorkerPool *worker_pool = self->worker_pool;
  PendingCall call = {0};
  guint64 id = self->last_id = ++worker_pool->last_id;
  g_hash_table_insert(self->calls, GSIZE_TO_POINTER(id), &call);
  channel_send(self->ready->srun.channel, message_copy(request, id));
  gint64 end = caller->timeout ? time_after(g_get_monotonic_time(), caller->timeout) : FOREVER;
  while (!call.done && !g_cancellable_is_cancelled(caller->cancellable)) {
    if (g_get_monotonic_time() >= end) {
      end_worker(self, "a test on it does not end");
      end = FOREVER;
    }
    wait_for_change(worker_pool, end);
  }
  if (call.done) return call;

  g_autoptr(Message) cancel = message_new(MESSAGE_CANCEL, NULL);
  if (self->ready) channel_send(self->ready->srun.channel, message_copy(cancel, id));
  end = time_after(g_get_monotonic_time(), caller->grace);
  while (!call.done && g_get_monotonic_time() < end) wait_for_change(worker_pool, end);
  if (call.done) return call;
  g_hash_table_insert(self->calls, GSIZE_TO_POINTER(id), NULL);
  g_cancellable_set_error_if_cancelled(caller->cancellable, error);
  return call;
}

/* With the lock held: sends a request to one worker after another, until one answers. */
static Message *call_anyone(WorkerPool *self, const Message *request, const Caller *caller,
                            GError **error) {
  for (guint losses = 0; !g_cancellable_set_error_if_cancelled(caller->cancellable, error) &&
                         may_have_worker(self, error);) {
    gint64 next_choice = next_backoff_end(self);
    Seat *seat = choose_seat(self);
    if (!seat || load_of(seat) >= 1) {
      wait_for_change(self, next_choice);
      continue;
    }
    g_autofree char *node = g_strdup(seat->ready->node);
    PendingCall call = exchange(seat, request, caller, error);
    g_autoptr(Message) reply = call.reply;
    if (!call.done || (reply && reply->kind == MESSAGE_ANSWER)) return g_steal_pointer(&reply);
    losses++;
    if (!reply && losses == MOST_LOSSES)
      return FAIL_NULL(
          error, ERROR_MACHINERY,
          "%u workers in a row were lost during one test, the last on %s; do they have "
          "enough memory and time?",
          losses, node);
    const Seat *other = choose_seat(self);
    if (reply && (losses == MOST_LOSSES || !other || is_in_backoff(other))) {
      g_propagate_prefixed_error(error, message_to_error(reply), "on %s: ", node);
      return NULL;
    }
  }
  return NULL;
}

Message *worker_pool_call(WorkerPool *self, const Message *request, double timeout,
                          GCancellable *cancellable, GError **error) {
  WAKE_ON(self, cancellable);
  LOCK(self);
  return call_anyone(self, request, &(Caller){cancellable, timeout, 0}, error);
}

Message *worker_pool_call_last(WorkerPool *self, const Message *request, GCancellable *cancellable,
                               GError **error) {
  WAKE_ON(self, cancellable);
  LOCK(self);
  const Seat *kept = choose_seat(self);
  retire_all_but(self, kept ? kept : seat_at(self, 0));
  return call_anyone(self, request, &(Caller){cancellable, 0, LAST_CALL_GRACE_SECONDS}, error);
}

Message *worker_pool_try(WorkerPool *self, const Message *request) {
  LOCK(self);
  Seat *seat = choose_seat(self);
  g_autoptr(Message) reply =
      seat ? exchange(seat, request, &(Caller){.cancellable = self->settings.stopping}, NULL).reply
           : NULL;
  return reply && reply->kind == MESSAGE_ANSWER ? g_steal_pointer(&reply) : NULL;
}
