/* What the launches of a recording wrote, as a set of values. It tells which numbers in a host
 * program came from the GPU. */
#pragma once

#include "capture/recording.h"
#include "grammar/number.h"

typedef struct WrittenValues WrittenValues;

/* Collects the contents of the allocations that a launch changed, from the last launch backwards,
 * up to a limit. */
WrittenValues *written_values_new(const Recording *recording);
void written_values_free(WrittenValues *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WrittenValues, written_values_free)

/* Whether the number is among them, as a float, a double, or an integer of any size. */
gboolean written_values_have(const WrittenValues *self, Number value);

/* Whether they are more than constants could give: some word changed to another value than a small
 * whole number, or words changed to several values. */
gboolean written_values_are_computed(const WrittenValues *self);

/* Whether a launch changed the allocation at `index`, and that holds the number afterwards. */
gboolean launch_wrote_value(const RecordedLaunch *launch, guint index, Number value);
