/* The interface of a fuzz target, which defines the first two functions; the others are helpers.
 * libfuzzer.c drives it for tests/fuzz/run, and replay.c for the tests. Inputs that once showed a
 * fault are in inputs/NAME/. */
#pragma once

#include <glib.h>

/* Adds valid inputs, as GBytes, made from the project's own files or by its own encoders. */
void target_add_seeds(GPtrArray *seeds);

/* Parses any bytes, and then uses the result as cureduce would. */
void target_run(GBytes *input);

/* The seeds, and the files of inputs/NAME/. */
GPtrArray *target_inputs(void);

/* target_run() on an exact copy, so that ASan sees a read past its end. */
void target_run_copy(const void *data, gsize size);

/* Adds each file with that ending in a folder, given from the project's root. */
void seeds_add_files(GPtrArray *seeds, const char *folder, const char *ending);

/* For targets whose input is a byte that chooses a parser, and then that parser's input. This adds
 * such a seed, and takes ownership of `rest`. */
void seeds_add_choice(GPtrArray *seeds, guint8 choice, GBytes *rest);

/* Splits such an input: `choice` receives a number below `choices`, and the rest is returned. */
GBytes *input_choose(GBytes *input, guint choices, guint *choice);

/* The descriptor of a file in memory, at its start. */
int file_holding(const void *bytes, gsize size);

/* The serialized bytes of a variant, which it sinks. */
GBytes *bytes_of(GVariant *variant);
