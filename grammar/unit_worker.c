#include "grammar/unit_worker.h"

#include "base/process.h"
#include "grammar/header_search.h"
#include "grammar/nesting.h"
#include "grammar/unit.h"

#include <time.h>

typedef struct {
  const UnitQuestion *const *questions;
  GPtrArray *search_flags;
  GBytes *recipe; /* of the last request, or NULL */
  Unit *unit;     /* made from that, or NULL */
} Worker;

static GVariant *answer_first_error(const Unit *unit, G_GNUC_UNUSED GVariant *argument) {
  g_autofree char *text = unit_first_error(unit);
  return g_variant_new_bytestring(text ? text : "");
}

static GVariant *answer_save(const Unit *unit, GVariant *path) {
  return g_variant_new_boolean(unit_save(unit, g_variant_get_bytestring(path)));
}

const UnitQuestion FIRST_ERROR_QUESTION = {"first error", "ay", answer_first_error, FALSE};
const UnitQuestion SAVE_QUESTION = {"save", "b", answer_save, FALSE};

static const UnitQuestion *find_question(const UnitQuestion *const *questions, const char *name) {
  while (*questions && !g_str_equal((*questions)->name, name)) questions++;
  return *questions;
}

/* Makes the unit of a recipe, unless the worker has it already. */
static void parse(Worker *self, GVariant *encoded) {
  g_autoptr(GBytes) bytes = g_variant_get_data_as_bytes(encoded);
  if (self->recipe && g_bytes_equal(self->recipe, bytes)) return;
  g_clear_pointer(&self->unit, unit_free);
  g_clear_pointer(&self->recipe, g_bytes_unref);
  self->recipe = g_steal_pointer(&bytes);

  UnitRecipe recipe;
  g_autofree const char **given = NULL;
  g_autoptr(GVariant) texts = NULL;
  g_variant_get(encoded, "(^a&ay@*^&ay^&ayu)", &given, &texts, &recipe.root, &recipe.epilogue,
                &recipe.depth);
  g_autoptr(GPtrArray) sources = source_array_decode(texts), arguments = g_ptr_array_new();
  recipe.sources = sources;
  recipe.arguments = arguments;
  g_ptr_array_extend(arguments, self->search_flags, NULL, NULL);
  for (const char **argument = given; *argument; argument++)
    g_ptr_array_add(arguments, (char *)*argument);
  self->unit = unit_parse(&recipe);
}

static GBytes *reply(GBytes *message, gpointer data) {
  Worker *self = data;
  g_autoptr(GVariant) request =
      g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(UNIT_REQUEST), message, TRUE));
  const char *name;
  double seconds;
  g_autoptr(GVariant) argument = NULL, recipe = NULL;
  g_variant_get(request, "(&sdv@*)", &name, &seconds, &argument, &recipe);
  const UnitQuestion *question =
      find_question((const UnitQuestion *[]){&FIRST_ERROR_QUESTION, &SAVE_QUESTION, NULL}, name);
  if (!question) question = find_question(self->questions, name);
  g_assert(question);

  child_limit_processor_time(seconds);
  clock_t start = clock();
  parse(self, recipe);
  GVariant *answer = self->unit ? question->answer(self->unit, argument) : g_variant_new("()");
  g_autoptr(GVariant) whole = g_variant_ref_sink(
      g_variant_new(UNIT_REPLY, (double)(clock() - start) / CLOCKS_PER_SEC, answer));
  return g_variant_get_data_as_bytes(whole);
}

static gpointer serve(gpointer worker) { child_serve(reply, worker); }

void unit_worker_main(const UnitQuestion *const *questions) {
  child_keep_freed_memory();
  /* After a crash that libclang has caught, it leaks, and its heap may be corrupt. */
  g_setenv("LIBCLANG_DISABLE_CRASH_RECOVERY", "1", TRUE);
  /* libclang's own threads have too small a stack for deeply nested code, as has the main one. */
  g_setenv("LIBCLANG_NOTHREADS", "1", TRUE);
  nesting_reserve_stacks();
  Worker self = {questions, .search_flags = g_ptr_array_new()};
  header_search_add_flags(self.search_flags);
  g_thread_join(g_thread_new("libclang", serve, &self));
  g_assert_not_reached();
}
