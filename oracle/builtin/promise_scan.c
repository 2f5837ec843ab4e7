#include "oracle/builtin/promise_scan.h"

#include "grammar/includes.h"
#include "grammar/splice.h"

/* The guards check alignment, and the launch is held to its bounds. */
static const char HARMLESS_ATTRIBUTES[] =
    "aligned packed may_alias vector_size mode always_inline forceinline noinline inline_hint "
    "flatten hot cold likely unlikely fallthrough unused maybe_unused used deprecated unavailable "
    "nodiscard warn_unused_result format visibility weak nodebug artificial no_unique_address "
    "no_sanitize abi_tag constructor destructor nothrow device host global shared constant managed "
    "device_builtin launch_bounds maxnreg grid_constant";
static const char WITHDRAWN_ATTRIBUTES[] =
    "const pure nv_pure noreturn malloc nonnull returns_nonnull assume assume_aligned alloc_align "
    "alloc_size leaf";

/* nvcc ignores `omp` and `acc` in device code. */
static const char HARMLESS_PRAGMAS[] =
    "once unroll nounroll pack message warning region endregion push_macro pop_macro omp acc "
    "nv_diagnostic nv_diag_suppress nv_diag_default nv_diag_warning nv_diag_error nv_diag_once "
    "diag_suppress diag_default nv_exec_check_disable hd_warning_disable";
static const char HARMLESS_COMPILER_PRAGMAS[] = "diagnostic unroll system_header warning error";

static const char HARMLESS_QUALIFIERS[] =
    "__device__ __host__ __global__ __shared__ __constant__ __managed__ __forceinline__ "
    "__noinline__ __inline__ __inline_hint__ __launch_bounds__ __maxnreg__ __cluster_dims__ "
    "__grid_constant__ __align__ __builtin_align__ __device_builtin__ __volatile__ __const__ "
    "__signed__ __typeof__ __alignof__ __extension__ __func__";

/* The guards report an assumption that is false, and an unreachable place that is reached. */
static const GRegex *harmless_builtins(void) {
  static GRegex *regex;
  if (g_once_init_enter(&regex))
    g_once_init_leave(
        &regex,
        g_regex_new("^__builtin_(assume|unreachable|expect\\w*|trap|mem(cpy|move|set|cmp)|strlen|"
                    "addressof|offsetof|bit_cast|launder|is_constant_evaluated|va_\\w+|alloca|"
                    "(inf|nan|nans|huge_val|fabs|copysign|signbit)f?|is(nan|inf|finite)|"
                    "(popcount|parity|ffs)l*|bswap\\d+|\\w+_overflow)$",
                    G_REGEX_RAW, 0, NULL));
  return regex;
}

/* The words that are promises by themselves, and what takes their place; NULL if nothing can. */
static const struct {
  const char *words, *replacement;
} PROMISING_WORDS[] = {
    {"__restrict__ __restrict", ""},
    {"__nv_pure__", ""},
    {"__ldg", "__cureduce_load"},
    {"LOAD_LDG", "LOAD_DEFAULT"},
    {"__builtin_assume_aligned", "__cureduce_first"},
    {"assume_aligned restrict_accessor restrict_mdspan", NULL},
};

/* The instructions whose results depend on their operands alone. */
static const char PURE_OPCODES[] =
    "add sub mul mad mul24 mad24 sad div rem abs neg min max popc clz bfind fns brev bfe bfi bmsk "
    "szext dp4a dp2a testp copysign fma rcp sqrt rsqrt sin cos lg2 ex2 tanh set setp selp slct and "
    "or xor not cnot lop3 shf shl shr mov prmt cvt cvta vadd vsub vabsdiff vmin vmax vshl vshr "
    "vset "
    "vmad vadd2 vsub2 vavrg2 vabsdiff2 vmin2 vmax2 vset2 vadd4 vsub4 vavrg4 vabsdiff4 vmin4 vmax4 "
    "vset4";

typedef struct {
  PromiseScan *scan;
  const Tokens *tokens;
  Splicer splicer;
} SourceScan;

PromiseScan promise_scan_start(gboolean keeps_restrict) {
  return (PromiseScan){keeps_restrict, g_ptr_array_new_with_free_func(g_free), NULL};
}

void promise_scan_clear(PromiseScan *self) {
  g_ptr_array_unref(self->withdrawn);
  g_free(self->obstacle);
}

static char *describe(const SourceScan *self, guint token, const char *what) {
  const Source *source = self->tokens->source;
  return g_strdup_printf("%s (%s:%u)", what, source->name,
                         source_line(source, tokens_at(self->tokens, token)->range.start));
}

static void note_withdrawn(const SourceScan *self, guint token, const char *what) {
  GPtrArray *all = self->scan->withdrawn;
  for (guint i = 0; i < all->len; i++)
    if (g_str_has_prefix(all->pdata[i], what)) return;
  g_ptr_array_add(all, describe(self, token, what));
}

static void note_obstacle(const SourceScan *self, guint token, const char *kind, const char *name) {
  g_autofree char *what = g_strconcat(kind, name, NULL);
  if (!self->scan->obstacle) self->scan->obstacle = describe(self, token, what);
}

static gboolean is_listed(const char *word, const char *list) {
  return is_among_words(word, strlen(word), list, FALSE);
}

/* Reads one attribute, from `first` up to the token `end`. Its name may have a namespace, and
 * underscores around it. */
static void scan_attribute(SourceScan *self, guint first, guint end) {
  guint token = first + 2 < end && tokens_is(self->tokens, first + 1, "::") ? first + 2 : first;
  g_autofree char *word = tokens_text(self->tokens, token);
  gsize length = strlen(word);
  gboolean is_wrapped = length > 4 && g_str_has_prefix(word, "__") && g_str_has_suffix(word, "__");
  g_autofree char *name = is_wrapped ? g_strndup(word + 2, length - 4) : g_strdup(word);
  if (is_listed(name, WITHDRAWN_ATTRIBUTES)) {
    g_autofree char *what = g_strconcat("the attribute ", name, NULL);
    note_withdrawn(self, token, what);
    splicer_replace(&self->splicer, tokens_range(self->tokens, first, end - 1), NULL);
  } else if (!is_listed(name, HARMLESS_ATTRIBUTES)) {
    note_obstacle(self, token, "the attribute ", name);
  }
}

/* The next of `stops` outside brackets, from token `at` on; or `end`. */
static guint find_separator(const Tokens *tokens, guint at, guint end, const char *stops) {
  for (; at < end && !tokens_is_any(tokens, at, stops); at++)
    if (tokens_is_any(tokens, at, "( [ {")) at = tokens_closer(tokens, at);
  return MIN(at, end);
}

/* Reads the list in the bracket `open`, and returns the token that closes that. */
static guint scan_attributes(SourceScan *self, guint open) {
  guint close = tokens_closer(self->tokens, open);
  for (guint first = open + 1, end; first < close; first = end + 1)
    if ((end = find_separator(self->tokens, first, close, ",")) > first)
      scan_attribute(self, first, end);
  return close;
}

static void scan_pragma(const SourceScan *self, guint token, const char *text) {
  g_auto(GStrv) words = g_regex_split_simple("\\W+", text + strspn(text, "\" \t"), G_REGEX_RAW, 0);
  if (!words[0] || is_listed(words[0], HARMLESS_PRAGMAS) ||
      (words[1] && is_listed(words[0], "GCC clang") &&
       is_listed(words[1], HARMLESS_COMPILER_PRAGMAS)))
    return;
  note_obstacle(self, token, "the pragma ", words[0]);
}

/* An asm statement. */
typedef struct {
  guint open, close; /* its parentheses */
  guint code_end;    /* the token after its text */
  guint colons, outputs;
  gboolean is_volatile, clobbers_memory, has_clobbers;
  gboolean has_macros; /* in its text */
} Assembly;

static gboolean read_assembly(const Tokens *tokens, guint keyword, Assembly *self) {
  gboolean is_volatile = tokens_is_any(tokens, keyword + 1, "volatile __volatile__ __volatile");
  *self = (Assembly){.open = keyword + 1 + is_volatile, .is_volatile = is_volatile};
  if (!tokens_is(tokens, self->open, "(")) return FALSE;
  self->close = tokens_closer(tokens, self->open);
  self->code_end = find_separator(tokens, self->open + 1, self->close, ": ::");
  for (guint i = self->open + 1; i < self->code_end; i++)
    self->has_macros |= tokens_at(tokens, i)->kind != TOKEN_STRING;
  for (guint i = self->code_end; i < self->close; i++) {
    self->colons += tokens_is(tokens, i, ":") + 2 * tokens_is(tokens, i, "::");
    self->outputs += self->colons == 1 && tokens_at(tokens, i)->kind == TOKEN_STRING;
    self->has_clobbers |= self->colons == 3 && tokens_at(tokens, i)->kind == TOKEN_STRING;
    self->clobbers_memory |= tokens_is(tokens, i, "\"memory\"");
    if (tokens_is(tokens, i, "(")) i = tokens_closer(tokens, i);
  }
  return self->close < tokens->code->len;
}

/* The instructions of an asm statement, each without its guard and the braces of blocks. */
static GStrv split_instructions(const Tokens *tokens, const Assembly *assembly) {
  g_autoptr(GString) code = g_string_new(NULL);
  for (guint i = assembly->open + 1; i < assembly->code_end; i++) {
    Range range = tokens_at(tokens, i)->range;
    if (tokens_at(tokens, i)->kind == TOKEN_STRING && range.end - range.start > 2)
      g_string_append_len(code, tokens->source->text + range.start + 1,
                          range.end - range.start - 2);
  }
  g_string_replace(code, "\\n", " ", 0);
  g_string_replace(code, "\\t", " ", 0);
  return g_regex_split_simple("(?:^|;)[\\s{}]*(?:@!?%*\\w+\\s+)?", code->str, G_REGEX_RAW, 0);
}

/* The carry flag and the special registers are no operands. */
static gboolean is_pure(const char *instruction) {
  return !*instruction || g_str_has_prefix(instruction, ".reg") ||
         (is_among_words(instruction, strcspn(instruction, ". "), PURE_OPCODES, FALSE) &&
          !g_regex_match_simple("\\.cc\\b|%[a-z]", instruction, G_REGEX_RAW, 0));
}

/* An instruction's first operand is its result, unless it is an address or a barrier's number. */
static gboolean writes_to_input(const char *instruction, guint outputs) {
  const char *operand = instruction + strcspn(instruction, " ");
  operand += strspn(operand, " {");
  return *operand == '%' && g_ascii_isdigit(operand[1]) && strchr(operand, ',') &&
         !g_str_has_prefix(instruction, "bar") &&
         g_ascii_strtoull(operand + 1, NULL, 10) >= outputs;
}

/* Without `volatile` and the clobber "memory", a statement promises that it only computes its
 * outputs from its inputs. Returns the last token that was dealt with. */
static guint scan_assembly(SourceScan *self, guint keyword, GArray *endings) {
  const Tokens *tokens = self->tokens;
  Assembly assembly;
  if (!read_assembly(tokens, keyword, &assembly)) {
    note_obstacle(self, keyword, "inline PTX in this form", "");
    return keyword;
  }
  g_auto(GStrv) instructions = split_instructions(tokens, &assembly);
  gboolean all_pure = !assembly.has_macros, is_read_only = FALSE;
  for (char **instruction = instructions; *instruction; instruction++) {
    all_pure &= is_pure(*instruction);
    is_read_only |= g_regex_match_simple("^ldu|\\.nc\\b", *instruction, G_REGEX_RAW, 0);
    if (!assembly.has_macros && writes_to_input(*instruction, assembly.outputs))
      note_obstacle(self, keyword, "inline PTX that writes to one of its inputs", "");
  }
  if (all_pure || (assembly.is_volatile && assembly.clobbers_memory && !is_read_only))
    return keyword;
  note_withdrawn(self, keyword,
                 is_read_only ? "a read-only load in inline PTX"
                              : "inline PTX that lacks volatile or the clobber \"memory\"");
  g_autofree char *text =
      source_slice(tokens->source, tokens_range(tokens, assembly.open, assembly.code_end - 1));
  g_autoptr(GString) code = g_string_new(text);
  g_string_replace(code, ".nc", "", 0);
  g_string_replace(code, "ldu.", "ld.", 0);
  g_string_append(splicer_replace(&self->splicer,
                                  tokens_range(tokens, keyword, assembly.code_end - 1),
                                  "asm volatile"),
                  code->str);
  if (!assembly.clobbers_memory) g_array_append_val(endings, assembly);
  return assembly.code_end - 1;
}

/* Adds the clobber "memory" before the parenthesis that closes a statement. */
static void end_assembly(SourceScan *self, const Assembly *assembly) {
  GString *text =
      splicer_insert(&self->splicer, tokens_at(self->tokens, assembly->close)->range.start, NULL);
  for (guint i = assembly->colons; i < 3; i++) g_string_append(text, " :");
  g_string_append(text, assembly->has_clobbers ? ", \"memory\"" : " \"memory\"");
}

static void scan_word(SourceScan *self, guint token) {
  const Tokens *tokens = self->tokens;
  for (guint i = self->scan->keeps_restrict ? 1 : 0; i < G_N_ELEMENTS(PROMISING_WORDS); i++) {
    if (!tokens_is_any(tokens, token, PROMISING_WORDS[i].words)) continue;
    g_autofree char *word = tokens_text(tokens, token);
    if (!PROMISING_WORDS[i].replacement) {
      note_obstacle(self, token, "", word);
    } else {
      note_withdrawn(self, token, word);
      splicer_replace(&self->splicer, tokens_at(tokens, token)->range,
                      PROMISING_WORDS[i].replacement);
    }
    return;
  }
  if (!g_str_has_prefix(tokens->source->text + tokens_at(tokens, token)->range.start, "__")) return;
  g_autofree char *word = tokens_text(tokens, token);
  if (is_listed(word, HARMLESS_QUALIFIERS) || is_listed(word, PROMISING_WORDS[0].words)) return;
  if (g_str_has_prefix(word, "__builtin_")
          ? !g_regex_match(harmless_builtins(), word, 0, NULL)
          : g_ascii_islower(word[2]) && g_str_has_suffix(word, "__"))
    note_obstacle(self, token, "", word);
}

/* Returns the last token of the directive that is not code. Only a macro's body is. */
static guint scan_directive(const SourceScan *self, guint hash) {
  const Tokens *tokens = self->tokens;
  guint last = tokens_line_end(tokens, hash);
  if (directive_is(tokens, hash, "pragma") && last > hash + 1) {
    g_autofree char *text = source_slice(tokens->source, tokens_range(tokens, hash + 2, last));
    scan_pragma(self, hash, text);
  }
  return directive_is(tokens, hash, "define") ? MIN(hash + 2, last) : last;
}

/* Returns the last token that was dealt with. `endings` holds each Assembly that still needs its
 * clobber. */
static guint scan_token(SourceScan *self, guint i, GArray *endings) {
  const Tokens *tokens = self->tokens;
  const Token *token = tokens_at(tokens, i);
  if (token->kind == TOKEN_SYMBOL) {
    if (token->starts_line && token->in_directive) return scan_directive(self, i);
    gboolean opens_list = tokens_is(tokens, i, "[") && tokens_is(tokens, i + 1, "[");
    return opens_list ? scan_attributes(self, i + 1) : i;
  }
  if (token->kind != TOKEN_WORD) return i;
  if (tokens_is_any(tokens, i, "asm __asm__ __asm")) return scan_assembly(self, i, endings);
  if (tokens_is_any(tokens, i, "__attribute__ __attribute")) {
    if (tokens_is(tokens, i + 1, "(") && tokens_is(tokens, i + 2, "("))
      return scan_attributes(self, i + 2);
    note_obstacle(self, i, "an attribute that a macro names", "");
  } else if (tokens_is(tokens, i, "_Pragma") && i + 2 < tokens->code->len) {
    g_autofree char *text = tokens_text(tokens, i + 2);
    if (*text == '"')
      scan_pragma(self, i, text);
    else
      note_obstacle(self, i, "a pragma that a macro names", "");
  } else {
    scan_word(self, i);
  }
  return i;
}

Source *promise_scan_withdraw(PromiseScan *self, Source *source) {
  g_autoptr(Tokens) tokens = tokens_new(source);
  g_autoptr(GArray) endings = g_array_new(FALSE, FALSE, sizeof(Assembly));
  SourceScan scan = {self, tokens, splicer_start(source)};
  for (guint i = 0; i < tokens->code->len; i++) {
    const Assembly *open =
        endings->len ? &g_array_index(endings, Assembly, endings->len - 1) : NULL;
    if (open && open->close == i) {
      end_assembly(&scan, open);
      g_array_set_size(endings, endings->len - 1);
    }
    i = scan_token(&scan, i, endings);
  }
  return splicer_finish(&scan.splicer);
}
