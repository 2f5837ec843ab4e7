#include "oracle/module.h"

void module_free(Module *self) {
  g_free(self->log);
  g_free(self->ptx);
  g_clear_pointer(&self->cubin, g_bytes_unref);
  g_clear_pointer(&self->symbols, g_hash_table_unref);
  g_free(self);
}
