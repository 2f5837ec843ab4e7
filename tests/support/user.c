#include "tests/support/user.h"

#include "base/process.h"
#include "tests/support/fixture.h"

#include <glib/gstdio.h>

User *user_new(void) {
  User *self = g_new0(User, 1);
  self->folder = g_dir_make_tmp("cureduce-test-XXXXXX", NULL);
  g_assert_nonnull(self->folder);
  return self;
}

void user_free(User *self) {
  folder_remove(self->folder);
  g_free(self->output);
  g_free(self);
}

void user_write(const User *self, const char *name, const char *text) {
  g_autofree char *path = g_build_filename(self->folder, name, NULL),
                  *parent = g_path_get_dirname(path);
  g_mkdir_with_parents(parent, 0700);
  g_assert_true(g_file_set_contents(path, text, -1, NULL));
  if (g_str_has_suffix(name, ".sh")) g_chmod(path, 0700);
}

char *user_read(const User *self, const char *name) {
  g_autofree char *path = g_build_filename(self->folder, name, NULL);
  char *text = NULL;
  if (!g_file_get_contents(path, &text, NULL, NULL))
    g_error("there is no %s after:\n%s", name, self->output);
  return text;
}

int user_run(User *self, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *line = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *build = g_path_get_dirname(CUREDUCE_PROGRAM);
  g_autofree char *path = g_strdup_printf("PATH=%s:%s/bench:%s", build, build, g_getenv("PATH"));
  g_autoptr(Folder) temporary = g_dir_make_tmp("cureduce-test-XXXXXX", NULL);
  g_autofree char *tmpdir = g_strconcat("TMPDIR=", temporary, NULL);
  Command command = {
      (const char *[]){"sh", "-c", line, NULL}, self->folder,
      (const char *[]){path, tmpdir, "ROOT=" CUREDUCE_ROOT, "G_DEBUG=fatal-criticals", NULL},
      .timeout = 900};
  g_autoptr(Exit) exit = process_run(&command, NULL, NULL);
  g_assert_true(exit && !exit->timed_out);
  g_free(self->output);
  self->output = g_strdup(exit->output);
  if (strstr(self->output, "Sanitizer") || g_rmdir(temporary) != 0)
    g_error("a sanitizer reported an error, or temporary files were left, after %s:\n%s", line,
            self->output);
  return self->status = exit->status;
}

void user_expect(const User *self, int status, const char *text) {
  if (self->status != status || !strstr(self->output, text))
    g_error("expected status %d and '%s', but got %d and:\n%s", status, text, self->status,
            self->output);
}

static void run_case(gconstpointer data) {
  const UserCase *test = data;
  g_autoptr(User) user = user_new();
  user_write(user, "k.txt", test->text);
  user_run(user, "%s", test->command);
  user_expect(user, test->status, test->output);
}

void user_add_cases(const char *prefix, const UserCase *cases, guint count) {
  for (guint i = 0; i < count; i++) {
    g_autofree char *path = g_strconcat(prefix, cases[i].name, NULL);
    g_test_add_data_func(path, &cases[i], run_case);
  }
}

json_t *user_check(User *self, const char *arguments) {
  user_run(self, "cureduce check %s --json >verdict.json", arguments);
  g_autofree char *text = user_read(self, "verdict.json");
  json_t *json = json_loads(text, 0, NULL);
  if (!json) g_error("no JSON from check %s:\n%s", arguments, self->output);
  return json;
}

const char *json_member(json_t *object, const char *key) {
  json_t *member = json_object_get(object, key);
  g_assert_nonnull(member);
  g_autofree char *number = g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(member));
  return g_intern_string(json_is_integer(member)  ? number
                         : json_is_string(member) ? json_string_value(member)
                                                  : "");
}

gint64 user_stat(const User *self, const char *result, const char *key) {
  g_autofree char *name = g_build_filename(result, "stats.json", NULL),
                  *text = user_read(self, name);
  g_autoptr(json_t) stats = json_loads(text, 0, NULL);
  g_assert_true(json_is_integer(json_object_get(stats, key)));
  return json_integer_value(json_object_get(stats, key));
}

#define EMPTY_KERNEL "// cureduce: k<<<1, 1>>>()\n__global__ void k() {}"

gboolean machine_has_gpu(void) {
  g_autoptr(Fixture) fixture = fixture_new(EMPTY_KERNEL);
  g_autoptr(Module) module = fixture_compile(fixture, "");
  g_autoptr(GPtrArray) memory = fixture_run_on_device(fixture, module);
  return memory != NULL;
}

gboolean require_cuda_13_0(void) {
  g_autoptr(Fixture) fixture = fixture_new(EMPTY_KERNEL);
  g_autoptr(Module) module = fixture_compile(fixture, "");
  if (strstr(module->ptx, "release 13.0,")) return TRUE;
  g_test_skip("this failure needs CUDA 13.0");
  return FALSE;
}
