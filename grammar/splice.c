#include "grammar/splice.h"

Splicer splicer_start(const Source *source) {
  return (Splicer){source, g_string_sized_new(source->length), 0};
}

void splicer_clear(Splicer *self) {
  if (self->text) g_string_free(g_steal_pointer(&self->text), TRUE);
}

GString *splicer_replace(Splicer *self, Range range, const char *text) {
  g_assert(self->offset <= range.start && range.start <= range.end &&
           range.end <= self->source->length);
  g_string_append_len(self->text, self->source->text + self->offset, range.start - self->offset);
  self->offset = range.end;
  return text ? g_string_append(self->text, text) : self->text;
}

GString *splicer_insert(Splicer *self, guint offset, const char *text) {
  return splicer_replace(self, (Range){offset, offset}, text);
}

Source *splicer_finish(Splicer *self) {
  const GString *text = splicer_insert(self, self->source->length, NULL);
  Source *result = source_new(self->source->name, text->str, text->len);
  splicer_clear(self);
  return result;
}
