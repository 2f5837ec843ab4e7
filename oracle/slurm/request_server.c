#include "oracle/slurm/request_server.h"

#include "oracle/slurm/channel.h"

#include <fcntl.h>
#include <unistd.h>

/* A head that is alive asks something every few seconds. */
enum { ABANDONED_SECONDS = 600 };

typedef struct {
  RequestHandler *handler;
  gpointer data;
  Channel *channel;
  GMutex lock;
  GHashTable *jobs; /* by their requests' ids */
} Server;

typedef struct {
  Message *request;
  GCancellable *cancellable;
} Job;

static void job_free(gpointer data) {
  Job *self = data;
  message_free(self->request);
  g_object_unref(self->cancellable);
  g_free(self);
}

guint request_server_slots(void) {
  const char *count = g_getenv("SLURM_CPUS_ON_NODE");
  return MAX(1, count ? g_ascii_strtoull(count, NULL, 10) : g_get_num_processors());
}

static void run_job(gpointer data, gpointer server) {
  Server *self = server;
  const Job *job = data;
  g_autoptr(GError) error = NULL;
  Message *answer = self->handler(job->request, self->data, job->cancellable, &error);
  if (!answer) answer = message_from_error(error);
  answer->id = job->request->id;
  channel_send(self->channel, answer);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  g_hash_table_remove(self->jobs, &job->request->id);
}

static void dispatch(Server *self, const Message *message, GThreadPool *threads) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  Job *job = g_hash_table_lookup(self->jobs, &message->id);
  if (message->kind == MESSAGE_PING) {
    channel_send(self->channel, message_copy(message, 0));
  } else if (message->kind == MESSAGE_CANCEL && job) {
    g_cancellable_cancel(job->cancellable);
  } else if (message->kind >= MESSAGE_SETUP && !job) {
    job = g_new(Job, 1);
    *job = (Job){message_copy(message, message->id), g_cancellable_new()};
    g_hash_table_insert(self->jobs, &job->request->id, job);
    g_thread_pool_push(threads, job, NULL);
  }
}

static Message *hello_new(void) {
  g_autofree char *build_id = message_build_id();
  const char *given = g_getenv("SLURMD_NODENAME");
  g_autofree char *node = g_utf8_make_valid(given ? given : g_get_host_name(), -1);
  return message_new(MESSAGE_HELLO,
                     g_variant_new(MESSAGE_HELLO_BODY, build_id, node, request_server_slots()));
}

static void cancel_job(G_GNUC_UNUSED gpointer id, gpointer job, G_GNUC_UNUSED gpointer data) {
  g_cancellable_cancel(((Job *)job)->cancellable);
}

void request_server_run(RequestHandler *handler, gpointer data, GCancellable *stopping) {
  /* With both on one stream, what a request prints arrives before its answer. */
  dup2(STDOUT_FILENO, STDERR_FILENO);
  g_autoptr(Channel) channel = channel_new(WIRE_TO_HEAD, fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0),
                                           fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), -1);
  g_autoptr(GHashTable) jobs = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, job_free);
  Server self = {handler, data, channel, .jobs = jobs};
  g_mutex_init(&self.lock);
  GThreadPool *threads = g_thread_pool_new(run_job, &self, -1, FALSE, NULL);
  channel_send(channel, hello_new());
  for (Message *message; (message = channel_receive(channel, ABANDONED_SECONDS, stopping, NULL));) {
    dispatch(&self, message, threads);
    message_free(message);
  }
  g_mutex_lock(&self.lock);
  g_hash_table_foreach(jobs, cancel_job, NULL);
  g_mutex_unlock(&self.lock);
  g_thread_pool_free(threads, FALSE, TRUE);
  g_mutex_clear(&self.lock);
}
