#include "oracle/slurm/oracle_call.h"

#include "base/error.h"
#include "oracle/slurm/serialize.h"

#define CALL_BODY "(" SERIALIZED_JUDGEMENT "ayu)"
#define REPLY_BODY "(u" SERIALIZED_JUDGEMENT "ayu)"

static GVariant *serialize_items(gconstpointer items, gsize size) {
  return g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, items, size, 1);
}

/* A copy, which is aligned. */
static GBytes *deserialize_items(GVariant *items) {
  return g_bytes_new(g_variant_get_data(items), g_variant_get_size(items));
}

GArray *oracle_call_items(GBytes *bytes, guint item_size) {
  return g_array_append_vals(g_array_new(FALSE, FALSE, item_size), g_bytes_get_data(bytes, NULL),
                             g_bytes_get_size(bytes) / item_size);
}

Message *oracle_call_serialize(const OracleCall *self, MessageKind kind) {
  const GArray *probes = self->probes;
  GVariant *header = g_variant_new(
      "(@*@*u)", serialize_judgement(self->goal),
      serialize_items(probes ? probes->data : NULL, probes ? probes->len * sizeof(Probe) : 0),
      self->round);
  return serialize_case(kind, header, self->test_case);
}

gboolean oracle_call_deserialize(OracleCall *self, const Message *message, GError **error) {
  g_autoptr(GVariant) header = NULL, goal = NULL, probes = NULL;
  if (!(self->test_case = deserialize_case(message, CALL_BODY, &header, error))) return FALSE;
  g_variant_get(header, "(@*@*u)", &goal, &probes, &self->round);
  self->goal = deserialize_judgement(goal);
  g_autoptr(GBytes) bytes = deserialize_items(probes);
  self->probes = oracle_call_items(bytes, sizeof(Probe));
  for (guint i = 0; i < self->probes->len; i++) {
    Probe probe = g_array_index(self->probes, Probe, i);
    if (probe.file >= self->test_case->sources->len || probe.range.start > probe.range.end ||
        probe.range.end > case_text(self->test_case, probe.file)->length)
      return FAIL(error, ERROR_MACHINERY, "a request has a probe outside its case");
  }
  return self->goal || message->kind == MESSAGE_EXAMINE ||
         FAIL(error, ERROR_MACHINERY, "a request has no goal");
}

void oracle_call_clear(OracleCall *self) {
  g_clear_pointer(&self->test_case, case_unref);
  g_clear_pointer(&self->goal, judgement_unref);
  g_clear_pointer(&self->probes, g_array_unref);
}

Message *oracle_reply_serialize(const OracleReply *self) {
  gsize size = 0;
  gconstpointer items = self->items ? g_bytes_get_data(self->items, &size) : NULL;
  return message_new(MESSAGE_ANSWER,
                     g_variant_new("(u@*@*u)", self->number, serialize_judgement(self->judgement),
                                   serialize_items(items, size), self->extra_calls));
}

gboolean oracle_reply_deserialize(OracleReply *self, const Message *message, MessageKind kind,
                                  GError **error) {
  g_autoptr(GVariant) body = message_body(message, REPLY_BODY), judgement = NULL, items = NULL;
  g_variant_get(body, "(u@*@*u)", &self->number, &judgement, &items, &self->extra_calls);
  self->judgement = deserialize_judgement(judgement);
  self->items = deserialize_items(items);
  gboolean testing = kind == MESSAGE_TEST || kind == MESSAGE_CONFIRM;
  gboolean judged = kind == MESSAGE_EXAMINE || (testing && self->number == ANSWER_INTERESTING);
  return (self->number <= ANSWER_INTERESTING && judged == !!self->judgement) ||
         FAIL(error, ERROR_MACHINERY, "a worker gave a malformed answer");
}

void oracle_reply_clear(OracleReply *self) {
  g_clear_pointer(&self->judgement, judgement_unref);
  g_clear_pointer(&self->items, g_bytes_unref);
}
