#include "oracle/slurm/message.h"

#include "base/error.h"

GPtrArray *message_parts_new(void) {
  return g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
}

Message *message_new(MessageKind kind, GVariant *body) {
  Message *self = g_new(Message, 1);
  *self = (Message){kind, .parts = message_parts_new()};
  g_autoptr(GVariant) owned = body ? g_variant_ref_sink(body) : NULL;
  g_ptr_array_add(self->parts, owned ? g_variant_get_data_as_bytes(owned) : g_bytes_new(NULL, 0));
  return self;
}

Message *message_copy(const Message *self, guint64 id) {
  return g_memdup2(&(Message){self->kind, id, g_ptr_array_ref(self->parts)}, sizeof *self);
}

void message_free(Message *self) {
  g_ptr_array_unref(self->parts);
  g_free(self);
}

GVariant *message_body(const Message *self, const char *type) {
  return g_variant_ref_sink(
      g_variant_new_from_bytes(G_VARIANT_TYPE(type), self->parts->pdata[0], FALSE));
}

Message *message_from_error(const GError *error) {
  int code = error->domain == CUREDUCE_ERROR ? error->code : ERROR_MACHINERY;
  return message_new(MESSAGE_FAILURE, g_variant_new("(i^ay)", code, error->message));
}

GError *message_to_error(const Message *self) {
  g_autoptr(GVariant) body = message_body(self, MESSAGE_FAILURE_BODY);
  int code;
  const char *text;
  g_variant_get(body, "(i^&ay)", &code, &text);
  return g_error_new_literal(CUREDUCE_ERROR, code, text);
}

char *message_build_id(void) {
  g_autoptr(GMappedFile) file = g_mapped_file_new("/proc/self/exe", FALSE, NULL);
  g_autoptr(GBytes) bytes = file ? g_mapped_file_get_bytes(file) : NULL;
  return g_strdup_printf(CUREDUCE_VERSION ", build %08x", bytes ? g_bytes_hash(bytes) : 0);
}
