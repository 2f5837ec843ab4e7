/* Fuzzes a worker's setup message and its answer. They hold a command line, and options as a file's
 * notes have them. */
#include "driver/worker_setup.h"
#include "base/error.h"
#include "cli/command_line.h"
#include "tests/fuzz/target.h"

#include <unistd.h>

enum { TO_WORKER, TO_HEAD, TO_COUNT };

/* The linker puts these in the place of two that would act on what is read. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
int __wrap_g_chdir(G_GNUC_UNUSED const char *path) { return 0; }

Toolchain *__wrap_toolchain_new(G_GNUC_UNUSED const OracleSettings *settings,
                                G_GNUC_UNUSED gboolean guards_only, GError **error) {
  return FAIL_NULL(error, ERROR_MACHINERY, "no compiler is started here");
}
/* NOLINTEND(bugprone-reserved-identifier) */

static WorkerSetup head_new(void) {
  char *words[] = {"cureduce",
                   "k.cu",
                   "-DA=1",
                   "-I/",
                   "--timeout=2m",
                   "--tolerance=1e-3",
                   "--ignore=race",
                   "--suspect=ptx -G",
                   "--seed=3",
                   "--arch=sm_90",
                   NULL};
  WorkerSetup self = {.options = command_line_parse(words, NULL)};
  g_autoptr(GPtrArray) sources = source_array_new();
  g_ptr_array_add(sources, source_new("k.cu", "int a;", -1));
  g_autoptr(GHashTable) data = g_hash_table_new(g_str_hash, g_str_equal);
  Input input = {.launch = source_new("--launch", "k<<<1, 1>>>()", -1), .folder = g_strdup("/")};
  input.test_case = case_new(sources, input.launch, data);
  self.task = task_new_for(g_memdup2(&input, sizeof input), self.options, NULL, NULL);
  self.task->judgement = judgement_new(VERDICT_RACE);
  return self;
}

static Message *message_for(const Task *task, guint direction) {
  WorkerEnvironment environment = {"libnvrtc.so.13", "H100"};
  return direction == TO_WORKER ? worker_setup_new(task, &environment)
                                : worker_setup_answer(task, &environment);
}

/* A setup message names the current folder, and seeds are to be the same everywhere. */
void target_add_seeds(GPtrArray *seeds) {
  g_assert_cmpint(chdir("/"), ==, 0);
  g_auto(WorkerSetup) head = head_new();
  for (guint direction = 0; direction < TO_COUNT; direction++) {
    g_autoptr(Message) message = message_for(head.task, direction);
    seeds_add_choice(seeds, direction, g_bytes_ref(message->parts->pdata[0]));
  }
}

/* A help option ends the process that parses it, so no head can ever send one. */
static gboolean asks_for_help(GBytes *input) {
  gsize size;
  const char *bytes = g_bytes_get_data(input, &size);
  return size && (memmem(bytes, size, "-h", 2) || memmem(bytes, size, "-?", 2));
}

void target_run(GBytes *input) {
  if (asks_for_help(input)) return;
  guint direction;
  GBytes *body = input_choose(input, TO_COUNT, &direction);
  g_auto(WorkerSetup) head = head_new(), worker = {0};
  g_autoptr(Message) message = message_for(head.task, direction);
  g_bytes_unref(message->parts->pdata[0]);
  message->parts->pdata[0] = body;
  g_clear_pointer(&head.task->judgement, judgement_unref);
  g_autoptr(GError) error = NULL;
  gboolean ok = direction == TO_WORKER
                    ? worker_setup_read(&worker, message, command_line_parse, 1, NULL, &error)
                    : worker_setup_adopt(head.task, message, &head.wanted, &error);
  g_assert_true(ok == !error);
}
