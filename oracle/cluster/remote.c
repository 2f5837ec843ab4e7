#include "oracle/cluster/remote.h"

#include "grammar/error.h"
#include "oracle/cluster/pack.h"

/* Besides a case: (the goal; an array of Probe) */
#define REQUEST "(" PACKED_JUDGEMENT "ay)"

/* (an Answer, or whether there is a result; a judgement; an array of Sample or of SliceLine;
 * Oracle.extra_calls) */
#define ANSWER "(u" PACKED_JUDGEMENT "ayu)"

/* When Slurm ends a job, a script may get the signal a moment before its worker does. */
enum { SIGNAL_MICROSECONDS = 50000 };

typedef struct {
  Oracle oracle;
  Oracle *local;
  Crew *crew;
  double timeout;
} Remote;

typedef struct {
  guint number;
  Judgement *judgement;
  GBytes *items;
} Result;

static void result_clear(Result *self) {
  g_clear_pointer(&self->judgement, judgement_unref);
  g_clear_pointer(&self->items, g_bytes_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Result, result_clear)

static GVariant *pack_items(gconstpointer items, gsize size) {
  return g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, items, size, 1);
}

static GArray *unpack_items(GBytes *bytes, guint item_size) {
  return g_array_append_vals(g_array_new(FALSE, FALSE, item_size), g_bytes_get_data(bytes, NULL),
                             g_bytes_get_size(bytes) / item_size);
}

static gboolean ask(Oracle *oracle, MessageKind kind, const Case *subject, const Judgement *goal,
                    const GArray *probes, Result *result, GCancellable *cancellable,
                    GError **error) {
  const Remote *self = (Remote *)oracle;
  GVariant *head = g_variant_new(
      "(@*@*)", pack_judgement(goal),
      pack_items(probes ? probes->data : NULL, probes ? probes->len * sizeof(Probe) : 0));
  g_autoptr(Message) request = pack_message(kind, head, subject);
  g_autoptr(Message) reply =
      kind == MESSAGE_ADMITS ? crew_try(self->crew, request)
                             : crew_call(self->crew, request, self->timeout, cancellable, error);
  if (!reply) return FALSE;
  g_autoptr(GVariant) body = message_body(reply, ANSWER), judgement = NULL, items = NULL;
  guint traced;
  g_variant_get(body, "(u@*@*u)", &result->number, &judgement, &items, &traced);
  g_atomic_int_add(&oracle->extra_calls, traced);
  result->judgement = unpack_judgement(judgement);
  result->items = g_bytes_new(g_variant_get_data(items), g_variant_get_size(items));
  gboolean testing = kind == MESSAGE_TEST || kind == MESSAGE_CONFIRM;
  gboolean judged = kind == MESSAGE_EXAMINE || (testing && result->number == ANSWER_FAILS);
  return (result->number <= ANSWER_FAILS && judged == !!result->judgement) ||
         FAIL(error, ERROR_MACHINERY, "a worker gave a malformed answer");
}

static Judgement *examine(Oracle *oracle, const Case *input, GCancellable *cancellable,
                          GError **error) {
  g_auto(Result) result = {0};
  gboolean ok = ask(oracle, MESSAGE_EXAMINE, input, NULL, NULL, &result, cancellable, error);
  return ok ? g_steal_pointer(&result.judgement) : NULL;
}

static gboolean try_candidate(Oracle *oracle, MessageKind kind, const Case *candidate,
                              const Judgement *goal, Answer *answer, Judgement **judgement,
                              GCancellable *cancellable, GError **error) {
  g_auto(Result) result = {0};
  if (!ask(oracle, kind, candidate, goal, NULL, &result, cancellable, error)) return FALSE;
  *answer = result.number;
  if (result.judgement) *judgement = g_steal_pointer(&result.judgement);
  return TRUE;
}

static gboolean test(Oracle *oracle, const Case *candidate, const Judgement *goal, Answer *answer,
                     Judgement **judgement, GCancellable *cancellable, GError **error) {
  return try_candidate(oracle, MESSAGE_TEST, candidate, goal, answer, judgement, cancellable,
                       error);
}

static gboolean confirm(Oracle *oracle, const Case *candidate, const Judgement *goal,
                        Answer *answer, Judgement **judgement, GCancellable *cancellable,
                        GError **error) {
  return try_candidate(oracle, MESSAGE_CONFIRM, candidate, goal, answer, judgement, cancellable,
                       error);
}

/* In doubt it is admitted, since a test applies the veto again. */
static gboolean admits(Oracle *oracle, const Case *candidate, const Judgement *goal) {
  g_auto(Result) result = {0};
  return !ask(oracle, MESSAGE_ADMITS, candidate, goal, NULL, &result, NULL, NULL) || result.number;
}

static GBytes *trace(Oracle *oracle, const Case *best, const Judgement *judgement,
                     const GArray *probes, GCancellable *cancellable) {
  g_auto(Result) result = {0};
  gboolean ok = ask(oracle, MESSAGE_TRACE, best, judgement, probes, &result, cancellable, NULL) &&
                result.number && g_bytes_get_size(result.items) == probes->len * sizeof(Sample);
  return ok ? g_steal_pointer(&result.items) : NULL;
}

static GArray *slice(Oracle *oracle, const Case *best, const Judgement *judgement,
                     GCancellable *cancellable) {
  g_auto(Result) result = {0};
  gboolean ok = ask(oracle, MESSAGE_SLICE, best, judgement, NULL, &result, cancellable, NULL);
  return ok && result.number ? unpack_items(result.items, sizeof(SliceLine)) : NULL;
}

static void remote_free(Oracle *oracle) {
  oracle_free(((Remote *)oracle)->local);
  g_free(oracle);
}

Oracle *remote_oracle_new(Oracle *local, Crew *crew, double timeout) {
  Remote *self = g_new(Remote, 1);
  *self = (Remote){*local, local, crew, timeout};
  self->oracle.examine = examine;
  self->oracle.test = test;
  self->oracle.confirm = confirm;
  self->oracle.admits = admits;
  self->oracle.trace = trace;
  self->oracle.slice = local->slice ? slice : NULL;
  self->oracle.free = remote_free;
  return &self->oracle;
}

static gboolean consult(Oracle *oracle, MessageKind kind, const Case *subject,
                        const Judgement *goal, const GArray *probes, Result *result,
                        GCancellable *cancellable, GError **error) {
  if (kind == MESSAGE_EXAMINE)
    return (result->judgement = oracle->examine(oracle, subject, cancellable, error)) != NULL;
  if (!goal) return FAIL(error, ERROR_MACHINERY, "a request has no goal");
  if (kind == MESSAGE_ADMITS) {
    result->number = oracle->admits(oracle, subject, goal);
  } else if (kind == MESSAGE_TRACE) {
    result->items = oracle->trace(oracle, subject, goal, probes, cancellable);
    result->number = result->items != NULL;
  } else if (kind == MESSAGE_SLICE) {
    g_autoptr(GArray) lines = oracle->slice(oracle, subject, goal, cancellable);
    result->items = lines ? g_bytes_new(lines->data, lines->len * sizeof(SliceLine)) : NULL;
    result->number = lines != NULL;
  } else {
    Test *run = kind == MESSAGE_CONFIRM ? oracle->confirm : oracle->test;
    Answer answer;
    if (!run(oracle, subject, goal, &answer, &result->judgement, cancellable, error)) return FALSE;
    result->number = answer;
    if (goal->verdict == VERDICT_INTERESTING && answer > ANSWER_GUARDED)
      g_usleep(SIGNAL_MICROSECONDS);
  }
  return TRUE;
}

Message *remote_answer(Oracle *oracle, const Message *request, GCancellable *cancellable,
                       GError **error) {
  g_autoptr(GVariant) head = NULL, packed_goal = NULL, packed_probes = NULL;
  g_autoptr(Case) subject = unpack_message(request, REQUEST, &head, error);
  if (!subject) return NULL;
  g_variant_get(head, "(@*@*)", &packed_goal, &packed_probes);
  g_autoptr(Judgement) goal = unpack_judgement(packed_goal);
  g_autoptr(GBytes) bytes = g_variant_get_data_as_bytes(packed_probes);
  g_autoptr(GArray) probes = unpack_items(bytes, sizeof(Probe));
  g_auto(Result) result = {0};
  if (!consult(oracle, request->kind, subject, goal, probes, &result, cancellable, error))
    return NULL;
  gsize size = 0;
  gconstpointer items = result.items ? g_bytes_get_data(result.items, &size) : NULL;
  return message_new(MESSAGE_ANSWER,
                     g_variant_new("(u@*@*u)", result.number, pack_judgement(result.judgement),
                                   pack_items(items, size),
                                   g_atomic_int_and(&oracle->extra_calls, 0)));
}
