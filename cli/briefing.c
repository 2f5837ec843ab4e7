#include "cli/briefing.h"

#include "grammar/error.h"
#include "oracle/cluster/pack.h"
#include "report/shell.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>

#define EQUIPMENT "(" PACKED_TEXT PACKED_TEXT ")"

/* (the command line; the options that were settled, as notes; the current folder; that of the
 * input; that of the result; the name and text of its launch, if it has one; the equipment; the
 * goal) */
#define BRIEFING "(aayayayayayaay" EQUIPMENT PACKED_JUDGEMENT ")"

/* Task.written: (its source's name and text, if it has one; its lines) */
#define WRITTEN "(aayuu)"

/* (the equipment; the judgement; the seed; the misses; with a lab, its suspect, reference and
 * architecture; whether the subject is a cut, which needs none of the input's flags; WRITTEN) */
#define ANSWER "(" EQUIPMENT PACKED_JUDGEMENT "uuaayb" WRITTEN ")"

void equipment_clear(Equipment *self) {
  g_clear_pointer(&self->toolkit, g_free);
  g_clear_pointer(&self->gpu, g_free);
}

static char *name_library(const Toolkit *toolkit) {
  g_autofree char *path = toolkit ? realpath(toolkit->nvrtc, NULL) : NULL;
  return g_path_get_basename(path ? path : "none");
}

char *equipment_name_toolkit(const Task *task) {
  g_autoptr(Toolkit) usual = task->lab ? NULL : toolkit_find(NULL, NULL);
  if (!task->lab) return name_library(usual);
  g_auto(GStrv) names = g_new0(char *, task->lab->toolkits->len + 1);
  for (guint i = 0; i < task->lab->toolkits->len; i++)
    names[i] = name_library(task->lab->toolkits->pdata[i]);
  return g_strjoinv(" and ", names);
}

static GVariant *pack_equipment(const Equipment *self) {
  return g_variant_new("(@*@*)", pack_text(self->toolkit), pack_text(self->gpu));
}

static Equipment unpack_equipment(GVariant *packed) {
  g_autoptr(GVariant) toolkit = NULL, gpu = NULL;
  g_variant_get(packed, "(@*@*)", &toolkit, &gpu);
  return (Equipment){unpack_text(toolkit), unpack_text(gpu)};
}

static GVariant *pack_source(const Source *source) {
  return g_variant_new_bytestring_array(
      (const char *[]){source ? source->name : NULL, source ? source->text : NULL, NULL}, -1);
}

static Source *unpack_source(char **texts) {
  return texts[0] && texts[1] ? source_new(texts[0], texts[1], -1) : NULL;
}

Message *briefing_new(const Task *task, const Equipment *wanted) {
  const Options *options = task->options;
  g_autofree char *settled = options_format(options, &task->settings), *here = g_get_current_dir();
  g_autoptr(GString) notes = g_string_new(settled);
  if (options->timeout) {
    shell_append(notes, "--timeout");
    shell_append(notes, options->timeout);
  }
  g_autofree char *result = options_result_folder(options);
  GVariant *head = g_variant_new("(^aay^ay^ay^ay^ay@*@*@*)", options->words, notes->str, here,
                                 task->input->folder, result, pack_source(task->input->launch),
                                 pack_equipment(wanted), pack_judgement(task->judgement));
  return pack_message(MESSAGE_BRIEF, head, task->subject);
}

/* The notes have all that the head found in the command line, the input and its project. */
static Options *read_options(char **words, const char *notes, const char *folder, GError **error) {
  if (!*words || !g_path_is_absolute(folder))
    return FAIL_NULL(error, ERROR_MACHINERY, "a briefing lacks its command line or its folder");
  g_autoptr(Options) options = options_parse(words, error);
  if (!options) return NULL;
  g_clear_pointer(&options->slurm, g_free);
  g_clear_pointer(&options->seed, g_free);
  g_clear_pointer(&options->standard, g_free);
  g_clear_pointer(&options->includes, g_strfreev);
  g_clear_pointer(&options->defines, g_strfreev);
  g_clear_pointer(&options->ignored, g_strfreev);
  return options_add_notes(options, notes, folder, error) ? g_steal_pointer(&options) : NULL;
}

gboolean briefing_read(Briefing *self, const Message *message, guint jobs,
                       GCancellable *cancellable, GError **error) {
  g_autoptr(GVariant) head = NULL, equipment = NULL, goal = NULL;
  g_autoptr(Case) subject = unpack_message(message, BRIEFING, &head, error);
  if (!subject) return FALSE;
  g_auto(GStrv) words = NULL, launch = NULL;
  const char *notes, *here, *folder, *result;
  g_variant_get(head, "(^aay^&ay^&ay^&ay^&ay^aay@*@*)", &words, &notes, &here, &folder, &result,
                &launch, &equipment, &goal);
  self->wanted = unpack_equipment(equipment);
  self->goal = unpack_judgement(goal);
  if (g_chdir(here) != 0)
    return FAIL(error, ERROR_INPUT, "%s: %s; run cureduce in a folder that the nodes share", here,
                g_strerror(errno));
  if (!(self->options = read_options(words, notes, here, error))) return FALSE;
  self->options->jobs = jobs;
  if (!self->options->output) self->options->output = g_strdup(result);
  Input input = {
      .subject = case_ref(subject), .launch = unpack_source(launch), .folder = g_strdup(folder)};
  self->task = task_new_for(g_memdup2(&input, sizeof input), self->options, cancellable, error);
  return self->task != NULL;
}

void briefing_clear(Briefing *self) {
  g_clear_pointer(&self->task, task_free);
  g_clear_pointer(&self->options, options_free);
  g_clear_pointer(&self->goal, judgement_unref);
  equipment_clear(&self->wanted);
}

Message *briefing_answer(const Task *task, const Equipment *equipment) {
  const Lab *lab = task->lab;
  const char *choices[] = {lab ? lab->suspect->text : NULL, lab ? lab->reference->text : NULL,
                           lab ? lab->arch : NULL, NULL};
  GVariant *head = g_variant_new("(@*@*uu^aayb(@*uu))", pack_equipment(equipment),
                                 pack_judgement(task->judgement), task->settings.seed, task->misses,
                                 choices, !task->settings.input, pack_source(task->written.source),
                                 task->written.line, task->written.other_line);
  return pack_message(MESSAGE_ANSWER, head, task->subject);
}

static gboolean equip_for_cut(Task *task, GError **error) {
  g_clear_pointer(&task->oracle, oracle_free);
  g_clear_pointer(&task->lab, lab_free);
  g_strfreev((char **)task->settings.flags);
  task->settings.flags = g_new0(const char *, 1);
  task->settings.input = NULL;
  return task_equip(task, TRUE, error);
}

gboolean briefing_adopt(Task *task, const Message *answer, Equipment *equipment, GError **error) {
  g_autoptr(GVariant) head = NULL, packed_equipment = NULL, judgement = NULL;
  Case *subject = unpack_message(answer, ANSWER, &head, error);
  if (!subject) return FALSE;
  case_unref(task->subject);
  task->subject = subject;
  g_auto(GStrv) choices = NULL, written = NULL;
  gboolean cut;
  g_variant_get(head, "(@*@*uu^aayb(^aayuu))", &packed_equipment, &judgement, &task->settings.seed,
                &task->misses, &choices, &cut, &written, &task->written.line,
                &task->written.other_line);
  *equipment = unpack_equipment(packed_equipment);
  task->written.source = unpack_source(written);
  if (cut && !equip_for_cut(task, error)) return FALSE;
  Lab *lab = task->lab;
  for (guint i = 0; lab && i < 3 && choices[i]; i++) {
    char **ours = (char **[]){&lab->suspect->text, &lab->reference->text, &lab->arch}[i];
    g_free(*ours);
    *ours = g_strdup(choices[i]);
  }
  return (task->judgement = unpack_judgement(judgement)) ||
         FAIL(error, ERROR_MACHINERY, "a worker gave no verdict");
}
