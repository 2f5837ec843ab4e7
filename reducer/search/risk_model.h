/* What the tests so far suggest about where the failure lives.
 *
 * Each token has a hazard: the expected number of things in it that the failure needs. Removing
 * tokens whose hazards sum to H succeeds with probability exp(-H). When that fails, at least one
 * was needed, and Bayes' rule divides each hazard by 1 - exp(-H). Hazards belong to tokens and not
 * to edits, so what one pass learns serves all others, and outlives any reparse.
 *
 * The tokens of all of a case's texts are numbered in one sequence. */
#pragma once

#include "reducer/edit/edit.h"

/* The tokens from `first` up to but not including `end`. */
typedef struct {
  guint first, end;
} TokenSpan;

typedef struct {
  guint count;
  guint sources; /* how many of the texts are not the launch */
  double *removal_risks;
  float *weights;    /* see measure_weigh(); 0 in the launch */
  GPtrArray *tokens; /* of Tokens, one per text */
  guint *starts;     /* the number of each text's first token */
} RiskModel;

/* Knows nothing yet. */
RiskModel *risk_model_new(const Case *subject);

/* What an older belief knew, for the case that `change` made of its own. */
RiskModel *risk_model_move(const RiskModel *older, const Change *change, const Case *changed);
void risk_model_free(RiskModel *self);

TokenSpan risk_model_span(const RiskModel *self, const Replacement *replacement);
