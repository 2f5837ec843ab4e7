/* The size plot of report.html: the case's tokens over time. Sizes fall by orders of magnitude, so
 * their axis is logarithmic. */
#pragma once

#include "reducer/store/record.h"
#include "report/values.h"

/* Adds "plot": the SVG path of the curve, and the ticks of both axes. */
void size_plot_describe(const Checkpoint *checkpoint, json_t *values);
