#include "oracle/slurm/wire.h"

#include "base/error.h"

/* (kind; id; for each part, how many bytes at its start and at its end are as before, and the bytes
 * between) */
#define FRAME "(uta(ttay))"

enum { LINE_BYTES = 720, LONGEST_LINE = 4096 };

/* What follows the marker in a message's last line. */
#define END '.'

struct Wire {
  const char *marker;
  GPtrArray *parts; /* the last part that passed at each index */
  GString *line;    /* that has not ended yet */
  GByteArray *frame;
  guint64 lines;
};

Wire *wire_new(WireDirection direction) {
  Wire self = {direction == WIRE_TO_WORKER ? "@cureduce>" : "@cureduce<", message_parts_new(),
               g_string_new(NULL), g_byte_array_new(), 0};
  return g_memdup2(&self, sizeof self);
}

void wire_free(Wire *self) {
  g_ptr_array_unref(self->parts);
  g_string_free(self->line, TRUE);
  g_byte_array_unref(self->frame);
  g_free(self);
}

guint64 wire_lines(const Wire *self) { return self->lines; }

static GBytes *last_part(Wire *self, guint index) {
  while (self->parts->len <= index) g_ptr_array_add(self->parts, g_bytes_new(NULL, 0));
  return self->parts->pdata[index];
}

static void remember(Wire *self, guint index, GBytes *part) {
  GBytes *older = self->parts->pdata[index];
  self->parts->pdata[index] = g_bytes_ref(part);
  g_bytes_unref(older);
}

static GVariant *encode_delta(GBytes *part, GBytes *older) {
  gsize size, old_size;
  const char *new = g_bytes_get_data(part, &size), *old = g_bytes_get_data(older, &old_size);
  guint64 common = MIN(size, old_size), start = new == old ? common : 0, end = 0;
  while (start < common && new[start] == old[start]) start++;
  while (start + end < common && new[size - end - 1] == old[old_size - end - 1]) end++;
  g_autoptr(GBytes) between = g_bytes_new_from_bytes(part, start, size - start - end);
  return g_variant_new("(tt@ay)", start, end,
                       g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, between, TRUE));
}

void wire_write(Wire *self, const Message *message, GString *text) {
  GVariantBuilder parts = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ttay)"));
  for (guint i = 0; i < message->parts->len; i++) {
    g_variant_builder_add_value(&parts, encode_delta(message->parts->pdata[i], last_part(self, i)));
    remember(self, i, message->parts->pdata[i]);
  }
  g_autoptr(GVariant) frame =
      g_variant_ref_sink(g_variant_new(FRAME, message->kind, message->id, &parts));
  const guchar *bytes = g_variant_get_data(frame);
  gsize size = g_variant_get_size(frame);
  for (gsize at = 0; at < size; at += LINE_BYTES) {
    g_autofree char *digits = g_base64_encode(bytes + at, MIN(size - at, LINE_BYTES));
    g_string_append_printf(text, "%s%s\n", self->marker, digits);
  }
  g_autofree char *sum = g_compute_checksum_for_data(G_CHECKSUM_MD5, bytes, size);
  g_string_append_printf(text, "%s%c%s\n", self->marker, END, sum);
}

/* The part that a delta makes of the older one; NULL if it does not fit. */
static GBytes *apply_delta(GVariant *delta, GBytes *older) {
  guint64 start, end;
  g_autoptr(GVariant) between = NULL;
  g_variant_get(delta, "(tt@ay)", &start, &end, &between);
  gsize old_size, size = g_variant_get_size(between);
  const char *old = g_bytes_get_data(older, &old_size);
  if (start > old_size || end > old_size - start) return NULL;
  if (!size && start + end == old_size) return g_bytes_ref(older);
  GString *part = g_string_sized_new(start + size + end);
  if (start) g_string_append_len(part, old, start);
  if (size) g_string_append_len(part, g_variant_get_data(between), size);
  if (end) g_string_append_len(part, old + old_size - end, end);
  return g_string_free_to_bytes(part);
}

static Message *finish_message(Wire *self, const char *expected_sum) {
  g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(self->frame);
  self->frame = g_byte_array_new();
  g_autofree char *sum = g_compute_checksum_for_bytes(G_CHECKSUM_MD5, bytes);
  if (!g_str_has_prefix(expected_sum, sum)) return NULL;
  g_autoptr(GVariant) frame =
      g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(FRAME), bytes, FALSE));
  g_autoptr(Message) message = g_new(Message, 1);
  message->parts = message_parts_new();
  g_autoptr(GVariant) deltas = NULL;
  g_variant_get(frame, "(ut@*)", &message->kind, &message->id, &deltas);
  for (guint i = 0; i < g_variant_n_children(deltas); i++) {
    g_autoptr(GVariant) delta = g_variant_get_child_value(deltas, i);
    GBytes *part = apply_delta(delta, last_part(self, i));
    if (!part) return NULL;
    remember(self, i, part);
    g_ptr_array_add(message->parts, part);
  }
  return message->parts->len ? g_steal_pointer(&message) : NULL;
}

/* Stray text need not end its line, so the marker may stand anywhere. */
static gboolean take_line(Wire *self, GQueue *messages, GString *stray) {
  const GString *line = self->line;
  const char *marker = memmem(line->str, line->len, self->marker, strlen(self->marker));
  g_string_append_len(stray, line->str, marker ? marker - line->str : (gssize)line->len);
  if (!marker) return TRUE;
  self->lines++;
  const char *rest = marker + strlen(self->marker);
  if (*rest == END) {
    Message *message = finish_message(self, rest + 1);
    if (message) g_queue_push_tail(messages, message);
    return message != NULL;
  }
  gsize size;
  g_autofree guchar *bytes = g_base64_decode(rest, &size);
  if (size > G_MAXINT - self->frame->len) return FALSE;
  g_byte_array_append(self->frame, bytes, size);
  return TRUE;
}

gboolean wire_read(Wire *self, const char *bytes, gsize size, GQueue *messages, GString *stray,
                   GError **error) {
  for (const char *end = bytes + size; bytes < end;) {
    const char *newline = memchr(bytes, '\n', end - bytes), *next = newline ? newline + 1 : end;
    g_string_append_len(self->line, bytes, next - bytes);
    bytes = next;
    if (newline && !take_line(self, messages, stray))
      return FAIL(error, ERROR_MACHINERY, "a message was damaged on its way");
    if (newline) g_string_truncate(self->line, 0);
    if (self->line->len > LONGEST_LINE)
      g_string_erase(self->line, 0, self->line->len - LONGEST_LINE);
  }
  return TRUE;
}
