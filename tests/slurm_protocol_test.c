/* Tests of the wire format, of a channel, and of a worker pool whose srun is a script and whose
 * workers are this program. */
#include "base/error.h"
#include "oracle/slurm/channel.h"
#include "oracle/slurm/request_server.h"
#include "oracle/slurm/serialize.h"
#include "oracle/slurm/worker_pool.h"
#include "tests/support/user.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

static Message *message_of(MessageKind kind, const char *text) {
  return message_new(kind, g_variant_new_bytestring(text));
}

static const char *text_of(const Message *message) {
  return g_bytes_get_data(message->parts->pdata[0], NULL);
}

static GBytes *random_part(GRand *random) {
  GString *text = g_string_new(NULL);
  for (int left = g_rand_int_range(random, -500, 3000); left > 0; left--)
    g_string_append_c(text, g_rand_int_range(random, 0, 500) ? 'a' : (char)g_rand_int(random));
  return g_string_free_to_bytes(text);
}

static void test_passes_noise(void) {
  static const char *const NOISE[] = {"", "", "Welcome!\n", "0: ", "@cureduce<AAAA\n", "\r\n"};
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(Wire) writing = wire_new(WIRE_TO_WORKER), reading = wire_new(WIRE_TO_WORKER);
  for (guint id = 0; id < 300; id++) {
    g_autoptr(Message) sent = message_new(MESSAGE_TEST, NULL);
    sent->id = id;
    while (g_rand_int_range(random, 0, 3)) g_ptr_array_add(sent->parts, random_part(random));
    g_autoptr(GString) text = g_string_new(NULL), stream = g_string_new(NULL);
    g_autoptr(GString) noise = g_string_new(NULL), stray = g_string_new(NULL);
    wire_write(writing, sent, text);
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
    for (char **line = lines; **line; line++) {
      const char *added = NOISE[g_rand_int_range(random, 0, G_N_ELEMENTS(NOISE))];
      g_assert_cmpuint(strlen(*line), <, 1000);
      g_string_append(noise, added);
      g_string_append_printf(stream, "%s%s\n", added, *line);
    }
    GQueue messages = G_QUEUE_INIT;
    for (gsize at = 0, size; at < stream->len; at += size) {
      size = g_rand_int_range(random, 1, stream->len - at + 1);
      g_assert_true(wire_read(reading, stream->str + at, size, &messages, stray, NULL));
    }
    g_assert_cmpuint(messages.length, ==, 1);
    g_autoptr(Message) received = g_queue_pop_head(&messages);
    g_assert_cmpstr(stray->str, ==, noise->str);
    g_assert_true(received->kind == MESSAGE_TEST && received->id == id);
    g_assert_cmpuint(received->parts->len, ==, sent->parts->len);
    for (guint i = 0; i < sent->parts->len; i++)
      g_assert_true(g_bytes_equal(received->parts->pdata[i], sent->parts->pdata[i]));
  }
}

/* Whichever byte changes, what arrives is the message or nothing. */
static void test_notices_damage(void) {
  g_autoptr(Message) sent = message_of(MESSAGE_ANSWER, "it fails");
  g_autoptr(Wire) writing = wire_new(WIRE_TO_HEAD);
  g_autoptr(GString) text = g_string_new(NULL), stray = g_string_new(NULL);
  wire_write(writing, sent, text);
  guint refused = 0;
  for (gsize at = 0; at < text->len; text->str[at++] ^= 1) {
    text->str[at] ^= 1;
    g_autoptr(Wire) reading = wire_new(WIRE_TO_HEAD);
    GQueue messages = G_QUEUE_INIT;
    refused += !wire_read(reading, text->str, text->len, &messages, stray, NULL);
    g_autoptr(Message) received = g_queue_pop_head(&messages);
    g_assert_true(!received || g_str_equal(text_of(received), "it fails"));
  }
  g_assert_cmpuint(refused, >, text->len / 2);
}

static void test_sends_changes_alone(void) {
  enum { SIZE = 1 << 20 };
  g_autofree char *filler = g_strnfill(SIZE, 'x');
  g_autoptr(GHashTable) data =
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_bytes_unref);
  g_hash_table_insert(data, "u.npy", g_bytes_new(filler, SIZE));
  g_autoptr(Source) launch = source_new("--launch", "k<<<1, 1>>>()", -1);
  g_autoptr(Wire) writing = wire_new(WIRE_TO_WORKER), reading = wire_new(WIRE_TO_WORKER);
  for (guint i = 0; i < 2; i++) {
    filler[SIZE / 2] = "\xe9y"[i];
    g_autoptr(GPtrArray) sources = source_array_new();
    g_ptr_array_add(sources, source_new("caf\xe9.cu", filler, -1));
    g_autoptr(Case) test_case = case_new(sources, launch, data);
    g_autoptr(Message) sent = serialize_case(MESSAGE_TEST, g_variant_new_uint32(i), test_case);
    g_autoptr(GString) text = g_string_new(NULL), stray = g_string_new(NULL);
    wire_write(writing, sent, text);
    g_assert_cmpuint(text->len, <, i ? 500 : 3 * SIZE);
    GQueue messages = G_QUEUE_INIT;
    wire_read(reading, text->str, text->len, &messages, stray, NULL);
    g_autoptr(Message) received = g_queue_pop_head(&messages);
    g_autoptr(GVariant) head = NULL;
    g_autoptr(Case) copy = deserialize_case(received, "u", &head, NULL);
    g_assert_cmpstr(case_text(copy, 0)->name, ==, "caf\xe9.cu");
    g_assert_cmpstr(case_text(copy, 0)->text, ==, filler);
    g_assert_cmpstr(copy->launch->text, ==, launch->text);
    g_assert_true(g_bytes_equal(g_hash_table_lookup(copy->data, "u.npy"),
                                g_hash_table_lookup(data, "u.npy")));
  }
}

static gpointer send_soon(gpointer channel) {
  g_usleep(G_USEC_PER_SEC / 10); /* so that the channel is most likely waiting by then */
  channel_send(channel, message_of(MESSAGE_ANSWER, "late"));
  return NULL;
}

/* A head with many workers can reach its limit of descriptors. The channel here reads what it
 * writes, which is stray text to it. */
static void test_needs_no_spare_descriptor(void) {
  int ends[2];
  g_assert_no_errno(pipe(ends));
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  struct rlimit usual;
  getrlimit(RLIMIT_NOFILE, &usual);
  g_assert_no_errno(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ends[1] + 1, usual.rlim_max}));
  g_autoptr(Channel) channel = channel_new(WIRE_TO_HEAD, ends[0], ends[1], -1);
  GThread *sender = g_thread_new("sender", send_soon, channel);
  g_autoptr(GError) error = NULL;
  g_assert_null(channel_receive(channel, 2, cancellable, &error));
  g_thread_join(sender);
  g_assert_no_errno(setrlimit(RLIMIT_NOFILE, &usual));
  g_assert_error(error, CUREDUCE_ERROR, ERROR_TIMEOUT);
  g_autofree char *stray = channel_take_stray(channel);
  g_assert_cmpstr(stray, !=, "");
}

static void test_counts_workers(void) {
  static const struct {
    const char *options;
    guint workers;
  } CASES[] = {{"", 0},
               {"-c 8 --ntasks-per-core=2 -w 'n1 -n3'", 0},
               {"-n4 -N 2", 4},
               {"--ntasks 3 -p gpu --ntasks=5", 5},
               {"--nodes=2-4", 2},
               {"-N2 --ntasks-per-node 3", 6}};
  for (guint i = 0; i < G_N_ELEMENTS(CASES); i++) {
    g_auto(SrunPlan) plan = {0};
    g_assert_true(srun_plan(&plan, CASES[i].options, NULL));
    g_assert_cmpuint(plan.workers, ==, CASES[i].workers);
  }
}

/* A worker's handler. It answers with the worker's number, unless a file named after the request
 * tells it to misbehave: `dies.1` for the first worker, or `dies.all`. */
static Message *answer_or_misbehave(const Message *request, G_GNUC_UNUSED gpointer data,
                                    GCancellable *cancellable, GError **error) {
  const char *word = text_of(request), *number = g_getenv("NUMBER");
  g_autofree char *own = g_strjoin(".", word, number, NULL), *all = g_strconcat(word, ".all", NULL);
  if (g_access(own, F_OK) && g_access(all, F_OK)) return message_of(MESSAGE_ANSWER, number);
  if (g_str_equal(word, "dies")) raise(SIGKILL);
  if (g_str_equal(word, "freezes")) raise(SIGSTOP);
  while (g_str_equal(word, "hangs") && !g_cancellable_is_cancelled(cancellable)) g_usleep(10000);
  return FAIL_NULL(error, ERROR_MACHINERY, "the GPU is gone");
}

/* A fake srun. Before it starts the Nth worker, it runs before.N if there is one. */
static const char SRUN[] = "#!/bin/bash\n"
                           "echo >>sruns; export NUMBER=$(wc -l <sruns) SLURM_CPUS_ON_NODE=1\n"
                           "while [[ $1 = -* ]]; do shift; done\n"
                           "if [ -e before.$NUMBER ]; then . ./before.$NUMBER; fi\n"
                           "exec \"$@\"\n";

/* On a loaded machine a healthy worker may be replaced too, so no test expects an exact number for
 * the next worker. */
enum { START_SECONDS = 3, SILENT_SECONDS = 3 };

typedef struct {
  User *user;
  char *program;
  GCancellable *stopping;
  WorkerPool *worker_pool;
} PoolFixture;

static void fixture_set_up(PoolFixture *self, G_GNUC_UNUSED gconstpointer data) {
  *self = (PoolFixture){user_new(), g_file_read_link("/proc/self/exe", NULL), g_cancellable_new(),
                        NULL};
  g_assert_cmpint(g_chdir(self->user->folder), ==, 0);
  WorkerPoolSettings settings = {{0}, self->program, START_SECONDS, SILENT_SECONDS, self->stopping,
                                 NULL};
  g_assert_true(srun_plan(&settings.plan, "", NULL));
  self->worker_pool = worker_pool_new(&settings);
}

static void fixture_tear_down(PoolFixture *self, G_GNUC_UNUSED gconstpointer data) {
  worker_pool_free(self->worker_pool);
  g_object_unref(self->stopping);
  g_free(self->program);
  user_free(self->user);
}

static gint64 number_in(const Message *answer) {
  return answer ? g_ascii_strtoll(text_of(answer), NULL, 10) : 0;
}

static gint64 start(const PoolFixture *self, GError **error) {
  g_autoptr(Message) setup = message_of(MESSAGE_SETUP, "setup");
  g_autoptr(Message) answer = worker_pool_start(self->worker_pool, setup, &(guint){0}, NULL, error);
  return number_in(answer);
}

/* The number of the worker that answers, or 0. */
static gint64 call(const PoolFixture *self, const char *word, double timeout, GError **error) {
  g_autoptr(Message) request = message_of(MESSAGE_TEST, word);
  g_autoptr(Message) answer = worker_pool_call(self->worker_pool, request, timeout, NULL, error);
  return number_in(answer);
}

static void assert_says(const GError *error, ErrorCode code, const char *text) {
  g_assert_error(error, CUREDUCE_ERROR, (int)code);
  if (!strstr(error->message, text)) g_error("expected '%s' in '%s'", text, error->message);
}

static void test_replaces(PoolFixture *self, gconstpointer word) {
  g_autofree char *name =
      g_strdup_printf("%s.%" G_GINT64_FORMAT, (const char *)word, start(self, NULL));
  user_write(self->user, name, "");
  g_assert_cmpint(call(self, word, g_str_equal(word, "hangs") ? 2 : 0, NULL), >, 1);
}

static void test_never_scheduled(PoolFixture *self, G_GNUC_UNUSED gconstpointer data) {
  user_write(self->user, "before.1", "echo $$ >pid; exec sleep 600");
  g_assert_cmpint(start(self, NULL), >, 1);
  user_run(self->user, "test -s pid -a ! -e /proc/$(cat pid)");
  user_expect(self->user, 0, "");
}

static void test_keeps_failing(PoolFixture *self, G_GNUC_UNUSED gconstpointer data) {
  gint64 first = start(self, NULL), number;
  g_autofree char *name = g_strdup_printf("fails.%" G_GINT64_FORMAT, first);
  user_write(self->user, name, "");
  guint failures = 0;
  for (GError *error = NULL; !(number = call(self, "fails", 0, &error)); failures++) {
    assert_says(error, ERROR_MACHINERY, "the GPU is gone");
    g_clear_error(&error);
    g_usleep(G_USEC_PER_SEC / 5);
  }
  g_assert_cmpuint(failures, >, 1);
  g_assert_cmpint(number, >, first);
}

static void test_deadly_test(PoolFixture *self, G_GNUC_UNUSED gconstpointer data) {
  start(self, NULL);
  user_write(self->user, "dies.all", "");
  g_autoptr(GError) error = NULL;
  call(self, "dies", 0, &error);
  assert_says(error, ERROR_MACHINERY, "5 workers in a row were lost");
  g_assert_cmpint(call(self, "lives", 0, NULL), >, 5);
}

static void test_no_more_workers(PoolFixture *self, G_GNUC_UNUSED gconstpointer data) {
  start(self, NULL);
  user_run(self->user, "touch dies.all; for i in $(seq 30); do\n"
                       "echo 'echo Unable to contact the controller >&2; exit 1' >before.$i; done");
  g_autoptr(GError) error = NULL;
  call(self, "dies", 0, &error);
  assert_says(error, ERROR_MACHINERY, "status 1:\nUnable to contact the controller");
}

static void test_other_build(PoolFixture *self, G_GNUC_UNUSED gconstpointer data) {
  user_run(self->user, "for i in 1 2 3; do echo 'exec %s worker node' >before.$i; done",
           CUREDUCE_PROGRAM);
  g_autoptr(GError) error = NULL;
  start(self, &error);
  assert_says(error, ERROR_INPUT, "its cureduce is version " CUREDUCE_VERSION ", build");
}

int main(int argc, char **argv) {
  if (argc > 4 && g_str_equal(argv[2], "keeper")) srun_keeper_main(argv[3], argv + 4);
  if (argc == 3 && g_str_equal(argv[2], "node"))
    return request_server_run(answer_or_misbehave, NULL, NULL), 0;
  g_test_init(&argc, &argv, NULL);
  signal(SIGPIPE, SIG_IGN);
  g_autoptr(User) tools = user_new();
  user_write(tools, "srun.sh", SRUN);
  user_run(tools, "mv srun.sh srun && ln -s /bin/true scancel");
  g_autofree char *path = g_strconcat(tools->folder, ":", g_getenv("PATH"), NULL);
  g_setenv("PATH", path, TRUE);

  g_test_add_func("/wire/passes-noise", test_passes_noise);
  g_test_add_func("/wire/notices-damage", test_notices_damage);
  g_test_add_func("/wire/sends-changes-alone", test_sends_changes_alone);
  g_test_add_func("/channel/needs-no-spare-descriptor", test_needs_no_spare_descriptor);
  g_test_add_func("/worker-pool/counts-workers", test_counts_workers);
#define ADD(name, data, test)                                                                      \
  g_test_add("/worker-pool/" name, PoolFixture, data, fixture_set_up, test, fixture_tear_down)
  ADD("replaces-the-dead", "dies", test_replaces);
  ADD("replaces-the-frozen", "freezes", test_replaces);
  ADD("replaces-the-stuck", "hangs", test_replaces);
  ADD("replaces-the-unscheduled", NULL, test_never_scheduled);
  ADD("replaces-the-failing", NULL, test_keeps_failing);
  ADD("stops-at-a-deadly-test", NULL, test_deadly_test);
  ADD("stops-without-workers", NULL, test_no_more_workers);
  ADD("refuses-another-build", NULL, test_other_build);
  return g_test_run();
}
