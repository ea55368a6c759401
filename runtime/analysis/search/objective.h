/* How good an order of movers is: its misses, and a small price for each thing that a user would
 * rather not have. Lower is better. */
#ifndef CF_ANALYSIS_SEARCH_OBJECTIVE_H
#define CF_ANALYSIS_SEARCH_OBJECTIVE_H

#include "analysis/layout/constraints.h"
#include "analysis/search/cost.h"

struct cf_goal {
  const struct cf_moves *moves;
  struct cf_cost_model *model;
  const struct cf_member_pair *pairs;
  uint32_t pair_count;
  uint32_t line_bytes;
  bool ignores_moves; /* whether an order costs the same however many members it moves */
};

struct cf_objective {
  struct cf_goal goal;
  struct cf_suggestion *layout; /* of the order that was last judged */
  double present_misses;
  double move_price, breach_price;
  uint32_t *positions, *tails; /* per mover */
  uint64_t *offsets_bits;      /* per member */
};

struct cf_verdict {
  double price, misses;
  bool is_usable; /* an unusable order has a price too, so that a search can pass through it */
};

struct cf_objective cf_objective_new(struct cf_arena *arena, const struct cf_goal *goal);

/* May stop early with any price above `limit`, once it is unlikely to be below. */
struct cf_verdict cf_judge(struct cf_objective *objective, const uint32_t *order, double limit);

/* Roughly the instructions of one call of cf_judge. */
uint64_t cf_judge_work(const struct cf_objective *objective);

#endif
