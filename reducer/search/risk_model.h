/* The risk model: what the tests so far suggest about which tokens the failure needs. It is that of
 * probabilistic delta debugging (ProbDD), with a Poisson rate in place of each probability, so that
 * risks add up.
 *
 * Each token has a *removal risk*: the expected number of things in it that the failure needs. A
 * candidate that lacks tokens whose risks sum to R is interesting with probability exp(-R). If it
 * is not, at least one of them was needed, and Bayes' rule divides the risk of each by 1 - exp(-R).
 *
 * For example, each of 100 tokens starts at 0.04. To remove 25 has R = 1, and a chance of 37%. If
 * that is uninteresting, each of the 25 rises to 0.04 / 0.63 = 0.063.
 *
 * Risks belong to tokens and not to edits, so what one pass learns serves all others, and outlives
 * any reparse. The tokens of all of a case's texts are numbered in one sequence. */
#pragma once

#include "reducer/edit/edit.h"

/* The tokens from `first` up to but not including `end`. */
typedef struct {
  guint first, end;
} TokenSpan;

typedef struct {
  guint count;           /* of tokens */
  guint sources;         /* how many of the texts are not the launch */
  double *removal_risks; /* one for each token */
  float *weights;        /* see measure_weigh(); 0 in the launch */
  GPtrArray *tokens;     /* of Tokens, one per text */
  guint *starts;         /* the number of each text's first token */
} RiskModel;

/* A model in which all tokens have the same risk. */
RiskModel *risk_model_new(const Case *test_case);

/* A new model for `changed`, which `change` made of the older model's case. Each token that is left
 * keeps its risk. */
RiskModel *risk_model_move(const RiskModel *older, const Change *change, const Case *changed);
void risk_model_free(RiskModel *self);

/* The removal risks, to bytes and back. Decoding ignores bytes for another number of tokens, and
 * values that are no risks. */
GBytes *risk_model_encode(const RiskModel *self);
void risk_model_decode(RiskModel *self, GBytes *bytes);

/* The tokens that a replacement removes. */
TokenSpan risk_model_span(const RiskModel *self, const Replacement *replacement);
