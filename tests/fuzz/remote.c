/* Fuzzes the calls of a remote oracle, and their replies. */
#include "oracle/slurm/oracle_call.h"
#include "tests/fuzz/target.h"

/* The first byte of an input is twice the call, plus one for its result. The rest is the body. */
enum { CHOICES = 2 * (MESSAGE_SLICE - MESSAGE_EXAMINE + 1) };

static Message *message_for(guint choice) {
  g_autoptr(Judgement) judgement = judgement_new(VERDICT_WRONG_RESULT);
  judgement->file = g_strdup("k.cu");
  judgement->difference = g_memdup2(&(Difference){.buffer = g_strdup("p")}, sizeof(Difference));
  judgement_remark(judgement, "A remark.");
  g_autoptr(GBytes) bytes = g_bytes_new_static("0123456789abcdef", 16);
  MessageKind kind = MESSAGE_EXAMINE + choice / 2;
  if (choice % 2)
    return oracle_reply_serialize(
        &(OracleReply){ANSWER_INTERESTING, kind <= MESSAGE_CONFIRM ? judgement : NULL, bytes, 1});

  g_autoptr(GPtrArray) sources = source_array_new();
  g_ptr_array_add(sources, source_new("k.cu", "int a = 1 + 2;", -1));
  g_autoptr(Source) launch = source_new("--launch", "k<<<1, 1>>>()", -1);
  g_autoptr(GHashTable) data = g_hash_table_new(g_str_hash, g_str_equal);
  g_hash_table_insert(data, "u", bytes);
  g_autoptr(Case) test_case = case_new(sources, launch, data);
  g_autoptr(GArray) probes = g_array_new(FALSE, FALSE, sizeof(Probe));
  g_array_append_vals(probes, &(Probe){0, {8, 13}, PROBE_VALUE}, 1);
  return oracle_call_serialize(
      &(OracleCall){.test_case = test_case, .goal = judgement, .probes = probes}, kind);
}

void target_add_seeds(GPtrArray *seeds) {
  for (guint choice = 0; choice < CHOICES; choice++) {
    g_autoptr(Message) message = message_for(choice);
    seeds_add_choice(seeds, choice, g_bytes_ref(message->parts->pdata[0]));
  }
}

static void use_judgement(const Judgement *judgement) {
  if (!judgement) return;
  g_assert_nonnull(verdict_name(judgement->verdict));
  stage_name(judgement->stage);
}

void target_run(GBytes *input) {
  guint choice;
  GBytes *body = input_choose(input, CHOICES, &choice);
  g_autoptr(Message) message = message_for(choice);
  g_bytes_unref(message->parts->pdata[0]);
  message->parts->pdata[0] = body;
  g_auto(OracleCall) call = {0};
  g_auto(OracleReply) reply = {0};
  if (choice % 2 && oracle_reply_deserialize(&reply, message, MESSAGE_EXAMINE + choice / 2, NULL)) {
    use_judgement(reply.judgement);
    g_array_unref(oracle_call_items(reply.items, sizeof(SliceLine)));
  } else if (choice % 2 == 0 && oracle_call_deserialize(&call, message, NULL)) {
    use_judgement(call.goal);
    g_ptr_array_unref(case_files(call.test_case, NULL));
    for (guint i = 0; i < call.probes->len; i++) {
      const Probe *probe = &g_array_index(call.probes, Probe, i);
      g_assert_cmpuint(probe->file, <, call.test_case->sources->len);
      g_assert_true(probe->range.start <= probe->range.end &&
                    probe->range.end <= case_text(call.test_case, probe->file)->length);
    }
  }
}
