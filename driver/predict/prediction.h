/* A reduction with prediction. Where the built-in oracle sees a script's failure, it reduces the
 * kernel on its own, into the subfolder PREDICTED_FOLDER of the result, and the script confirms
 * long strides of that. If the script accepts the last one, that is the result. If not, the
 * ordinary search goes on from the last that it accepted. For all other tasks this is just
 * reduce_task(). */
#pragma once

#include "driver/predict/predictor.h"
#include "driver/reduce.h"

typedef struct {
  ReduceResult result;
  /* The built-in oracle's reduction. It is saved only if there was one. */
  ReduceResult predicted;
  Task *predicted_task;
  Predictor *predictor; /* owns that task */
} PredictedResult;

void predicted_result_clear(PredictedResult *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PredictedResult, predicted_result_clear)

/* Like reduce_task(). */
int reduce_with_prediction(Task *task, ReduceProgress *progress, gpointer data,
                           PredictedResult *result, GError **error);
