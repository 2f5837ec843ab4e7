#include "reducer/passes/variable_decl.h"

#include "reducer/passes/removal.h"

gboolean variable_decl_find(const Symbol *symbol, VariableDecl *self) {
  if (symbol->kind != SYMBOL_VARIABLE || symbol->declarations->len != 1) return FALSE;
  *self = (VariableDecl){symbol, .name = token_ref_node(token_ref_at(symbol->declarations, 0))};
  self->declarator = self->name;
  while (self->declarator->parent && self->declarator->parent->kind >= NODE_INITIALIZED &&
         self->declarator->parent->kind <= NODE_POINTER)
    self->declarator = self->declarator->parent;
  self->declaration = self->declarator->parent;
  if (!node_is(self->declaration, NODE_DECLARATION)) return FALSE;
  self->type = node_field(self->declaration, "type");
  self->value = node_field(self->declarator, "value");
  if (!self->value) self->value = node_field(self->declaration, "default_value");
  self->written = symbol_is_written(symbol);
  return self->type != NULL;
}

void edit_drop_variable(Edit *self, const VariableDecl *variable) {
  if (is_one_of_declarators(variable->declarator))
    edit_drop_element(self, variable->declarator);
  else
    edit_delete(self, variable->declaration);
}
