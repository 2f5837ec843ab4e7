#include "report/command_excerpt.h"

#include "report/vocabulary.h"

#define VERSION "\\d+(?:\\.\\d+)*"
#define INTERPRETER "(?:julia|python)"
#define COMPILER                                                                                   \
  "(?:(?:g|nv|hip|mpi|i|pg)?(?:cc|c\\+\\+)|g\\+\\+|clang(?:\\+\\+)?|nvc|ptxas|icp[cx]|icx|CC|"     \
  "mpicxx|(?:g|nv|pg)fortran|flang(?:-new)?|if(?:ort|x)|mpif(?:90|ort)|ftn|" INTERPRETER ")"

/* What may stand before a compiler's name in the same command: it runs the words after it. */
#define WRAPPER                                                                                    \
  "^(?:.*/)?(?:env|time|timeout|nice|exec|command|ccache|sccache|srun|ssh|sh|bash|docker|"         \
  "apptainer|singularity|if|then|else|do|!|\\{)$"

/* A variable that hands flags to a compiler, as in `make CFLAGS=-O2`. */
#define FLAG_VARIABLE "^(?:C|CXX|F|FC|CUDA|NVCC|NVCC_(?:APP|PREP)END_)FLAGS="

/* Options that name a path, a library or a program, and those for the linker. */
#define PATH_OPTION                                                                                \
  "^-(?:[ILBJ]|l(?!ineinfo$)|o(?!pt-level|penmp)|i(?:system|nclude|quote|dirafter|macros)|M[FTQ]|" \
  "Xlinker|ccbin|-(?:include|library|output|pre-include|system-include|compiler-bindir))"

/* Options whose value comes from a list of the compiler's. */
#define LISTED_OPTION                                                                              \
  "^--?(?:std|x|arch|code|gencode|generate-code|gpu(?:-architecture|-code)?|acc|cuda|mp|tp|"       \
  "stdpar|(?:offload|cuda-gpu)-arch|m(?:arch|tune|cpu|fpmath)|f(?:no-)?(?:sanitize|fp-contract|"   \
  "p-model|fp-model|excess-precision|check|fpe-trap|init-real)|math-mode|compile|default-stream)$"

#define PLAIN_VALUE "^(?:-?\\d{1,4}|true|false|yes|no|on|off|fast|auto|none)$"
#define PLAIN_FLAG "^--?[A-Za-z][\\w+-]*(?:\\.\\d)?$"

static gboolean matches(const char *pattern, const char *text) {
  return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

typedef struct {
  Vocabulary *vocabulary;
  GString *text;
  gboolean takes_value; /* the last word was a flag that the next may belong to */
  gboolean takes_listed_value;
} Excerpt;

static gboolean is_plain_value(const char *value, gboolean is_listed) {
  return matches(PLAIN_VALUE, value) || (is_listed && matches("^[\\w+.,=\\[\\]-]+$", value));
}

static void add_flag(Excerpt *self, const char *word) {
  /* These pass flags on to another stage of the compiler. */
  g_auto(GStrv) inner = vocabulary_split(
      "(?:^(?:-X(?:ptxas|compiler|cicc)|--(?:ptxas|compiler)-options)=|\\G(?!^),)\\K[^,]+", word);
  g_autofree char *name = g_strndup(word, strcspn(word, "="));
  const char *value = word[strlen(name)] ? word + strlen(name) + 1 : NULL;
  gboolean is_macro = matches("^-[DU].", name);
  if (!matches(PLAIN_FLAG, name) || matches(PATH_OPTION "|^-[DU]$", name) ||
      (is_macro && !vocabulary_has(self->vocabulary, name + 2)))
    return;
  g_string_append_printf(self->text, " %s", name);
  for (char **flag = inner; *flag; flag++) add_flag(self, *flag);
  if (*inner) return;
  gboolean is_listed = matches(LISTED_OPTION, name);
  if (value)
    g_string_append_printf(self->text, "=%s", is_plain_value(value, is_listed) ? value : "...");
  self->takes_value = !value;
  self->takes_listed_value = is_listed;
}

/* Adds the flags among the words that follow a compiler. What follows an interpreter's program
 * belongs to that program. */
static void add_flags(Excerpt *self, char **words, gboolean is_interpreter) {
  self->takes_value = FALSE;
  for (; *words; words++) {
    gboolean is_value = self->takes_value && is_plain_value(*words, self->takes_listed_value) &&
                        !matches("\\.[A-Za-z]", *words);
    self->takes_value = FALSE;
    if (is_value)
      g_string_append_printf(self->text, " %s", *words);
    else if (g_str_equal(*words, "-D") && words[1]) {
      g_autofree char *joined = g_strconcat("-D", *++words, NULL);
      add_flag(self, joined);
    } else if (**words == '-')
      add_flag(self, *words);
    else if (is_interpreter)
      break;
  }
}

/* Adds the compiler that a word names, with the version that its folder names. FALSE if it is none.
 */
static gboolean add_compiler(Excerpt *self, const char *word) {
  g_auto(GStrv) name =
      vocabulary_split("^(?:[^=]*/)?(?:\\w+-linux-gnu-)?\\K" COMPILER "(?:-?" VERSION ")?$", word);
  g_auto(GStrv) release =
      vocabulary_split("(?<=/)(?:cuda|gcc|llvm|rocm|julia|Linux_\\w+)[-/]" VERSION "(?=/)", word);
  if (!*name) return FALSE;
  g_string_append_printf(self->text, "%s%s", self->text->len ? "; " : "", *name);
  if (*release) g_string_append_printf(self->text, " (%s)", *release);
  return TRUE;
}

/* Adds a variable of flags, as `CFLAGS: -O2`. `word` is the whole assignment, with its quotes. */
static void add_variable(Excerpt *self, const char *word) {
  int length = (int)strcspn(word, "=");
  g_auto(GStrv) flags = vocabulary_split("[^\\s\"']+", word + length + 1);
  g_string_append_printf(self->text, "%s%.*s:", self->text->len ? "; " : "", length, word);
  add_flags(self, flags, FALSE);
}

/* Adds what one simple command runs. A quoted word of a wrapper is a command of its own. */
static void add_commands(Excerpt *self, const char *line);

#define QUOTED "'[^']*'|\"(?:\\\\.|[^\"\\\\])*\""

static void add_command(Excerpt *self, const char *command) {
  g_auto(GStrv) words = vocabulary_split("(?:" QUOTED "|\\\\.|[^\\s'\"\\\\])+", command);
  gboolean may_be_program = TRUE, is_wrapped = FALSE;
  for (char **word = words; *word; word++) {
    g_autofree char *plain = g_shell_unquote(*word, NULL);
    if (!plain) continue;
    if (matches(FLAG_VARIABLE, plain)) add_variable(self, plain);
    if (!may_be_program || matches("^\\w+=", *word)) continue;
    if (is_wrapped && strchr(plain, ' ') && strlen(plain) < strlen(command)) {
      add_commands(self, plain);
    } else if (add_compiler(self, plain)) {
      g_autofree char *rest = g_strjoinv(" ", word + 1);
      g_auto(GStrv) flags = NULL;
      if (g_shell_parse_argv(rest, NULL, &flags, NULL))
        add_flags(self, flags, matches("(?:^|/)" INTERPRETER "[^/]*$", plain));
      return;
    }
    may_be_program = is_wrapped |= matches(WRAPPER, plain);
  }
}

static void add_commands(Excerpt *self, const char *line) {
  g_auto(GStrv) commands = vocabulary_split("(?:" QUOTED "|\\\\(?s:.)|[^;&|()`\\n'\"\\\\])+", line);
  for (char **command = commands; *command; command++) add_command(self, *command);
}

char *command_excerpt(const char *command, const GPtrArray *files) {
  g_autoptr(Vocabulary) vocabulary = vocabulary_new(files);
  Excerpt self = {vocabulary, .text = g_string_new(NULL)};
  add_commands(&self, command);
  return g_string_free(self.text, FALSE);
}
