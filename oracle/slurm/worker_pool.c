#include "oracle/slurm/worker_pool.h"

#include "base/error.h"
#include "oracle/slurm/worker_connection.h"

enum {
  MOST_LOSSES = 5,   /* of workers that had one request, which then seems to be the cause */
  MOST_MISSES = 4,   /* starts in a row that came to nothing, before a place counts as hopeless */
  MOST_STRIKES = 3,  /* spells of failed requests, before a worker is replaced */
  MOST_DOUBLINGS = 8 /* of a pause, or of the time to start */
};

/* As shares of `silent_seconds`: the first pause between starts, and a worker's rest after it has
 * failed a request. */
#define FIRST_PAUSE (1.0 / 60)
#define REST (1.0 / 6)

enum { WRAPPING_UP_SECONDS = 5, WAIT_MICROSECONDS = 50000 };

/* A request that a worker has. */
typedef struct {
  gboolean done;
  Message *reply; /* NULL if the worker was lost */
} Call;

/* A place for one worker, with a thread that keeps it filled. All is under the worker pool's lock.
 */
typedef struct {
  WorkerPool *worker_pool;
  GThread *thread;
  gboolean dismissed;
  GCancellable *ending;          /* of the present worker */
  const char *reason;            /* for that */
  const WorkerConnection *ready; /* while it takes requests */
  GHashTable *calls;             /* by id; to NULL for one that nobody waits for any more */
  guint64 last_id;
  guint misses, strikes;
  gint64 struck;
} Place;

struct WorkerPool {
  WorkerPoolSettings settings;
  char *dialect;
  GMutex lock;
  GCond changed;
  GPtrArray *places;
  Message *setup;
  gboolean started;
  Message *first_answer;
  guint first_slots;
  GError *trouble; /* why the last worker went, or did not come */
  guint64 last_id;
};

#define LOCK(worker_pool)                                                                          \
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(worker_pool)->lock)

static Place *place_at(const WorkerPool *self, guint index) { return self->places->pdata[index]; }

static double seconds_since(gint64 time) {
  return (double)(g_get_monotonic_time() - time) / G_USEC_PER_SEC;
}

static void wait_for_change(WorkerPool *self) {
  g_cond_wait_until(&self->changed, &self->lock, g_get_monotonic_time() + WAIT_MICROSECONDS);
}

static void give_up_on(Place *self, const char *reason) {
  self->reason = reason;
  self->ready = NULL;
  g_cancellable_cancel(self->ending);
}

static gboolean is_resting(const Place *self) {
  return self->strikes &&
         seconds_since(self->struck) < REST * self->worker_pool->settings.silent_seconds;
}

/* A place in the queue may have taken hours to get, so a failure or two do not cost it. */
static void strike(Place *self) {
  if (is_resting(self)) return;
  gboolean forgotten = seconds_since(self->struck) > self->worker_pool->settings.silent_seconds;
  self->strikes = forgotten ? 1 : self->strikes + 1;
  self->struck = g_get_monotonic_time();
  if (self->strikes == MOST_STRIKES) give_up_on(self, "its tests keep failing");
}

static void deliver(Place *self, Message *reply) {
  LOCK(self->worker_pool);
  Call *call = g_hash_table_lookup(self->calls, GSIZE_TO_POINTER(reply->id));
  g_hash_table_remove(self->calls, GSIZE_TO_POINTER(reply->id));
  if (call && reply->kind == MESSAGE_FAILURE) strike(self);
  if (call)
    *call = (Call){TRUE, reply};
  else
    message_free(reply);
  g_cond_broadcast(&self->worker_pool->changed);
}

static gboolean brief(Place *self, WorkerConnection *connection, GError **error) {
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
  self->misses = self->strikes = 0;
  g_cond_broadcast(&worker_pool->changed);
  return TRUE;
}

static gboolean lose_call(G_GNUC_UNUSED gpointer id, gpointer call, G_GNUC_UNUSED gpointer data) {
  if (call) ((Call *)call)->done = TRUE;
  return TRUE;
}

/* Runs one worker until it is lost, and says why. `served` receives whether it got as far as taking
 * requests. */
static GError *run_worker_connection(Place *self, const WorkerConnectionTerms *terms,
                                     gboolean *served) {
  GError *cause = NULL;
  WorkerConnection connection;
  *served = worker_connection_start(&connection, terms, &cause) && brief(self, &connection, &cause);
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

/* What the first worker says of the input will not change with another. */
static gboolean is_final(const WorkerPool *self, const GError *cause) {
  return !self->started && (g_error_matches(cause, CUREDUCE_ERROR, ERROR_INPUT) ||
                            g_error_matches(cause, CUREDUCE_ERROR, ERROR_UNCHECKED));
}

static gpointer keep_filled(gpointer data) {
  Place *self = data;
  WorkerPool *worker_pool = self->worker_pool;
  const WorkerPoolSettings *settings = &worker_pool->settings;
  LOCK(worker_pool);
  for (guint waits = 0; !self->dismissed;) {
    g_cancellable_reset(self->ending);
    WorkerConnectionTerms terms = {&settings->plan,
                                   settings->program,
                                   worker_pool->dialect,
                                   settings->start_seconds * (1 << MIN(waits, MOST_DOUBLINGS)),
                                   settings->silent_seconds,
                                   !worker_pool->started,
                                   self->ending};
    gboolean served;
    g_mutex_unlock(&worker_pool->lock);
    g_autoptr(GError) cause = run_worker_connection(self, &terms, &served);
    g_mutex_lock(&worker_pool->lock);
    gboolean late = !served && g_error_matches(cause, CUREDUCE_ERROR, ERROR_TIMEOUT);
    waits = late ? waits + 1 : 0;
    self->misses += !served;
    if (self->dismissed) break;
    g_clear_error(&worker_pool->trouble);
    worker_pool->trouble = g_error_copy(cause);
    if ((self->dismissed = is_final(worker_pool, cause))) break;
    g_autofree char *news =
        g_strdup_printf("cureduce: %s\nAsking Slurm for another worker.", cause->message);
    if (settings->say && !g_cancellable_is_cancelled(settings->stopping) &&
        self->misses <= MOST_MISSES)
      settings->say(news);
    double pause =
        FIRST_PAUSE * settings->silent_seconds * (1 << MIN(self->misses, MOST_DOUBLINGS));
    for (gint64 start = g_get_monotonic_time();
         !self->dismissed &&
         (seconds_since(start) < pause || g_cancellable_is_cancelled(settings->stopping));)
      wait_for_change(worker_pool);
  }
  return NULL;
}

static void place_free(gpointer data) {
  Place *self = data;
  g_thread_join(self->thread);
  g_hash_table_unref(self->calls);
  g_object_unref(self->ending);
  g_free(self);
}

WorkerPool *worker_pool_new(const WorkerPoolSettings *settings) {
  WorkerPool *self = g_new(WorkerPool, 1);
  *self = (WorkerPool){*settings, message_build_id(),
                       .places = g_ptr_array_new_with_free_func(place_free)};
  g_mutex_init(&self->lock);
  g_cond_init(&self->changed);
  return self;
}

static void dismiss_all_but(WorkerPool *self, const Place *kept) {
  for (guint i = 0; i < self->places->len; i++) {
    Place *place = place_at(self, i);
    if (place == kept) continue;
    place->dismissed = TRUE;
    give_up_on(place, "it was let go");
  }
}

void worker_pool_free(WorkerPool *self) {
  g_mutex_lock(&self->lock);
  dismiss_all_but(self, NULL);
  g_mutex_unlock(&self->lock);
  g_ptr_array_unref(self->places);
  g_clear_pointer(&self->setup, message_free);
  g_clear_pointer(&self->first_answer, message_free);
  g_clear_error(&self->trouble);
  g_cond_clear(&self->changed);
  g_mutex_clear(&self->lock);
  srun_plan_clear(&self->settings.plan);
  g_free(self->dialect);
  g_free(self);
}

void worker_pool_grow(WorkerPool *self, guint count, const Message *setup) {
  LOCK(self);
  g_clear_pointer(&self->setup, message_free);
  self->setup = message_copy(setup, 0);
  while (self->places->len < count) {
    Place *place = g_new(Place, 1);
    *place = (Place){self, .ending = g_cancellable_new(), .calls = g_hash_table_new(NULL, NULL)};
    g_ptr_array_add(self->places, place);
    place->thread = g_thread_new("crew", keep_filled, place);
  }
}

/* Whether a worker is there, or may still come. */
static gboolean has_hope(const WorkerPool *self, GError **error) {
  gboolean stopping = g_cancellable_is_cancelled(self->settings.stopping);
  for (guint i = 0; i < self->places->len; i++) {
    const Place *place = place_at(self, i);
    if (place->ready || (!stopping && !place->dismissed && place->misses < MOST_MISSES))
      return TRUE;
  }
  if (g_cancellable_set_error_if_cancelled(self->settings.stopping, error)) return FALSE;
  return FAIL(error, is_final(self, self->trouble) ? self->trouble->code : ERROR_MACHINERY, "%s",
              self->trouble->message);
}

Message *worker_pool_start(WorkerPool *self, const Message *setup, guint *slots,
                           GCancellable *cancellable, GError **error) {
  worker_pool_grow(self, 1, setup);
  LOCK(self);
  while (!self->started && !g_cancellable_set_error_if_cancelled(cancellable, error) &&
         has_hope(self, error))
    wait_for_change(self);
  *slots = self->first_slots;
  return g_steal_pointer(&self->first_answer);
}

static double load_of(const Place *self) {
  return (double)g_hash_table_size(self->calls) / self->ready->slots;
}

/* Workers take turns, so that repeats of one test try several nodes. */
static gboolean is_better(const Place *self, const Place *other) {
  if (is_resting(self) != is_resting(other)) return is_resting(other);
  if (load_of(self) != load_of(other)) return load_of(self) < load_of(other);
  return self->last_id < other->last_id;
}

/* The least busy worker, and one that is resting only if all are. */
static Place *choose_place(const WorkerPool *self) {
  Place *best = NULL;
  for (guint i = 0; i < self->places->len; i++) {
    Place *place = place_at(self, i);
    if (place->ready && (!best || is_better(place, best))) best = place;
  }
  return best;
}

typedef struct {
  GCancellable *cancellable;
  double timeout;
  double grace; /* for which it still waits for an answer once it is cancelled */
} Caller;

/* With the lock held. The call is not done if its caller gave up, for the reason in `error`. */
static Call exchange(Place *self, const Message *request, const Caller *caller, GError **error) {
  WorkerPool *worker_pool = self->worker_pool;
  Call call = {0};
  guint64 id = self->last_id = ++worker_pool->last_id;
  g_hash_table_insert(self->calls, GSIZE_TO_POINTER(id), &call);
  channel_send(self->ready->srun.channel, message_copy(request, id));
  gint64 start = g_get_monotonic_time();
  for (; !call.done && !g_cancellable_is_cancelled(caller->cancellable);
       wait_for_change(worker_pool))
    if (caller->timeout && seconds_since(start) > caller->timeout)
      give_up_on(self, "a test on it does not end");
  if (call.done) return call;

  g_autoptr(Message) cancel = message_new(MESSAGE_CANCEL, NULL);
  if (self->ready) channel_send(self->ready->srun.channel, message_copy(cancel, id));
  for (start = g_get_monotonic_time(); !call.done && seconds_since(start) < caller->grace;)
    wait_for_change(worker_pool);
  if (call.done) return call;
  g_hash_table_insert(self->calls, GSIZE_TO_POINTER(id), NULL);
  g_cancellable_set_error_if_cancelled(caller->cancellable, error);
  return call;
}

/* With the lock held. */
static Message *call_anyone(WorkerPool *self, const Message *request, const Caller *caller,
                            GError **error) {
  for (guint losses = 0; !g_cancellable_set_error_if_cancelled(caller->cancellable, error) &&
                         has_hope(self, error);) {
    Place *place = choose_place(self);
    if (!place || load_of(place) >= 1) {
      wait_for_change(self);
      continue;
    }
    g_autofree char *node = g_strdup(place->ready->node);
    Call call = exchange(place, request, caller, error);
    g_autoptr(Message) reply = call.reply;
    if (!call.done || (reply && reply->kind == MESSAGE_ANSWER)) return g_steal_pointer(&reply);
    losses++;
    if (!reply && losses == MOST_LOSSES)
      return FAIL_NULL(
          error, ERROR_MACHINERY,
          "%u workers in a row were lost during one test, the last on %s; do they have "
          "enough memory and time?",
          losses, node);
    const Place *other = choose_place(self);
    if (reply && (losses == MOST_LOSSES || !other || is_resting(other))) {
      g_propagate_prefixed_error(error, message_to_error(reply), "on %s: ", node);
      return NULL;
    }
  }
  return NULL;
}

Message *worker_pool_call(WorkerPool *self, const Message *request, double timeout,
                          GCancellable *cancellable, GError **error) {
  LOCK(self);
  return call_anyone(self, request, &(Caller){cancellable, timeout, 0}, error);
}

Message *worker_pool_call_last(WorkerPool *self, const Message *request, GCancellable *cancellable,
                               GError **error) {
  LOCK(self);
  const Place *kept = choose_place(self);
  dismiss_all_but(self, kept ? kept : place_at(self, 0));
  return call_anyone(self, request, &(Caller){cancellable, 0, WRAPPING_UP_SECONDS}, error);
}

Message *worker_pool_try(WorkerPool *self, const Message *request) {
  LOCK(self);
  Place *place = choose_place(self);
  g_autoptr(Message) reply =
      place
          ? exchange(place, request, &(Caller){.cancellable = self->settings.stopping}, NULL).reply
          : NULL;
  return reply && reply->kind == MESSAGE_ANSWER ? g_steal_pointer(&reply) : NULL;
}
