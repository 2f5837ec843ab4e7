#include "reducer/passes/pass.h"

Edit *pass_propose(Pass *self) {
  Edit *edit = edit_new();
  edit->risk = self->risk;
  edit->exposure = self->exposure;
  edit->moves = self->moves;
  g_ptr_array_add(self->edits, edit);
  return edit;
}

void pass_withdraw(Pass *self) { g_ptr_array_set_size(self->edits, (int)self->edits->len - 1); }
