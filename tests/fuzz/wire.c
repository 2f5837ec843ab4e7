/* Fuzzes the wire format between the head of a run and a worker on another machine. */
#include "oracle/slurm/channel.h"
#include "tests/fuzz/target.h"

/* No fuzzer guesses a checksum, so a frame can also be given bare. */
enum { AS_TEXT, AS_FRAME, AS_COUNT };

/* Of a longer line, a wire keeps only what came last. */
enum { LONGEST_LINE = 4096 };

#define MARKER "@cureduce>"

static void write_message(Wire *wire, const char *part, GString *text) {
  g_autoptr(Message) message = message_new(MESSAGE_FAILURE, g_variant_new("(i^ay)", 1, "lost"));
  g_ptr_array_add(message->parts, g_bytes_new(part, strlen(part)));
  wire_write(wire, message, text);
}

void target_add_seeds(GPtrArray *seeds) {
  g_autoptr(Wire) wire = wire_new(WIRE_TO_WORKER);
  GString *text = g_string_new("a banner\n");
  write_message(wire, "int a, b;", text);
  gsize second = text->len, size;
  write_message(wire, "int c, b;", text);
  g_autofree char *line = g_strndup(text->str + second, strcspn(text->str + second, "\n"));
  guchar *frame = g_base64_decode(line + strlen(MARKER), &size);
  seeds_add_choice(seeds, AS_FRAME, g_bytes_new_take(frame, size));
  seeds_add_choice(seeds, AS_TEXT, g_string_free_to_bytes(text));
}

/* A channel reads the same messages as the wire gave for two pieces of the text. */
static void compare_with_channel(const GString *text, guint count) {
  Channel *channel = channel_new(WIRE_TO_HEAD, file_holding(text->str, text->len), -1, -1);
  for (Message *message; (message = channel_receive(channel, 600, NULL, NULL)); count--)
    message_free(message);
  g_assert_cmpuint(count, ==, 0);
  g_free(channel_take_stray(channel));
  channel_free(channel);
}

void target_run(GBytes *input) {
  guint form;
  g_autoptr(GBytes) bytes = input_choose(input, AS_COUNT, &form);
  gsize size;
  const void *data = g_bytes_get_data(bytes, &size);
  g_autoptr(GString) text = g_string_new(NULL), stray = g_string_new(NULL);
  g_autoptr(Wire) writer = wire_new(WIRE_TO_WORKER), reader = wire_new(WIRE_TO_WORKER);
  write_message(writer, "int a, b;", text);
  if (form == AS_FRAME) {
    g_autofree char *digits = g_base64_encode(data, size);
    g_autofree char *sum = g_compute_checksum_for_bytes(G_CHECKSUM_MD5, bytes);
    g_string_append_printf(text, MARKER "%s\n" MARKER ".%s\n", digits, sum);
  } else if (size) {
    g_string_append_len(text, data, size);
  }

  GQueue messages = G_QUEUE_INIT;
  gsize half = text->len / 2;
  if (wire_read(reader, text->str, half, &messages, stray, NULL) &&
      wire_read(reader, text->str + half, text->len - half, &messages, stray, NULL) &&
      text->len < LONGEST_LINE)
    compare_with_channel(text, messages.length);
  g_assert_cmpuint(messages.length, >, 0);
  for (GList *link = messages.head; link; link = link->next) {
    g_variant_unref(message_body(link->data, MESSAGE_HELLO_BODY));
    g_error_free(message_to_error(link->data));
  }
  g_queue_clear_full(&messages, (GDestroyNotify)message_free);
}
