#include "driver/worker_setup.h"

#include "base/error.h"
#include "base/shell.h"
#include "driver/user_reference.h"
#include "oracle/slurm/serialize.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>

#define WORKER_ENVIRONMENT "(" SERIALIZED_TEXT SERIALIZED_TEXT ")"

/* (the command line; the resolved options, as notes; the current folder; that of the input; that of
 * the result; the name and text of its launch, if it has one; WORKER_ENVIRONMENT; the goal; the
 * input's companions, if it has any) */
#define WORKER_SETUP                                                                               \
  "(aayayayayayaay" WORKER_ENVIRONMENT SERIALIZED_JUDGEMENT "m" COMPANIONS_TYPE ")"

/* Task.finding_origin: (its source's name and text, if it has one; its lines) */
#define FINDING_ORIGIN "(aayuu)"

/* (WORKER_ENVIRONMENT; the judgement; the seed; the misses; with a toolchain, its suspect,
 * reference and architecture; whether the test case is an extracted kernel, which needs none of the
 * input's flags; FINDING_ORIGIN) */
#define ANSWER "(" WORKER_ENVIRONMENT SERIALIZED_JUDGEMENT "uuaayb" FINDING_ORIGIN ")"

void worker_environment_clear(WorkerEnvironment *self) {
  g_clear_pointer(&self->toolkit, g_free);
  g_clear_pointer(&self->gpu, g_free);
}

static char *name_library(const Toolkit *toolkit) {
  g_autofree char *path = toolkit ? realpath(toolkit->nvrtc, NULL) : NULL;
  return g_path_get_basename(path ? path : "none");
}

char *worker_environment_name_toolkit(const Task *task) {
  g_autoptr(Toolkit) usual = task->toolchain ? NULL : toolkit_find(NULL, NULL);
  if (!task->toolchain) return name_library(usual);
  g_auto(GStrv) names = g_new0(char *, task->toolchain->toolkits->len + 1);
  for (guint i = 0; i < task->toolchain->toolkits->len; i++)
    names[i] = name_library(task->toolchain->toolkits->pdata[i]);
  return g_strjoinv(" and ", names);
}

static GVariant *serialize_worker_environment(const WorkerEnvironment *self) {
  return g_variant_new("(@*@*)", serialize_text(self->toolkit), serialize_text(self->gpu));
}

static WorkerEnvironment deserialize_worker_environment(GVariant *packed) {
  g_autoptr(GVariant) toolkit = NULL, gpu = NULL;
  g_variant_get(packed, "(@*@*)", &toolkit, &gpu);
  return (WorkerEnvironment){deserialize_text(toolkit), deserialize_text(gpu)};
}

static GVariant *serialize_source(const Source *source) {
  return g_variant_new_bytestring_array(
      (const char *[]){source ? source->name : NULL, source ? source->text : NULL, NULL}, -1);
}

static Source *deserialize_source(char **texts) {
  return texts[0] && texts[1] ? source_new(texts[0], texts[1], -1) : NULL;
}

Message *worker_setup_new(const Task *task, const WorkerEnvironment *wanted) {
  const Options *options = task->options;
  g_autofree char *resolved = options_format(options, &task->settings), *here = g_get_current_dir();
  g_autoptr(GString) notes = g_string_new(resolved);
  options_append_build_flags(notes, &task->settings, FLAG_ARCH);
  user_reference_append_options(notes, options);
  if (options->timeout) {
    shell_append(notes, "--timeout");
    shell_append(notes, options->timeout);
  }
  g_autofree char *result = options_result_folder(options);
  GVariant *head =
      g_variant_new("(^aay^ay^ay^ay^ay@*@*@*m@" COMPANIONS_TYPE ")", options->words, notes->str,
                    here, task->input->folder, result, serialize_source(task->input->launch),
                    serialize_worker_environment(wanted), serialize_judgement(task->judgement),
                    task->input->companions);
  return serialize_case(MESSAGE_SETUP, head, task->test_case);
}

/* The notes have all that the head found in the command line, the input and its project. */
static Options *read_options(OptionsParser *parse, char **words, const char *notes,
                             const char *folder, GError **error) {
  if (!*words || !g_path_is_absolute(folder))
    return FAIL_NULL(error, ERROR_MACHINERY,
                     "a setup message lacks its command line or its folder");
  g_autoptr(Options) options = parse(words, error);
  if (!options) return NULL;
  g_clear_pointer(&options->slurm, g_free);
  g_clear_pointer(&options->seed, g_free);
  g_clear_pointer(&options->standard, g_free);
  g_clear_pointer(&options->includes, g_strfreev);
  g_clear_pointer(&options->defines, g_strfreev);
  g_clear_pointer(&options->nvcc_flags, g_strfreev);
  g_clear_pointer(&options->ignored, g_strfreev);
  return options_add_notes(options, notes, folder, error) ? g_steal_pointer(&options) : NULL;
}

gboolean worker_setup_read(WorkerSetup *self, const Message *message, OptionsParser *parse,
                           guint jobs, GCancellable *cancellable, GError **error) {
  g_autoptr(GVariant) head = NULL, environment = NULL, goal = NULL, companions = NULL;
  g_autoptr(Case) test_case = deserialize_case(message, WORKER_SETUP, &head, error);
  if (!test_case) return FALSE;
  g_auto(GStrv) words = NULL, launch = NULL;
  const char *notes, *here, *folder, *result;
  g_variant_get(head, "(^aay^&ay^&ay^&ay^&ay^aay@*@*m@*)", &words, &notes, &here, &folder, &result,
                &launch, &environment, &goal, &companions);
  self->wanted = deserialize_worker_environment(environment);
  self->goal = deserialize_judgement(goal);
  if (g_chdir(here) != 0)
    return FAIL(error, ERROR_INPUT, "%s: %s; run cureduce in a folder that the nodes share", here,
                g_strerror(errno));
  if (!(self->options = read_options(parse, words, notes, here, error))) return FALSE;
  self->options->jobs = jobs;
  if (!self->options->output) self->options->output = g_strdup(result);
  Input input = {.test_case = case_ref(test_case),
                 .launch = deserialize_source(launch),
                 .folder = g_strdup(folder),
                 .companions = g_steal_pointer(&companions)};
  self->task = task_new_for(g_memdup2(&input, sizeof input), self->options, cancellable, error);
  return self->task != NULL;
}

void worker_setup_clear(WorkerSetup *self) {
  g_clear_pointer(&self->task, task_free);
  g_clear_pointer(&self->options, options_free);
  g_clear_pointer(&self->goal, judgement_unref);
  worker_environment_clear(&self->wanted);
}

Message *worker_setup_answer(const Task *task, const WorkerEnvironment *environment) {
  const Toolchain *toolchain = task->toolchain;
  const char *choices[] = {toolchain ? toolchain->suspect->text : NULL,
                           toolchain ? toolchain->reference->text : NULL,
                           toolchain ? toolchain->arch : NULL, NULL};
  GVariant *head =
      g_variant_new("(@*@*uu^aayb(@*uu))", serialize_worker_environment(environment),
                    serialize_judgement(task->judgement), task->settings.seed, task->misses,
                    choices, !task->settings.input, serialize_source(task->finding_origin.source),
                    task->finding_origin.line, task->finding_origin.other_line);
  return serialize_case(MESSAGE_ANSWER, head, task->test_case);
}

static gboolean set_up_for_extracted(Task *task, GError **error) {
  task_close_oracle(task);
  task_set_flags(task, NULL);
  return task_set_up_oracle(task, TRUE, error);
}

gboolean worker_setup_adopt(Task *task, const Message *answer, WorkerEnvironment *environment,
                            GError **error) {
  g_autoptr(GVariant) head = NULL, serialized_environment = NULL, judgement = NULL;
  Case *test_case = deserialize_case(answer, ANSWER, &head, error);
  if (!test_case) return FALSE;
  task_set_case(task, test_case);
  g_auto(GStrv) choices = NULL, origin = NULL;
  gboolean extracted;
  g_variant_get(head, "(@*@*uu^aayb(^aayuu))", &serialized_environment, &judgement,
                &task->settings.seed, &task->misses, &choices, &extracted, &origin,
                &task->finding_origin.line, &task->finding_origin.other_line);
  *environment = deserialize_worker_environment(serialized_environment);
  task->finding_origin.source = deserialize_source(origin);
  if (extracted && !set_up_for_extracted(task, error)) return FALSE;
  Toolchain *toolchain = task->toolchain;
  for (guint i = 0; toolchain && i < 3 && choices[i]; i++) {
    char **ours =
        (char **[]){&toolchain->suspect->text, &toolchain->reference->text, &toolchain->arch}[i];
    g_free(*ours);
    *ours = g_strdup(choices[i]);
  }
  return (task->judgement = deserialize_judgement(judgement)) ||
         FAIL(error, ERROR_MACHINERY, "a worker gave no verdict");
}
