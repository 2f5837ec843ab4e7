/* A kernel with its launch comment, made ready for a side to run. Any failure fails the test. */
#pragma once

#include "base/scratch.h"
#include "grammar/unit.h"
#include "oracle/launch/launch.h"
#include "oracle/sides/module.h"

typedef struct {
  GPtrArray *sources;
  Unit *unit;
  Launch *launch;
} Fixture;

/* `text` holds a `// cureduce:` comment, and is named kernel.cu. */
Fixture *fixture_new(const char *text);

/* `path` is absolute, or relative to the project's root. */
Fixture *fixture_load(const char *path);
void fixture_free(Fixture *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fixture, fixture_free)

/* Compiles it for sm_90, with flags such as "-G". */
Module *fixture_compile(const Fixture *self, const char *flags);

/* Runs it on the device and returns its memory (see Outcome), or NULL where there is no device. */
GPtrArray *fixture_run_on_device(const Fixture *self, const Module *module);

/* The test program's one scratch folder, removed at its exit. */
const Scratch *fixture_scratch(void);

/* Its one parser. */
const Parser *fixture_parser(void);
