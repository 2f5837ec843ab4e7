#include "oracle/cluster/service.h"

#include "oracle/cluster/channel.h"

#include <fcntl.h>
#include <unistd.h>

/* A head that is alive asks something every few seconds. */
enum { ABANDONED_SECONDS = 600 };

typedef struct {
  ServiceHandler *handler;
  gpointer data;
  Channel *channel;
  GMutex lock;
  GHashTable *errands; /* by their requests' ids */
} Service;

typedef struct {
  Message *request;
  GCancellable *cancellable;
} Errand;

static void errand_free(gpointer data) {
  Errand *self = data;
  message_free(self->request);
  g_object_unref(self->cancellable);
  g_free(self);
}

guint service_slots(void) {
  const char *count = g_getenv("SLURM_CPUS_ON_NODE");
  return MAX(1, count ? g_ascii_strtoull(count, NULL, 10) : g_get_num_processors());
}

static void run_errand(gpointer data, gpointer service) {
  Service *self = service;
  const Errand *errand = data;
  g_autoptr(GError) error = NULL;
  Message *answer = self->handler(errand->request, self->data, errand->cancellable, &error);
  if (!answer) answer = message_from_error(error);
  answer->id = errand->request->id;
  channel_send(self->channel, answer);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  g_hash_table_remove(self->errands, &errand->request->id);
}

static void take(Service *self, const Message *message, GThreadPool *threads) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  Errand *errand = g_hash_table_lookup(self->errands, &message->id);
  if (message->kind == MESSAGE_PING) {
    channel_send(self->channel, message_copy(message, 0));
  } else if (message->kind == MESSAGE_CANCEL && errand) {
    g_cancellable_cancel(errand->cancellable);
  } else if (message->kind >= MESSAGE_BRIEF && !errand) {
    errand = g_new(Errand, 1);
    *errand = (Errand){message_copy(message, message->id), g_cancellable_new()};
    g_hash_table_insert(self->errands, &errand->request->id, errand);
    g_thread_pool_push(threads, errand, NULL);
  }
}

static Message *hello_new(void) {
  g_autofree char *dialect = message_dialect();
  const char *given = g_getenv("SLURMD_NODENAME");
  g_autofree char *node = g_utf8_make_valid(given ? given : g_get_host_name(), -1);
  return message_new(MESSAGE_HELLO,
                     g_variant_new(MESSAGE_HELLO_BODY, dialect, node, service_slots()));
}

static void cancel_errand(G_GNUC_UNUSED gpointer id, gpointer errand, G_GNUC_UNUSED gpointer data) {
  g_cancellable_cancel(((Errand *)errand)->cancellable);
}

void service_run(ServiceHandler *handler, gpointer data, GCancellable *stopping) {
  /* On one stream, remarks arrive before the answer that they go with. */
  dup2(STDOUT_FILENO, STDERR_FILENO);
  g_autoptr(Channel) channel = channel_new(WIRE_TO_HEAD, fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0),
                                           fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), -1);
  g_autoptr(GHashTable) errands =
      g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, errand_free);
  Service self = {handler, data, channel, .errands = errands};
  g_mutex_init(&self.lock);
  GThreadPool *threads = g_thread_pool_new(run_errand, &self, -1, FALSE, NULL);
  channel_send(channel, hello_new());
  for (Message *message; (message = channel_receive(channel, ABANDONED_SECONDS, stopping, NULL));) {
    take(&self, message, threads);
    message_free(message);
  }
  g_mutex_lock(&self.lock);
  g_hash_table_foreach(errands, cancel_errand, NULL);
  g_mutex_unlock(&self.lock);
  g_thread_pool_free(threads, FALSE, TRUE);
  g_mutex_clear(&self.lock);
}
