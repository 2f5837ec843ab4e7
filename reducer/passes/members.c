#include "reducer/passes/members.h"

#include "reducer/passes/calls.h"

/* With more initializer lists than this none is changed, since each deleted member looks at all of
 * them. */
enum { MOST_LISTS = 300 };

typedef struct {
  Edit *edit;
  const View *view;
  const Node *gone;
  const Symbol *kept; /* if not NULL, its value takes the place of its struct's */
} Dropper;

static gboolean is_gone(const Dropper *self, const Symbol *field) {
  return self->gone && token_ref_is_in(token_ref_at(field->declarations, 0), self->gone);
}

/* Walks the elements that initialize one struct, from `element` on, and deletes those of deleted
 * members. Returns the element after them. The braces around a member that is a struct or an array
 * may be left out. */
static const Node *walk_struct(const Dropper *self, const Symbol *record, const Node *element,
                               gboolean all_go) {
  for (guint i = 0; element && record->fields && i < record->fields->len; i++) {
    const Symbol *field = record->fields->pdata[i];
    gboolean goes = all_go || is_gone(self, field);
    gboolean braced = element->kind == NODE_INITIALIZERS;
    for (guint j = 0; element && j < (braced ? 1 : field->count); j++) {
      if (field->record && field->type != TYPE_POINTER && field->record->fields &&
          element->kind != NODE_INITIALIZERS &&
          symbol_table_typing(self->view->symbol_table, element).record != field->record) {
        element = walk_struct(self, field->record, element, goes);
        continue;
      }
      if (goes)
        edit_tokens(self->edit, element->tree, element->first,
                    element->end + tokens_is(element->tree->tokens, element->end, ","), NULL);
      element = element->next;
    }
  }
  return element;
}

static void drop_in_list(const Dropper *self, const Node *list) {
  const Symbol *record = symbol_table_typing(self->view->symbol_table, list).record;
  for (const Node *element = list->child, *next; element; element = next) {
    gboolean whole = symbol_table_typing(self->view->symbol_table, element).record == record;
    next = whole ? element : walk_struct(self, record, element, FALSE);
    if (next == element) next = element->next;
  }
}

/* The same for a value in the launch. `holder` is the parameter or the member that the value is
 * for. */
static void drop_in_value(const Dropper *self, const Symbol *holder, const Value *value,
                          gboolean is_element, int depth) {
  const LaunchSyntax *launch = self->view->launch;
  int named = value->kind == VALUE_NAME ? launch_syntax_find(launch, value->text) : -1;
  if (named >= 0) value = g_array_index(launch->definitions, Definition, named).value;
  if (!holder || !holder->record || !holder->record->fields || value->kind != VALUE_LIST ||
      depth > 8)
    return;
  const GPtrArray *fields = holder->record->fields;
  for (guint i = 0; i < value->items->len; i++) {
    if (!is_element && holder->type != TYPE_STRUCT)
      drop_in_value(self, holder, value_item(value, i), TRUE, depth + 1);
    else if (i < fields->len && fields->pdata[i] == self->kept)
      edit_hoist_value(self->edit, self->view, value, i);
    else if (i < fields->len && is_gone(self, fields->pdata[i]))
      edit_drop_value(self->edit, self->view, value, i);
    else if (i < fields->len)
      drop_in_value(self, fields->pdata[i], value_item(value, i), FALSE, depth + 1);
  }
}

static void drop_in_launch(const Dropper *self) {
  const View *view = self->view;
  const Node *parameter;
  for (guint i = 0; (parameter = kernel_parameter(view, i)); i++)
    drop_in_value(self, first_declared(view, parameter), value_item(view->launch->arguments, i),
                  FALSE, 0);
  for (guint i = 0; view->launch && i < view->launch->definitions->len; i++) {
    const Definition *definition = &g_array_index(view->launch->definitions, Definition, i);
    if (definition->variable)
      drop_in_value(self, symbol_table_named(view->symbol_table, definition->name),
                    definition->value, FALSE, 0);
  }
}

void edit_drop_initializers(Edit *self, const View *view, const Node *gone) {
  const Node *holder = gone->parent->kind == NODE_DECLARATION ? gone->parent->parent : gone->parent;
  if (holder->kind != NODE_MEMBERS || gone->kind == NODE_FUNCTION ||
      view->initializers->len > MOST_LISTS)
    return;
  Dropper dropper = {self, view, gone, NULL};
  for (guint i = 0; i < view->initializers->len; i++)
    drop_in_list(&dropper, view->initializers->pdata[i]);
  drop_in_launch(&dropper);
}

void edit_unwrap_arguments(Edit *self, const View *view, const Symbol *field) {
  drop_in_launch(&(Dropper){self, view, NULL, field});
}
