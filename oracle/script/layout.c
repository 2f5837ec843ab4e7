#include "oracle/script/layout.h"

#include "base/error.h"
#include "oracle/script/large_files.h"

#include <errno.h>

typedef enum { FROM_INPUT, FROM_CURRENT, SOURCES_ONLY, ARRANGEMENT_COUNT } Arrangement;

struct TestLayout {
  Companions *companions;
  LargeFiles *large_files;
  /* The current folder and the input's, from the innermost folder that holds both; "" for that. */
  char *current, *input;
  /* Whether the commands name the main file by its path from the current folder, which holds it.
   * That path then works in every layout, through a link. */
  gboolean is_linked;
  Arrangement order[ARRANGEMENT_COUNT];
  guint count, chosen;
};

static char *path_within(GFile *outer, GFile *inner) {
  char *path = g_file_get_relative_path(outer, inner);
  return path ? path : g_strdup("");
}

static void find_paths(TestLayout *self, const char *folder) {
  g_autoptr(GFile) current = g_file_new_for_path("."), input = g_file_new_for_path(folder);
  g_autoptr(GFile) common = g_object_ref(current);
  while (!g_file_equal(input, common) && !g_file_has_prefix(input, common)) {
    g_autoptr(GFile) inner = common;
    common = g_file_get_parent(inner);
  }
  self->current = path_within(common, current);
  self->input = path_within(common, input);
}

/* Whether a word is the relative path `path`, or one below it. */
static gboolean names(char **words, const char *path) {
  for (; *words; words++) {
    const char *word = *words + (g_str_has_prefix(*words, "./") ? 2 : 0);
    if (g_str_has_prefix(word, path) && strchr("/", word[strlen(path)])) return TRUE;
  }
  return FALSE;
}

static gboolean mentions(char **words, const char *text) {
  for (; *words; words++)
    if (strstr(*words, text)) return TRUE;
  return FALSE;
}

static void choose_order(TestLayout *self, const char *main, char **words) {
  g_autofree char *way =
      *self->current ? g_strdup("..") : g_strndup(self->input, strcspn(self->input, "/"));
  gboolean may_fit = *self->current ? mentions(words, way) : *way != '\0';
  gboolean is_likely = may_fit && !*self->current && names(words, way) && !names(words, main);
  if (is_likely) self->order[self->count++] = FROM_CURRENT;
  self->order[self->count++] = FROM_INPUT;
  if (may_fit && !is_likely) self->order[self->count++] = FROM_CURRENT;
  if (companions_next(self->companions, &(Companion){0}) &&
      (names(words, "ln") || names(words, "cp") || names(words, "mkdir")))
    self->order[self->count++] = SOURCES_ONLY;
}

TestLayout *test_layout_new(const char *folder, Companions *companions, const Case *input,
                            char **words, const Scratch *scratch) {
  TestLayout *self = g_new(TestLayout, 1);
  *self = (TestLayout){companions, .large_files = large_files_new(folder, companions, scratch)};
  find_paths(self, folder);
  const char *main = case_text(input, 0)->name;
  g_autofree char *given = g_build_filename(self->input, main, NULL);
  self->is_linked = !*self->current && *self->input && mentions(words, given);
  choose_order(self, main, words);
  return self;
}

void test_layout_free(TestLayout *self) {
  large_files_free(self->large_files);
  g_free(self->current);
  g_free(self->input);
  g_free(self);
}

gboolean test_layout_try_next(TestLayout *self) {
  self->chosen = (self->chosen + 1) % self->count;
  return self->chosen != 0;
}

static Arrangement arrangement(const TestLayout *self) { return self->order[self->chosen]; }

const char *test_layout_subfolder(const TestLayout *self) {
  gboolean is_needed = self->is_linked || arrangement(self) == FROM_CURRENT;
  return is_needed && !*self->current ? self->input : NULL;
}

void test_paths_clear(TestPaths *self) {
  g_clear_pointer(&self->start, g_free);
  g_clear_pointer(&self->main, g_free);
}

static gboolean write_companions(const TestLayout *self, const char *folder,
                                 GCancellable *cancellable, GError **error) {
  for (Companion each = {0}; companions_next(self->companions, &each);)
    if (each.kind != COMPANION_LARGE && !companion_write(&each, folder, NULL, error)) return FALSE;
  return large_files_write(self->large_files, folder, cancellable, error);
}

static gboolean link_given_path(const TestLayout *self, const char *root, GError **error) {
  g_autofree char *link = g_build_filename(root, self->input, NULL);
  g_autofree char *parent = g_path_get_dirname(link);
  g_mkdir_with_parents(parent, 0700);
  return symlink(root, link) == 0 || errno == EEXIST || errno == ENOTDIR ||
         FAIL(error, ERROR_MACHINERY, "cannot make %s: %s", link, g_strerror(errno));
}

gboolean test_layout_write(const TestLayout *self, const Case *test_case, const char *root,
                           TestPaths *paths, GCancellable *cancellable, GError **error) {
  gboolean from_current = arrangement(self) == FROM_CURRENT;
  g_autofree char *folder = g_build_filename(root, from_current ? self->input : "", NULL);
  *paths = (TestPaths){g_build_filename(root, from_current ? self->current : "", NULL),
                       g_build_filename(folder, case_text(test_case, 0)->name, NULL)};
  g_autoptr(GPtrArray) files = companions_case_files(self->companions, test_case, NULL);
  if (!source_array_write(files, folder, error) ||
      (arrangement(self) != SOURCES_ONLY && !write_companions(self, folder, cancellable, error)))
    return FALSE;
  if (!from_current) return !self->is_linked || link_given_path(self, root, error);
  return g_mkdir_with_parents(paths->start, 0777) == 0 ||
         FAIL(error, ERROR_MACHINERY, "cannot make %s: %s", paths->start, g_strerror(errno));
}

guint64 test_layout_notice_writes(TestLayout *self) {
  return large_files_notice_writes(self->large_files);
}

void test_layout_remark(const TestLayout *self, Judgement *judgement) {
  const char *left_out = large_files_left_out(self->large_files);
  if (arrangement(self) == SOURCES_ONLY)
    judgement_remark(judgement,
                     "The test gets only the sources, since it does not show the failure "
                     "with the folder's other files in place.");
  else if (left_out)
    judgement_remark(judgement,
                     "The test does not get %s, which is gone or too large to copy to %s. If it "
                     "needs that, name it by its absolute path.",
                     left_out, scratch_parent());
}
