#include "report/size_plot.h"

#include <math.h>

/* The plot's area within its picture. */
enum { PLOT_LEFT = 60, PLOT_RIGHT = 620, PLOT_TOP = 10, PLOT_BOTTOM = 190 };

static int plot_x(double seconds, double longest) {
  return PLOT_LEFT + (int)lround((PLOT_RIGHT - PLOT_LEFT) * seconds / longest);
}

static int plot_y(double tokens, int decades) {
  return PLOT_BOTTOM - (int)lround((PLOT_BOTTOM - PLOT_TOP) * log10(MAX(tokens, 1)) / decades);
}

void size_plot_describe(const Checkpoint *checkpoint, json_t *values) {
  json_t *plot = json_object();
  double longest = MAX(checkpoint->stats.seconds, 0.001);
  int decades = (int)floor(log10((double)MAX(checkpoint->stats.tokens_before, 1))) + 1;
  GString *path = g_string_new(NULL);
  for (guint i = 0; i < checkpoint->sizes->len; i++) {
    SizeSample sample = g_array_index(checkpoint->sizes, SizeSample, i);
    int x = plot_x(sample.seconds, longest), y = plot_y((double)sample.tokens, decades);
    g_string_append_printf(path, i ? "H%dV%d" : "M%d %d", x, y);
  }
  values_take_text(plot, "path", g_string_free(path, FALSE));
  for (int decade = 0; decade <= decades; decade++) {
    json_t *tick = values_add_item(plot, "sizes");
    values_set_number(tick, "y", plot_y(pow(10, decade), decades));
    values_set_format(tick, "label", "%.0f", pow(10, decade));
  }
  double step = pow(10, floor(log10(longest / 2)));
  step *= longest / step > 10 ? 5 : longest / step > 6 ? 2 : 1;
  for (int i = 0; i * step <= longest; i++) {
    json_t *tick = values_add_item(plot, "times");
    values_set_number(tick, "x", plot_x(i * step, longest));
    values_set_format(tick, "label", "%g s", i * step);
  }
  json_object_set_new(values, "plot", plot);
}
