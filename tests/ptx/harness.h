/* Compiles a fixture and runs it in the emulator. */
#pragma once

#include "oracle/sides/ptx/ptx.h"
#include "tests/support/fixture.h"

static inline PtxProgram *harness_compile(const Fixture *fixture, const char *flags) {
  g_autoptr(Module) module = fixture_compile(fixture, flags);
  return ptx_program_new(module, fixture->sources);
}

/* Fails the test if the emulator cannot run the kernel. */
static inline Outcome *harness_run(const PtxProgram *program, const Fixture *fixture,
                                   PtxOptions options) {
  Outcome *outcome = ptx_run(program, fixture->launch, &options, NULL, NULL);
  g_assert_cmpstr(outcome->unsupported, ==, NULL);
  return outcome;
}

/* The same, and fails it on any finding. */
static inline Outcome *harness_run_clean(const PtxProgram *program, const Fixture *fixture,
                                         PtxOptions options) {
  Outcome *outcome = harness_run(program, fixture, options);
  if (outcome->findings->len) {
    const Finding *finding = &g_array_index(outcome->findings, Finding, 0);
    g_error("line %u: %s: %s", finding->line, verdict_name(finding->verdict), finding->message);
  }
  g_assert_nonnull(outcome->memory);
  return outcome;
}

/* The bytes of an allocation after the run, borrowed. */
static inline const void *harness_memory(const Outcome *outcome, guint allocation) {
  return g_bytes_get_data(outcome->memory->pdata[allocation], NULL);
}
