/* What the search minimises: the misses of an order, plus a penalty for each thing that a user
 * would rather not have: moved members, padding, false sharing, and violated constraints. */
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
  bool ignores_moves; /* whether an order costs the same however many members it moves */
};

struct cf_objective {
  struct cf_goal goal;
  struct cf_suggestion *layout; /* of the order that was last evaluated */
  double present_misses;
  double move_penalty, violation_penalty;
  uint32_t *positions, *tails; /* scratch, per group */
  uint64_t *offsets_bits;      /* scratch, per member */
};

struct cf_evaluation {
  double total; /* misses and penalties */
  double misses;
  bool is_usable; /* it violates nothing; a search may pass through orders that do */
};

struct cf_objective cf_objective_new(struct cf_arena *arena, const struct cf_goal *goal);

/* Gives a total of DBL_MAX where the penalties alone exceed `limit`. */
struct cf_evaluation cf_evaluate(struct cf_objective *objective, const uint32_t *order,
                                 double limit);

/* Roughly the instructions of one call of cf_evaluate. */
uint64_t cf_evaluation_instructions(const struct cf_objective *objective);

#endif
