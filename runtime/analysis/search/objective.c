#include "analysis/search/objective.h"

#include "analysis/layout/layout.h"
#include "analysis/search/thresholds.h"
#include "support/bisect.h"
#include "support/numbers.h"

#include <float.h>

struct cf_objective cf_objective_new(struct cf_arena *arena, const struct cf_goal *goal) {
  const struct cf_constraints *constraints = goal->constraints;
  struct cf_objective objective = {
      .goal = *goal,
      .layout = cf_layout_present(arena, constraints->record),
      .positions = CF_NEW(arena, uint32_t, constraints->group_count),
      .tails = CF_NEW(arena, uint32_t, constraints->group_count),
      .offsets_bits = CF_NEW(arena, uint64_t, constraints->record->member_count),
  };
  objective.present_misses = cf_cost(goal->model, objective.layout->placements);
  if (!goal->ignores_moves)
    objective.move_penalty =
        objective.present_misses *
        CF_MIN(MOVE_PENALTY_SHARE, ALL_MOVES_PENALTY_SHARE / constraints->group_count);
  objective.violation_penalty = objective.present_misses * VIOLATION_PENALTY_SHARE_PER_BYTE;
  return objective;
}

static bool keeps_precedences(struct cf_objective *objective, const uint32_t *order) {
  const struct cf_constraints *constraints = objective->goal.constraints;
  for (uint32_t i = 0; constraints->precedence_count && i < constraints->group_count; i++)
    objective->positions[order[i]] = i;
  for (uint32_t i = 0; i < constraints->precedence_count; i++)
    if (objective->positions[constraints->precedences[i].earlier] >
        objective->positions[constraints->precedences[i].later])
      return false;
  return true;
}

/* The fewest groups to take out and put back: all but a longest increasing subsequence. */
static uint32_t count_moves(struct cf_objective *objective, const uint32_t *order) {
  uint32_t count = objective->goal.constraints->group_count;
  uint32_t *tails = objective->tails;
  uint32_t length = 0;
  for (uint32_t i = 0; i < count; i++) {
    uint32_t low = length && tails[length - 1] > order[i]
                       ? cf_count_before(tails, length, sizeof *tails, cf_is_less_uint32, &order[i])
                       : length;
    tails[low] = order[i];
    length += low == length;
  }
  return count - length;
}

/* Whether some start that the struct's alignment allows puts both on one line. */
static bool can_share_line(const struct cf_objective *objective, const uint32_t members[2]) {
  const struct cf_struct *record = objective->goal.constraints->record;
  bool is_swapped = objective->offsets_bits[members[0]] > objective->offsets_bits[members[1]];
  uint32_t lower = members[is_swapped];
  uint64_t end = (objective->offsets_bits[lower] + record->members[lower].size_bits + 7) / 8;
  uint64_t start = objective->offsets_bits[members[!is_swapped]] / 8;
  return start < cf_next_line_offset(record, end, objective->goal.line_bytes);
}

/* Adds what false sharing costs, and returns how many pairs were brought together. */
static uint32_t penalise_sharing(struct cf_objective *objective, double *penalty) {
  const struct cf_struct *record = objective->goal.constraints->record;
  const struct cf_placement *placements = objective->layout->placements;
  for (uint32_t i = 0; objective->goal.pair_count && i < record->member_count; i++)
    objective->offsets_bits[placements[i].member] = placements[i].offset_bits;
  uint32_t joined = 0;
  for (uint32_t i = 0; i < objective->goal.pair_count; i++) {
    const uint32_t *members = objective->goal.pairs[i].members;
    if (!can_share_line(objective, members))
      continue;
    *penalty += (double)objective->goal.pairs[i].misses;
    joined += !objective->goal.pairs[i].misses &&
              (objective->offsets_bits[members[0]] != record->members[members[0]].offset_bits ||
               objective->offsets_bits[members[1]] != record->members[members[1]].offset_bits);
  }
  return joined;
}

struct cf_evaluation cf_evaluate(struct cf_objective *objective, const uint32_t *order,
                                 double limit) {
  const struct cf_constraints *constraints = objective->goal.constraints;
  const struct cf_suggestion *layout = objective->layout;
  if (!keeps_precedences(objective, order))
    return (struct cf_evaluation){.total = DBL_MAX};
  uint64_t violation_bytes = cf_place_groups(constraints, order, objective->layout);
  double penalty = 0;
  violation_bytes += (uint64_t)penalise_sharing(objective, &penalty) * objective->goal.line_bytes;
  penalty += (double)violation_bytes * objective->violation_penalty;
  if (cf_layout_padding_bytes(constraints->record, layout))
    penalty += objective->present_misses * PADDING_PENALTY_SHARE;
  penalty += count_moves(objective, order) * objective->move_penalty;
  if (penalty > limit)
    return (struct cf_evaluation){.total = DBL_MAX};

  double misses = cf_cost(objective->goal.model, layout->placements);
  /* A guess that holds for a sweep through an array. The replay measures the real effect. */
  if (layout->size_bytes < constraints->record->size_bytes)
    misses *= (double)layout->size_bytes / (double)constraints->record->size_bytes;
  return (struct cf_evaluation){penalty + misses, misses, violation_bytes == 0};
}

uint64_t cf_evaluation_instructions(const struct cf_objective *objective) {
  const struct cf_constraints *constraints = objective->goal.constraints;
  return cf_cost_instructions(objective->goal.model) +
         (uint64_t)constraints->record->member_count * INSTRUCTIONS_PER_MEMBER +
         ((uint64_t)objective->goal.pair_count + constraints->precedence_count) *
             INSTRUCTIONS_PER_PAIR;
}
