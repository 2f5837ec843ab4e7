#include "driver/program_reference.h"

#include "base/error.h"
#include "base/shell.h"
#include "capture/demangle.h"
#include "capture/launch_printer.h"
#include "driver/reference_guess.h"
#include "driver/user_reference.h"
#include "grammar/tokens.h"
#include "oracle/launch/queries.h"

/* The suggestion looks at no more kernels than this, and has no more commands. */
enum { MOST_KERNELS = 12, MOST_COMMANDS = 4 };

/* One of the kernels that the program launched. */
typedef struct {
  const RecordedLaunch *last;
  char *name;
  GPtrArray *parameters; /* their names; NULL if the sources do not have the kernel */
  gboolean takes_host_code;
  guint agreeing;
} ProgramKernel;

static void kernel_free(gpointer data) {
  ProgramKernel *self = data;
  g_free(self->name);
  g_clear_pointer(&self->parameters, g_ptr_array_unref);
  g_free(self);
}

static ProgramKernel *find_kernel(const GPtrArray *kernels, const char *symbol) {
  for (guint i = 0; i < kernels->len; i++) {
    ProgramKernel *kernel = kernels->pdata[i];
    if (g_str_equal(kernel->last->kernel, symbol)) return kernel;
  }
  return NULL;
}

static GPtrArray *list_kernels(const Recording *recording) {
  GPtrArray *kernels = g_ptr_array_new_with_free_func(kernel_free);
  for (guint i = 0; i < recording->recorded_launches->len; i++) {
    const RecordedLaunch *recorded = recording->recorded_launches->pdata[i];
    ProgramKernel *kernel = find_kernel(kernels, recorded->kernel);
    if (!kernel) {
      g_ptr_array_add(kernels, kernel = g_new0(ProgramKernel, 1));
      kernel->name = demangle_name(recorded->kernel);
    }
    kernel->last = recorded;
  }
  return kernels;
}

static void read_parameters(const Task *task, ProgramKernel *self) {
  g_autoptr(UnitHandle) unit =
      reference_guess_unit(task->toolchain->parser, task->input->test_case->sources, self->last);
  g_autoptr(QueryResults) results = unit ? query_results_new(unit, NULL) : NULL;
  if (!results || !results->kernel) return;
  const GArray *parameters = results->kernel->parameters;
  self->parameters = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < parameters->len; i++)
    g_ptr_array_add(self->parameters, g_strdup(g_array_index(parameters, KernelParameter, i).name));
}

static gboolean has_parameter(const ProgramKernel *self, const char *name) {
  return self->parameters &&
         g_ptr_array_find_with_equal_func(self->parameters, name, g_str_equal, NULL);
}

/* How well host code fits a kernel: first by how many of its parameters it names, and then by how
 * like the kernel's name is to that of a function that it calls. */
static int fitness(const ProgramKernel *kernel, const Tokens *code) {
  int named = 0, likeness = 0;
  for (guint i = 0; i < code->code->len; i++) {
    g_autofree char *word = tokens_text(code, i);
    if (tokens_at(code, i)->kind != TOKEN_WORD) continue;
    named += has_parameter(kernel, word);
    if (tokens_is_any(code, i + 1, "( <"))
      likeness = MAX(likeness, reference_guess_likeness(word, kernel->name));
  }
  return kernel->parameters ? 1000 * named + likeness : -1;
}

static void choose_for_host_code(const GPtrArray *kernels, const char *host_code) {
  g_autoptr(Source) source = source_new("", host_code, -1);
  g_autoptr(Tokens) code = tokens_new(source);
  int best = 0;
  for (guint i = 0; i < kernels->len; i++) best = MAX(best, fitness(kernels->pdata[i], code));
  for (guint i = 0; i < kernels->len; i++)
    ((ProgramKernel *)kernels->pdata[i])->takes_host_code =
        fitness(kernels->pdata[i], code) == best;
}

static gboolean has_variable(const RecordedLaunch *recorded, const char *name) {
  for (guint i = 0; i < recorded->allocations->len; i++) {
    const char *symbol = g_array_index(recorded->allocations, RecordedMemory, i).symbol;
    g_autofree char *own = symbol ? demangle_name(symbol) : NULL;
    if (!g_strcmp0(own, name)) return TRUE;
  }
  return FALSE;
}

/* The kernel whose last launch is the last to have a buffer, or NULL. The name may be that of a
 * member of a parameter. */
static const ProgramKernel *last_with_buffer(const GPtrArray *kernels, const char *name) {
  g_autofree char *parameter = g_strndup(name, strcspn(name, ".["));
  const ProgramKernel *found = NULL;
  for (guint i = 0; i < kernels->len; i++) {
    const ProgramKernel *kernel = kernels->pdata[i];
    if ((has_parameter(kernel, parameter) ||
         (kernel->parameters && has_variable(kernel->last, name))) &&
        (!found || kernel->last->number > found->last->number))
      found = kernel;
  }
  return found;
}

static gboolean refuse_unmatched(const GPtrArray *kernels, const char *what, GError **error) {
  g_autoptr(GString) list = g_string_new(NULL);
  for (guint i = 0; i < MIN(kernels->len, MOST_KERNELS); i++) {
    const ProgramKernel *kernel = kernels->pdata[i];
    g_string_append_printf(list, "\n  %.100s(", kernel->name);
    for (guint j = 0; kernel->parameters && j < kernel->parameters->len; j++)
      g_string_append_printf(list, "%s%s", j ? ", " : "", (char *)kernel->parameters->pdata[j]);
    g_string_append(list, kernel->parameters ? ")" : "...), which a launch cannot name");
  }
  return FAIL(error, ERROR_INPUT, "%s fits none of the kernels that ran:%s", what, list->str);
}

/* Values that are expected at the end say nothing of a launch that may not be the last. */
static gboolean check_expected(const Recording *recording, const GPtrArray *kernels,
                               const char *name, GError **error) {
  const ProgramKernel *kernel = last_with_buffer(kernels, name);
  g_autofree char *option = g_strconcat("--expected ", name, NULL);
  if (!kernel) return refuse_unmatched(kernels, option, error);
  for (guint i = 0; kernel->last->number < recording->launches && i < recording->omissions->len;
       i++)
    if (g_str_equal(g_array_index(recording->omissions, Omission, i).kernel, kernel->last->kernel))
      return FAIL(error, ERROR_UNCHECKED,
                  "%s: the last launch of %s may not have been recorded; raise --per-kernel or "
                  "--max-recording",
                  option, kernel->name);
  return TRUE;
}

/* Returns those of `names` whose expected values are for a launch. The strings are borrowed. */
static const char **names_for(const GPtrArray *kernels, const RecordedLaunch *recorded,
                              char **names) {
  const char **own = g_new0(const char *, g_strv_length(names) + 1), **next = own;
  for (; *names; names++)
    if (last_with_buffer(kernels, *names)->last == recorded) *next++ = *names;
  return own;
}

/* Fails with ERROR_INPUT if the verdict is `invalid`. */
static gboolean judge_launch(Task *task, const RecordedLaunch *recorded, const char **names,
                             const char *host_code, GError **error) {
  const Case *input = task->input->test_case;
  g_autoptr(Case) plain =
      launch_printer_make_case(recorded, task->toolchain->parser, input->sources, error);
  if (!plain) return FALSE;
  /* The new case is not shared yet, so its data may still grow. */
  for (const char **name = names; *name; name++) {
    char *file = user_reference_file_name(*name);
    g_hash_table_insert(plain->data, file, g_bytes_ref(g_hash_table_lookup(input->data, file)));
  }
  g_autoptr(Source) launch = user_reference_append(plain->launch, names, host_code);
  task_set_case(task, case_new(plain->sources, launch, plain->data));
  return task_examine_case(task, error) &&
         (task->judgement->verdict != VERDICT_INVALID ||
          FAIL(error, ERROR_INPUT, "%s", task->judgement->message));
}

static gboolean choose_kernels(const Task *task, const Recording *recording,
                               const GPtrArray *kernels, char **names, GError **error) {
  for (guint i = 0; i < kernels->len; i++) read_parameters(task, kernels->pdata[i]);
  for (; *names; names++)
    if (!check_expected(recording, kernels, *names, error)) return FALSE;
  const char *host_code = user_reference_host_code(task->options);
  if (!host_code) return TRUE;
  choose_for_host_code(kernels, host_code);
  for (guint i = 0; i < kernels->len; i++)
    if (((const ProgramKernel *)kernels->pdata[i])->takes_host_code) return TRUE;
  return refuse_unmatched(kernels, task->options->reference, error);
}

static void remark_on_agreement(const GPtrArray *kernels, GPtrArray *remarks) {
  for (guint i = 0; i < kernels->len; i++) {
    const ProgramKernel *kernel = kernels->pdata[i];
    if (kernel->agreeing)
      g_ptr_array_add(remarks, g_strdup_printf("%u launch%s of %s agree%s with your reference.",
                                               kernel->agreeing, kernel->agreeing > 1 ? "es" : "",
                                               kernel->name, kernel->agreeing > 1 ? "" : "s"));
  }
}

gboolean program_reference_judge(Task *task, const Recording *recording,
                                 const RecordedLaunch **wrong, GPtrArray *remarks, GError **error) {
  g_autoptr(GPtrArray) kernels = list_kernels(recording);
  g_auto(GStrv) names = user_reference_expected_names(task->options);
  if (!choose_kernels(task, recording, kernels, names, error)) return FALSE;
  for (guint i = 0; i < recording->recorded_launches->len; i++) {
    const RecordedLaunch *recorded = recording->recorded_launches->pdata[i];
    ProgramKernel *kernel = find_kernel(kernels, recorded->kernel);
    g_autofree const char **own = names_for(kernels, recorded, names);
    if (!kernel->takes_host_code && !*own) continue;
    if (!judge_launch(task, recorded, own,
                      kernel->takes_host_code ? user_reference_host_code(task->options) : NULL,
                      error)) {
      g_autofree char *launch = recorded_launch_describe(recorded);
      g_prefix_error(error, "%s: ", launch);
      return FALSE;
    }
    if (judgement_is_failure(task->judgement) &&
        !verdict_is_legal_difference(task->judgement->verdict)) {
      *wrong = recorded;
      return TRUE;
    }
    kernel->agreeing++;
  }
  remark_on_agreement(kernels, remarks);
  return TRUE;
}

/* Appends the user's command line with one more option, which goes before any `--`. */
static void append_command(GString *text, const Options *options, const char *option,
                           const char *value) {
  g_autoptr(GString) command = g_string_new("cureduce");
  char **word = options->words + 1;
  for (; *word && !g_str_equal(*word, "--"); word++) shell_append(command, *word);
  shell_append(command, option);
  shell_append(command, value);
  for (; *word; word++) shell_append(command, *word);
  g_string_append_printf(text, "\n  %s", command->str);
}

char *program_reference_suggest(const Task *task, const Recording *recording) {
  GString *text =
      g_string_new("The GPU did what the source says. If the program's results are wrong "
                   "all the same, compare its kernels with your own reference:");
  g_autoptr(GPtrArray) kernels = list_kernels(recording),
                       shown = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < MIN(kernels->len, MOST_KERNELS); i++) {
    g_auto(GStrv) guesses =
        reference_guess_for_launch(task->toolchain->parser, task->input->test_case->sources,
                                   ((const ProgramKernel *)kernels->pdata[i])->last);
    for (char **guess = guesses; *guess && shown->len < MOST_COMMANDS; guess++) {
      if (g_ptr_array_find_with_equal_func(shown, *guess, g_str_equal, NULL)) continue;
      g_ptr_array_add(shown, g_strdup(*guess));
      append_command(text, task->options, "--reference", *guess);
    }
  }
  if (!shown->len) {
    append_command(text, task->options, "--reference", "host FUNCTION(PARAMETER, ...)");
    append_command(text, task->options, "--expected", "PARAMETER=FILE.npy");
  }
  return g_string_free(text, FALSE);
}
