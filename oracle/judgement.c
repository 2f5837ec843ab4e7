#include "oracle/judgement.h"

#include "oracle/crash_signature.h"

Judgement *judgement_new(Verdict verdict) {
  Judgement *self = g_atomic_rc_box_new0(Judgement);
  self->verdict = verdict;
  self->thread = LAUNCH_NO_THREAD;
  self->remarks = g_ptr_array_new_with_free_func(g_free);
  return self;
}

Judgement *judgement_ref(Judgement *self) { return g_atomic_rc_box_acquire(self); }

static void judgement_clear(gpointer data) {
  Judgement *self = data;
  g_free(self->message);
  g_free(self->file);
  g_free(self->reference);
  g_free(self->thread_name);
  g_free(self->symptom);
  g_free(self->subfolder);
  g_free(self->good_output);
  g_free(self->bad_output);
  discrepancy_clear(&self->discrepancy);
  g_clear_pointer(&self->difference, difference_free);
  g_ptr_array_unref(self->remarks);
}

void judgement_unref(Judgement *self) { g_atomic_rc_box_release_full(self, judgement_clear); }

void judgement_remark(Judgement *self, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_ptr_array_add(self->remarks, g_strdup_vprintf(format, arguments));
  va_end(arguments);
}

void judgement_add_gap(Judgement *self, Gap gap, const char *what, const char *why) {
  self->gaps |= gap;
  judgement_remark(self, "%s: %.*s", what, (int)strcspn(why, "\n"), why);
}

void judgement_set_thread(Judgement *self, const Launch *launch, guint64 thread) {
  self->thread = thread;
  g_free(self->thread_name);
  self->thread_name = thread == LAUNCH_NO_THREAD ? NULL : launch_describe_thread(launch, thread);
}

Judgement *judgement_expect_at(Judgement *self, guint line, guint other_line) {
  if (!verdict_is_finding(self->verdict)) return judgement_ref(self);
  Judgement *goal = judgement_new(self->verdict);
  goal->file = g_strdup(self->file);
  goal->line = line;
  goal->other_line = other_line;
  goal->findings = self->findings;
  goal->gaps = self->gaps;
  goal->risks = self->risks;
  goal->steps = self->steps;
  goal->seconds = self->seconds;
  return goal;
}

/* A hang is not anchored, since an endless loop may be stopped at any of its lines. */
gboolean judgement_is_anchored(const Judgement *self) {
  return verdict_is_finding(self->verdict) && self->verdict != VERDICT_HANG && self->line &&
         self->file;
}

static gboolean is_at(guint line, guint expected) { return !expected || line == expected; }

static gboolean is_in_place(const Judgement *self, const Judgement *goal) {
  if (goal->verdict != VERDICT_RACE)
    return !judgement_is_anchored(goal) || self->line == goal->line;
  return (is_at(self->line, goal->line) && is_at(self->other_line, goal->other_line)) ||
         (is_at(self->line, goal->other_line) && is_at(self->other_line, goal->line));
}

gboolean judgement_needs_only_guards(const Judgement *self) {
  return (self->findings & VERDICT_BIT(self->verdict)) != 0;
}

gboolean judgement_is_failure(const Judgement *self) {
  return self->verdict != VERDICT_INVALID && !verdict_is_agreement(self->verdict);
}

gboolean judgement_keeps(const Judgement *self, const Judgement *goal) {
  gboolean upgraded = goal->verdict == VERDICT_MISMATCH && self->verdict == VERDICT_WRONG_RESULT;
  if (self->verdict != goal->verdict && !upgraded) return FALSE;
  if (self->verdict == VERDICT_COMPILER_CRASH) {
    g_autofree char *ours = crash_signature_of_log(self->message);
    g_autofree char *theirs = crash_signature_of_log(goal->message);
    return g_str_equal(ours, theirs);
  }
  if (self->findings & ~goal->findings || self->gaps & ~goal->gaps || self->risks & ~goal->risks)
    return FALSE;
  if (verdict_is_finding(self->verdict)) return is_in_place(self, goal);
  return !self->difference == !goal->difference &&
         difference_is_printed(self->difference) == difference_is_printed(goal->difference) &&
         (!goal->stage || self->stage == goal->stage);
}

const char *stage_name(Stage stage) { return (const char *[]){NULL, "nvvm", "ptxas"}[stage]; }
