/* What the search minimises. An order's cost is its misses, plus penalties for padding and false
 * sharing. Its total adds penalties for the size of its patch and for violated constraints. */
#ifndef CF_ANALYSIS_SEARCH_OBJECTIVE_H
#define CF_ANALYSIS_SEARCH_OBJECTIVE_H

#include "analysis/layout/constraints.h"
#include "analysis/search/cost.h"

struct cf_goal {
  const struct cf_constraints *constraints;
  struct cf_cost_model *model;
  const struct cf_member_pair *pairs;
  uint32_t pair_count;
  uint32_t line_bytes;
  double least_saving; /* in misses; an order that saves fewer is of no interest */
};

struct cf_objective {
  struct cf_goal goal;
  struct cf_suggestion *layout; /* of the order that was last evaluated */
  double present_misses;
  double move_penalty, hot_last_penalty;
  double max_cost;        /* a higher cost is a violation */
  double strictness;      /* multiplies the penalties for violations */
  uint32_t *positions;    /* scratch, per group */
  uint32_t *tails;        /* scratch, per member: for counting the moves */
  uint64_t *offsets_bits; /* scratch, per member */
};

struct cf_evaluation {
  double total, cost, misses;
  bool is_usable; /* it violates nothing; a search may pass through orders that do */
};

/* An objective that looks for the lowest cost. */
struct cf_objective cf_objective_new(struct cf_arena *arena, const struct cf_goal *goal);

/* Makes it look for the smallest patch that keeps most of what `best` saves. */
void cf_objective_prefer_few_moves(struct cf_objective *objective,
                                   const struct cf_evaluation *best);

/* Gives a total of DBL_MAX where the penalties alone exceed `limit`. */
struct cf_evaluation cf_evaluate(struct cf_objective *objective, const uint32_t *order,
                                 double limit);

/* Roughly the instructions of one call of cf_evaluate. */
uint64_t cf_evaluation_instructions(const struct cf_objective *objective);

/* cf_cost, and a guess at what a smaller size adds to the saving. */
double cf_layout_misses(struct cf_cost_model *model, const struct cf_struct *record,
                        const struct cf_suggestion *layout);

#endif
