#include "oracle/script/guards.h"

#include "base/error.h"
#include "grammar/language.h"
#include "oracle/builtin/judge.h"
#include "oracle/precheck/clang_precheck.h"
#include "oracle/precheck/syntax_precheck.h"
#include "oracle/script/host_trace.h"

struct Guards {
  gboolean strict;
  Source *launch;
  Parser *parser; /* unless the toolchain has one */
  ClangPrecheck *precheck;
  Language *loaded;                /* from --grammar, or NULL */
  SyntaxPrecheck *syntax_precheck; /* for a language that libclang does not read */
  Toolchain *toolchain;            /* for the run-time guards, or NULL */
  Judgement *baseline;             /* what they say of the input */
  const Scratch *scratch;
  gboolean traces_host;
  /* The size of the last case whose trace was empty, or 0. Atomic. */
  gint untraced_bytes;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Guards, guards_free)

/* A portable program names `__device__` only under an #if, which must then be read as false. */
static gboolean is_host_code(const OracleSettings *settings, const Scratch *scratch,
                             const Case *input) {
  if (language_of_source(case_text(input, 0))->clang != CLANG_HOST ||
      !host_trace_suits(input->sources))
    return FALSE;
  g_autoptr(Folder) folder = scratch_folder(scratch, NULL);
  g_autoptr(Parser) parser =
      folder ? parser_new(settings->executable, NULL, settings->flags, input->sources, folder, NULL)
             : NULL;
  g_autoptr(UnitHandle) unit =
      parser ? unit_handle_new(parser, input->sources, (UnitOptions){0}) : NULL;
  return unit && unit_handle_is_clean(unit);
}

Guards *guards_new(const OracleSettings *settings, const Scratch *scratch, const Case *input,
                   gboolean strict, Source *launch, GError **error) {
  g_autoptr(Guards) self = g_new(Guards, 1);
  *self = (Guards){.strict = strict, .launch = launch, .scratch = scratch};
  if (settings->grammar && !(self->loaded = language_load(settings->grammar, error))) return NULL;
  const Language *language = self->loaded ? self->loaded : language_of(input->sources);
  if (language->clang == CLANG_CUDA && !launch && is_host_code(settings, scratch, input))
    language = language_of_source(case_text(input, 0));
  if (language->clang == CLANG_CUDA && launch && strict) {
    self->toolchain = toolchain_new(settings, TRUE, error);
  } else if (language->clang == CLANG_CUDA) {
    g_autoptr(Toolkit) toolkit = toolkit_find(NULL, NULL);
    self->parser = toolchain_parser_new(settings->executable, scratch, toolkit, settings->arch,
                                        settings->flags, input->sources, error);
  } else if (language->clang) {
    g_autofree char *folder = scratch_path(scratch, NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)settings->flags);
    g_strv_builder_add_many(builder, language->clang_flag, NULL);
    g_auto(GStrv) flags = g_strv_builder_end(builder);
    self->parser =
        parser_new(settings->executable, NULL, (const char **)flags, input->sources, folder, error);
  } else {
    self->syntax_precheck = syntax_precheck_new(input->sources, language, strict);
  }
  if (self->parser) parser_warm(self->parser, settings->workers);
  self->traces_host =
      strict && self->parser && !language->clang_flag && host_trace_suits(input->sources);
  return guards_parser(self) || self->syntax_precheck ? g_steal_pointer(&self) : NULL;
}

void guards_free(Guards *self) {
  g_clear_pointer(&self->baseline, judgement_unref);
  g_clear_pointer(&self->toolchain, toolchain_free);
  g_clear_pointer(&self->precheck, clang_precheck_free);
  g_clear_pointer(&self->parser, parser_free);
  g_clear_pointer(&self->syntax_precheck, syntax_precheck_free);
  g_free(self->loaded);
  g_free(self);
}

const Parser *guards_parser(const Guards *self) {
  return self->toolchain ? self->toolchain->parser : self->parser;
}

const Language *guards_language(const Guards *self) { return self->loaded; }

/* What the run-time guards say, or `invalid` if the launch does not bind. */
static Judgement *judge(const Guards *self, const Case *test_case, GCancellable *cancellable,
                        GError **error) {
  g_autoptr(Case) launched = case_new(test_case->sources, self->launch, test_case->data);
  g_autoptr(Evaluation) evaluation =
      evaluation_new(self->toolchain, launched, self->baseline, cancellable);
  g_autoptr(Judgement) judgement =
      evaluation->launch ? judge_guards(evaluation) : judge_fully(evaluation);
  return evaluation_succeeded(evaluation, error) ? g_steal_pointer(&judgement) : NULL;
}

static gboolean learn_diagnostics(Guards *self, const Case *input, Judgement *judgement,
                                  GCancellable *cancellable, GError **error) {
  g_autoptr(UnitHandle) unit = unit_handle_new(guards_parser(self), input->sources,
                                               (UnitOptions){.cancellable = cancellable});
  g_autoptr(GError) failure = NULL;
  if ((self->precheck = clang_precheck_new(unit, &failure))) return TRUE;
  if (!unit_handle_gave_up(failure))
    return g_propagate_error(error, g_steal_pointer(&failure)), FALSE;
  judgement_remark(judgement, "%s, so it turns no candidate away.", failure->message);
  return TRUE;
}

gboolean guards_learn(Guards *self, const Case *input, Judgement *judgement,
                      GCancellable *cancellable, GError **error) {
  g_clear_pointer(&self->precheck, clang_precheck_free);
  g_clear_pointer(&self->baseline, judgement_unref);
  if (guards_parser(self) && !learn_diagnostics(self, input, judgement, cancellable, error))
    return FALSE;
  if (!self->toolchain) return TRUE;
  if (!(self->baseline = judge(self, input, cancellable, error))) return FALSE;
  if (self->baseline->verdict == VERDICT_INVALID)
    return FAIL(error, ERROR_INPUT, "%s (--no-guards reduces without the launch)",
                self->baseline->message);
  judgement->steps = self->baseline->steps;
  if (verdict_is_finding(self->baseline->verdict))
    judgement_remark(judgement, "The guards find a fault in the input itself: %s, at line %u.",
                     verdict_name(self->baseline->verdict), self->baseline->line);
  return TRUE;
}

gboolean guards_precheck(const Guards *self, const Case *candidate, gboolean *rejected,
                         GCancellable *cancellable, GError **error) {
  *rejected =
      self->syntax_precheck && !syntax_precheck_admits(self->syntax_precheck, candidate->sources);
  if (!self->precheck) return TRUE;
  g_autoptr(UnitHandle) unit =
      unit_handle_new(guards_parser(self), candidate->sources,
                      (UnitOptions){.is_candidate = TRUE, .cancellable = cancellable});
  return clang_precheck_run(self->precheck, unit, self->strict, rejected, error);
}

gboolean guards_run(const Guards *self, const Case *candidate, gboolean *clean,
                    GCancellable *cancellable, GError **error) {
  *clean = TRUE;
  if (!self->toolchain) return TRUE;
  g_autoptr(Judgement) now = judge(self, candidate, cancellable, error);
  if (!now) return FALSE;
  *clean = now->verdict != VERDICT_INVALID && !(now->findings & ~self->baseline->findings) &&
           !(now->gaps & ~self->baseline->gaps) && !(now->risks & ~self->baseline->risks);
  return TRUE;
}

gboolean guards_trace_host(const Guards *self) { return self->traces_host; }

/* The commands may only compile, or something in the case may keep its traced copy from compiling.
 * So after an empty trace, the next waits until the case has shrunk to a quarter. */
static GBytes *trace_host(Guards *self, Oracle *oracle, TracedRun *run, const Case *best,
                          const GArray *probes, GCancellable *cancellable) {
  gint bytes = 0, untraced = g_atomic_int_get(&self->untraced_bytes);
  for (guint i = 0; i < best->sources->len; i++) bytes += (gint)case_text(best, i)->length;
  g_autoptr(HostTrace) host_trace =
      !untraced || bytes <= untraced / 4 ? host_trace_new(self->scratch, best, probes) : NULL;
  gboolean rejected = FALSE;
  if (!host_trace ||
      !guards_precheck(self, host_trace_case(host_trace), &rejected, cancellable, NULL) ||
      rejected || !run(oracle, host_trace_case(host_trace), cancellable))
    return NULL;
  g_atomic_int_inc(&oracle->extra_calls);
  GBytes *samples = host_trace_read(host_trace);
  g_atomic_int_set(&self->untraced_bytes, samples ? 0 : bytes);
  return samples;
}

GBytes *guards_trace(Guards *self, Oracle *oracle, TracedRun *run, const Case *best,
                     const GArray *probes, GCancellable *cancellable) {
  if (self->traces_host) return trace_host(self, oracle, run, best, probes, cancellable);
  g_autoptr(Case) launched = case_new(best->sources, self->launch, best->data);
  return evaluation_trace(self->toolchain, launched, LAUNCH_NO_THREAD, probes, cancellable);
}
