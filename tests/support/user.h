/* User: runs cureduce as a user would, from a shell in a temporary folder. An error in any of these
 * functions fails the test. */
#pragma once

#include "base/json.h"
#include "base/scratch.h"

typedef struct {
  Folder *folder;
  int status;   /* of the last command */
  char *output; /* its stdout and stderr */
} User;

/* Creates the temporary folder. user_free() removes it. */
User *user_new(void);
void user_free(User *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(User, user_free)

/* Writes a file in the folder. One whose name ends in .sh is made executable. */
void user_write(const User *self, const char *name, const char *text);

/* Returns the text of a file in the folder, for the caller to free. */
char *user_read(const User *self, const char *name);

/* Runs a shell command, with cureduce and the benchmark's tools on PATH, $ROOT the project's root,
 * and $TMPDIR a folder that must be empty afterwards. Returns its exit status. */
int user_run(User *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Checks the last command's status, and that its output has `text`. */
void user_expect(const User *self, int status, const char *text);

/* A test that is one command, run in a folder where k.txt holds `text`. The command must exit with
 * `status`, and its output must contain `output`. */
typedef struct {
  const char *name, *text, *command;
  int status;
  const char *output;
} UserCase;

/* Registers each case as a GLib test, named `prefix` followed by its name. */
void user_add_cases(const char *prefix, const UserCase *cases, guint count);

/* Runs `cureduce check ARGUMENTS --json`, and returns the object that it prints. */
json_t *user_check(User *self, const char *arguments);

/* Returns a string or integer member of an object as interned text, or "" if it is null. */
const char *json_member(json_t *object, const char *key);

/* Returns an integer from the stats.json of a result folder. */
gint64 user_stat(const User *self, const char *result, const char *key);

/* Whether a kernel can be run on a GPU here. */
gboolean machine_has_gpu(void);

/* The real miscompiles and crashes are those of CUDA 13.0. If that is not the toolkit, this marks
 * the test as skipped and returns FALSE. */
gboolean require_cuda_13_0(void);
