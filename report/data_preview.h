/* The data preview: a quick guess at whether a case would still fail with other data. It compiles
 * once, and then only runs the emulator, where the oracle would compile for every guess. */
#pragma once

#include "oracle/builtin/evaluation.h"

typedef struct DataPreview DataPreview;

/* Borrows the evaluation, which must have a launch and a goal. NULL if it does not compile. */
DataPreview *data_preview_new(Evaluation *evaluation);
void data_preview_free(DataPreview *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DataPreview, data_preview_free)

/* Whether the emulator shows the goal's difference, between unoptimized and optimized PTX. */
gboolean data_preview_sees_difference(const DataPreview *self);

/* Whether a case with the same code has the same findings, and the same values where the goal has
 * wrong ones. Unless `exactly`, the two kinds of PTX need only go on differing there. */
gboolean data_preview_is_alike(const DataPreview *self, const Case *candidate, gboolean exactly);
