/* Nothing here waits for a round to end. Each worker that comes free gets the most promising test
 * on the best case so far. When several win, the first is kept and the others become "proven"; a
 * merge then tests all proven edits together. Each merge includes the one before, so a merge that
 * returns after its predecessor was kept is still a test of the best case plus edits. */
#define G_LOG_DOMAIN "search"

#include "reducer/search/descent.h"

#include "reducer/passes/table.h"
#include "reducer/search/planner.h"

#include <math.h>

enum { REPORT_MICROSECONDS = 100000, MOST_MERGES = 4 };

/* A case is parsed and traced again when it has shrunk to this share. Once it is this small, it is
 * parsed at every step.
 */
#define STALE_SHARE 0.8
enum { CHEAP_TOKENS = 500 };

/* It is also parsed again once each worker has made a test for every so many of its tokens. */
enum { TOKENS_PER_TEST = 200 };

/* About as many as libclang reads during the quickest of oracles. */
enum { VETTED_TOKENS = 4000 };

/* The best case is run again twice at the start, after a few tests, and then regularly. */
enum { FIRST_REPEATS = 2, EARLY_TESTS = 8, TESTS_PER_REPEAT = 32 };

typedef enum { JOB_PARSE, JOB_TRACE, JOB_TEST, JOB_MERGE, JOB_REPEAT } JobKind;

typedef struct {
  JobKind kind;
  guint version; /* of the case that it starts from */
  GCancellable *cancellable;
  GError *error;
  gint64 started;
  guint mark;     /* of the memo, when it started */
  gboolean holds; /* a repeat showed the failure */
  /* For a test or a merge. */
  GPtrArray *entries;
  Attempt *attempt;
  /* For the others. */
  InterestingCase base;
  gboolean thorough;
  GPtrArray *proposals;
} Job;

/* The state of the proposals of JOB_PARSE, or of JOB_TRACE. */
typedef struct {
  gboolean running, any, thorough;
  guint version;
  Measure measure;
  guint64 calls;
} Proposed;

typedef struct {
  const SearchSettings *settings;
  InterestingCase *best;
  Progress progress;
  Pool *pool;
  GPtrArray *changes; /* that led from each version to the next */
  guint workers;
  guint tests, repeats; /* that reached the oracle; and that were started, or G_MAXUINT for none */
  gboolean doubt;
  Proposed proposed[2];
  gboolean thorough; /* all passes run, however large the case */
  GThreadPool *threads;
  GPtrArray *running;
  GAsyncQueue *finished;
  GError *error;
} Descent;

static void job_free(Job *self) {
  for (guint i = 0; self->entries && i < self->entries->len; i++)
    ((Entry *)self->entries->pdata[i])->tests--;
  g_clear_pointer(&self->entries, g_ptr_array_unref);
  g_clear_pointer(&self->attempt, attempt_free);
  g_clear_pointer(&self->proposals, g_ptr_array_unref);
  interesting_case_clear(&self->base);
  g_object_unref(self->cancellable);
  g_clear_error(&self->error);
  g_free(self);
}

/* The only code here that runs in the workers' threads. */
static void work(gpointer data, gpointer descent) {
  const Descent *self = descent;
  Job *job = data;
  Oracle *oracle = &self->settings->retrying->oracle;
  if (job->attempt)
    attempt_run(job->attempt, oracle, self->settings->cache, job->cancellable, &job->error);
  else if (job->kind == JOB_REPEAT)
    retrying_oracle_check(self->settings->retrying, job->base.subject, job->base.judgement, 1,
                          &job->holds, job->cancellable, &job->error);
  else
    job->proposals =
        passes_propose(&job->base, oracle, job->kind == JOB_TRACE, job->thorough, job->cancellable);
  g_async_queue_push(self->finished, job);
}

static void start(Descent *self, Job job) {
  job.version = self->pool->version;
  job.cancellable = g_cancellable_new();
  job.started = g_get_monotonic_time();
  job.mark = answer_cache_mark(self->settings->cache);
  Job *copy = g_memdup2(&job, sizeof job);
  g_ptr_array_add(self->running, copy);
  g_thread_pool_push(self->threads, copy, NULL);
}

static gboolean start_proposing(Descent *self, JobKind kind, gboolean idle) {
  Proposed *proposed = &self->proposed[kind];
  const Measure *now = &self->best->measure;
  guint64 rounds = (self->progress.counts.calls - proposed->calls) / self->workers;
  gboolean cheap = now->tokens <= MAX(CHEAP_TOKENS, rounds * TOKENS_PER_TEST);
  gboolean stale =
      proposed->version != self->pool->version &&
      (idle || (kind == JOB_PARSE && cheap) || now->threads < proposed->measure.threads ||
       now->tokens <= STALE_SHARE * proposed->measure.tokens);
  if (proposed->running || (proposed->any && !stale && proposed->thorough == self->thorough))
    return FALSE;
  *proposed = (Proposed){
      TRUE, TRUE, self->thorough, self->pool->version, *now, self->progress.counts.calls};
  start(self, (Job){kind, .base = interesting_case_copy(self->best), .thorough = self->thorough});
  return TRUE;
}

/* Winners come in bursts. The oldest merges go on, so that progress is certain; the youngest gives
 * way. */
static void limit_merges(const Descent *self) {
  guint count = 0;
  for (guint i = 0; i < self->running->len; i++) {
    const Job *job = self->running->pdata[i];
    if (job->kind == JOB_MERGE && !g_cancellable_is_cancelled(job->cancellable) &&
        ++count >= MOST_MERGES)
      g_cancellable_cancel(job->cancellable);
  }
}

static Attempt *attempt_for(const Descent *self, const GPtrArray *entries) {
  GPtrArray *edits = g_ptr_array_new_full(entries->len, (GDestroyNotify)edit_free);
  for (guint i = 0; i < entries->len; i++)
    g_ptr_array_add(edits, edit_copy(((const Entry *)entries->pdata[i])->edit));
  return attempt_new(self->best, edits);
}

static void note_precheck_rejection(Descent *self, Entry *entry, guint version) {
  entry->state = ENTRY_INVALID;
  entry->version = version;
  self->progress.counts.precheck_rejected++;
}

/* While the only worker waits for the oracle, this thread weeds the edits that are next in line. It
 * takes a fixed number, so that the search does not depend on timing. */
static void vet_meanwhile(Descent *self) {
  g_autoptr(GPtrArray) entries =
      plan_vetting(self->pool, VETTED_TOKENS / (self->best->measure.tokens + CHEAP_TOKENS));
  Attempt *attempt = attempt_for(self, entries);
  attempt_vet(attempt, &self->settings->retrying->oracle);
  for (guint i = 0; i < entries->len; i++) {
    Entry *entry = entries->pdata[i];
    entry->vetted = g_array_index(attempt->parts, Part, i) != PART_INVALID;
    if (!entry->vetted) note_precheck_rejection(self, entry, self->pool->version);
  }
  attempt_free(attempt);
}

/* Takes `entries`. A merge is of use only if it has an edit that no other is testing. */
static gboolean start_test(Descent *self, JobKind kind, GPtrArray *entries) {
  gboolean novel = FALSE;
  for (guint i = 0; i < entries->len; i++) novel |= !((Entry *)entries->pdata[i])->tests;
  if (!novel) {
    g_ptr_array_unref(entries);
    return FALSE;
  }
  for (guint i = 0; i < entries->len; i++) ((Entry *)entries->pdata[i])->tests++;
  self->progress.pass = passes_name(((Entry *)entries->pdata[0])->pass);
  Attempt *attempt = attempt_for(self, entries);
  if ((attempt->likely = kind == JOB_MERGE)) limit_merges(self);
  start(self, (Job){kind, .entries = entries, .attempt = attempt});
  if (self->workers == 1) vet_meanwhile(self);
  return TRUE;
}

static GPtrArray *plan_next_test(const Descent *self) {
  g_autoptr(GPtrArray) running = g_ptr_array_new();
  for (guint i = 0; i < self->running->len; i++) {
    const Job *job = self->running->pdata[i];
    if (job->kind == JOB_TEST) g_ptr_array_add(running, job->entries);
  }
  return plan_test(self->pool, running, self->workers);
}

static gboolean start_repeat(Descent *self) {
  if (self->repeats >=
      FIRST_REPEATS + (self->tests >= EARLY_TESTS) + self->tests / TESTS_PER_REPEAT)
    return FALSE;
  self->repeats++;
  start(self, (Job){JOB_REPEAT, .base = interesting_case_copy(self->best)});
  return TRUE;
}

/* Starts the most useful job, if there is any. */
static gboolean start_job(Descent *self) {
  if (start_test(self, JOB_MERGE, plan_merge(self->pool)) ||
      start_proposing(self, JOB_PARSE, FALSE) || start_proposing(self, JOB_TRACE, FALSE) ||
      start_repeat(self))
    return TRUE;
  /* Fresh edits are moments away, and better than what is left of the old ones. */
  if (self->proposed[JOB_PARSE].running) return FALSE;
  if (start_test(self, JOB_TEST, plan_next_test(self)) || start_proposing(self, JOB_PARSE, TRUE) ||
      start_proposing(self, JOB_TRACE, TRUE))
    return TRUE;
  if (pool_reopen(self->pool)) return start_job(self);
  /* Idle workers are better spent on long shots, unless there would be too many of them. */
  if (self->thorough || (self->running->len && self->best->measure.tokens > CHEAP_TOKENS))
    return FALSE;
  self->thorough = TRUE;
  return start_job(self);
}

static void take_proposals(Descent *self, const Job *job) {
  self->proposed[job->kind].running = FALSE;
  for (guint pass = 0; pass < job->proposals->len; pass++) {
    GPtrArray *edits = self->settings->skipped >> pass & 1 ? NULL : job->proposals->pdata[pass];
    for (guint version = job->version; edits && version < self->pool->version; version++)
      for (guint i = edits->len; i-- > 0;)
        if (!change_move_edit(self->changes->pdata[version], edits->pdata[i]))
          g_ptr_array_remove_index_fast(edits, i);
    if (edits) pool_refill(self->pool, pass, edits);
  }
}

static gboolean is_moot(const Job *job) {
  for (guint i = 0; job->entries && i < job->entries->len; i++)
    if (((const Entry *)job->entries->pdata[i])->state != ENTRY_GONE) return FALSE;
  return job->entries != NULL;
}

/* Keeps what a job found, if that is what its edits make of the best case as it is now. */
static gboolean keep(Descent *self, const Job *job, const GPtrArray *entries) {
  g_autoptr(GPtrArray) edits = g_ptr_array_new();
  for (guint i = 0; i < entries->len; i++)
    g_ptr_array_add(edits, ((Entry *)entries->pdata[i])->edit);
  g_autoptr(Change) change = change_new(self->best->subject, edits);
  g_autoptr(Case) changed = change_apply(change, self->best->subject);
  const InterestingCase *result = &job->attempt->result;
  if (measure_case(changed).identity != result->measure.identity ||
      !measure_is_less(&result->measure, &self->best->measure))
    return FALSE;

  interesting_case_clear(self->best);
  *self->best =
      interesting_case_copy(&(InterestingCase){changed, result->judgement, result->measure});
  self->progress.improved = TRUE;
  for (guint i = 0; i < entries->len; i++) {
    Entry *entry = entries->pdata[i];
    g_log("kept", G_LOG_LEVEL_DEBUG, "%s", passes_name(entry->pass));
    entry->state = ENTRY_GONE;
  }
  pool_follow(self->pool, change, changed);
  g_ptr_array_add(self->changes, g_steal_pointer(&change));
  for (guint i = 0; i < self->running->len; i++)
    if (is_moot(self->running->pdata[i]))
      g_cancellable_cancel(((Job *)self->running->pdata[i])->cancellable);
  return TRUE;
}

static gboolean is_merging(const Descent *self) {
  for (guint i = 0; i < self->running->len; i++) {
    const Job *job = self->running->pdata[i];
    if (job->kind == JOB_MERGE && !g_cancellable_is_cancelled(job->cancellable)) return TRUE;
  }
  return FALSE;
}

static void take_answer(Descent *self, const Job *job) {
  const Attempt *attempt = job->attempt;
  g_autoptr(GPtrArray) tested = g_ptr_array_new();
  for (guint i = 0; i < job->entries->len; i++) {
    Entry *entry = job->entries->pdata[i];
    Part part = g_array_index(attempt->parts, Part, i);
    if (entry->state == ENTRY_GONE) continue;
    entry->vetted |= part == PART_TESTED;
    if (part == PART_TESTED) g_ptr_array_add(tested, entry);
    if (part == PART_INVALID) note_precheck_rejection(self, entry, job->version);
  }
  self->progress.counts.invalid += attempt->answer == ANSWER_INVALID;
  if (!tested->len) return;
  if (attempt->answer != ANSWER_INTERESTING) pool_learn_failure(self->pool, tested, job->version);
  /* To keep a single winner now would waste the merges under way. */
  else if ((job->kind == JOB_TEST && is_merging(self)) || !keep(self, job, tested))
    pool_learn_success(tested);
}

static void log_job(const Descent *self, const Job *job) {
  static const char *const KINDS[] = {"parse", "trace", "test", "merge", "repeat"};
  static const char *const ANSWERS[] = {"vetoed", "guarded", "invalid", "other", "FAILS"};
  guint tested = 0;
  for (guint i = 0; job->attempt && i < job->entries->len; i++)
    tested += g_array_index(job->attempt->parts, Part, i) == PART_TESTED;
  gint64 milliseconds = (g_get_monotonic_time() - job->started) / 1000;
  if (!job->attempt)
    g_debug("%s v%u %" G_GINT64_FORMAT " ms: %u edits in the pool", KINDS[job->kind], job->version,
            milliseconds, self->pool->entries->len);
  else
    g_debug("%s v%u %" G_GINT64_FORMAT " ms: %s, %u of %u edits, %" G_GUINT64_FORMAT
            " to %" G_GUINT64_FORMAT " tokens, %s%s",
            KINDS[job->kind], job->version, milliseconds,
            passes_name(((Entry *)job->entries->pdata[0])->pass), tested, job->entries->len,
            job->attempt->base.measure.tokens, job->attempt->result.measure.tokens,
            job->error ? "cancelled" : ANSWERS[job->attempt->answer],
            job->attempt->asked ? "" : " (unasked)");
}

static void finish(Descent *self, Job *job) {
  g_ptr_array_remove(self->running, job);
  gboolean asked = job->attempt && job->attempt->asked;
  self->tests += asked;
  self->progress.counts.calls +=
      asked + g_atomic_int_and(&self->settings->retrying->oracle.extra_calls, 0);
  if (!job->error && (job->holds || (asked && job->attempt->answer == ANSWER_INTERESTING)))
    answer_cache_vouch(self->settings->cache, job->mark);
  if (job->kind == JOB_REPEAT)
    self->doubt |= !job->error && !job->holds;
  else if (!job->attempt)
    take_proposals(self, job);
  else if (!job->error)
    take_answer(self, job);
  log_job(self, job);
  if (job->error && !self->error && !g_cancellable_is_cancelled(job->cancellable))
    self->error = g_steal_pointer(&job->error);
  job_free(job);
}

static Ending run(Descent *self) {
  const SearchSettings *settings = self->settings;
  for (gboolean stopping = FALSE;;) {
    while (!stopping && !self->doubt && self->running->len < self->workers && start_job(self))
      continue;
    for (guint i = 0; (stopping || self->doubt) && i < self->running->len; i++)
      g_cancellable_cancel(((Job *)self->running->pdata[i])->cancellable);
    if (!self->running->len)
      return stopping ? ENDING_STOPPED : self->doubt ? ENDING_DOUBT : ENDING_FINISHED;

    for (Job *job = g_async_queue_timeout_pop(self->finished, REPORT_MICROSECONDS); job;
         job = g_async_queue_try_pop(self->finished))
      finish(self, job);
    self->progress.risk_model = self->pool->risk_model;
    stopping |= !settings->report(&self->progress, settings->data) || self->error;
    self->progress.improved = FALSE;
  }
}

gboolean descend(const SearchSettings *settings, gboolean watchful, InterestingCase *best,
                 GPtrArray *changes, TestCounts *counts, Ending *ending, GError **error) {
  gboolean measured = settings->retrying->failure_rate.runs > 0;
  Descent self = {settings,
                  best,
                  {best, .changes = changes, .pass = "parsing", .counts = *counts},
                  pool_new(best->subject),
                  changes,
                  settings->retrying->workers,
                  .repeats = !watchful  ? G_MAXUINT
                             : measured ? FIRST_REPEATS + 1
                                        : 0,
                  .running = g_ptr_array_new(),
                  .finished = g_async_queue_new()};
  self.pool->version = changes->len;
  RiskModel *risk_model = self.pool->risk_model;
  gsize size = 0;
  const double *removal_risks =
      watchful && settings->removal_risks ? g_bytes_get_data(settings->removal_risks, &size) : NULL;
  for (guint i = 0;
       removal_risks && size == risk_model->count * sizeof *removal_risks && i < risk_model->count;
       i++)
    if (isnormal(removal_risks[i]) && removal_risks[i] > 0)
      risk_model->removal_risks[i] = removal_risks[i];
  self.threads = g_thread_pool_new(work, &self, self.workers, TRUE, &self.error);
  *ending = self.error ? ENDING_STOPPED : run(&self);
  g_thread_pool_free(self.threads, FALSE, TRUE);
  g_async_queue_unref(self.finished);
  g_ptr_array_unref(self.running);
  pool_free(self.pool);
  *counts = self.progress.counts;
  if (self.error) g_propagate_error(error, self.error);
  return !self.error;
}
