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
      .tails = CF_NEW(arena, uint32_t, constraints->record->member_count),
      .max_cost = DBL_MAX,
      .strictness = 1,
      .offsets_bits = CF_NEW(arena, uint64_t, constraints->record->member_count),
  };
  objective.present_misses = cf_cost(goal->model, objective.layout->placements);

  objective.move_penalty =
      objective.present_misses *
      CF_MIN(MOVE_PENALTY_SHARE, ALL_MOVES_PENALTY_SHARE / constraints->group_count);
  return objective;
}

/* One move then outweighs all the cost that may be given up, so the fewest moves win. */
void cf_objective_prefer_few_moves(struct cf_objective *objective,
                                   const struct cf_evaluation *best) {
  double spare_cost = (objective->present_misses - best->misses) * (1 - KEPT_SHARE_OF_GAIN);
  objective->max_cost = best->cost + spare_cost;
  objective->move_penalty = spare_cost / (1 - HOT_LAST_PENALTY_MOVES);
  objective->hot_last_penalty = objective->move_penalty * HOT_LAST_PENALTY_MOVES;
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

/* The fewest members to take out and put back: all but a longest increasing subsequence. */
static uint32_t count_moves(struct cf_objective *objective) {
  uint32_t count = objective->goal.constraints->record->member_count;
  uint32_t *tails = objective->tails;
  uint32_t length = 0;
  for (uint32_t i = 0; i < count; i++) {
    uint32_t member = objective->layout->placements[i].member;
    uint32_t low = length && tails[length - 1] > member
                       ? cf_count_before(tails, length, sizeof *tails, cf_is_less_uint32, &member)
                       : length;
    tails[low] = member;
    length += low == length;
  }
  return count - length;
}

static bool needs_label(const struct cf_member *previous, const struct cf_member *member) {
  return !(previous->flags & CF_MEMBER_BASE) &&
         ((previous->flags ^ member->flags) & (CF_MEMBER_PRIVATE | CF_MEMBER_PROTECTED));
}

/* The labels such as `private:` that a C++ class needs beyond those that it has. */
static uint32_t count_new_labels(const struct cf_struct *record,
                                 const struct cf_placement *placements) {
  const struct cf_member *members = record->members;
  int64_t count = 0;
  for (uint32_t i = 1; (record->flags & CF_STRUCT_CXX) && i < record->member_count; i++)
    count += needs_label(&members[placements[i - 1].member], &members[placements[i].member]) -
             needs_label(&members[i - 1], &members[i]);
  return (uint32_t)CF_MAX(count, 0);
}

/* Where the hot members stand on average: 0 at the start of the order, and nearly 1 at its end. */
static double hot_position(const struct cf_objective *objective) {
  uint32_t count = objective->goal.constraints->record->member_count;
  double sum = 0;
  double all_hotness = DBL_MIN;
  for (uint32_t i = 0; i < count; i++) {
    double hotness =
        cf_member_hotness(objective->goal.model, objective->layout->placements[i].member);
    sum += hotness * i;
    all_hotness += hotness;
  }
  return sum / all_hotness / count;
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

/* The guess holds for a sweep through an array. The replay measures the real effect. */
double cf_layout_misses(struct cf_cost_model *model, const struct cf_struct *record,
                        const struct cf_suggestion *layout) {
  double misses = cf_cost(model, layout->placements);
  return layout->size_bytes < record->size_bytes
             ? misses * (double)layout->size_bytes / (double)record->size_bytes
             : misses;
}

struct cf_evaluation cf_evaluate(struct cf_objective *objective, const uint32_t *order,
                                 double limit) {
  const struct cf_constraints *constraints = objective->goal.constraints;
  const struct cf_struct *record = constraints->record;
  const struct cf_suggestion *layout = objective->layout;
  if (!keeps_precedences(objective, order))
    return (struct cf_evaluation){.total = DBL_MAX};
  uint64_t violation_bytes = cf_place_groups(constraints, order, objective->layout);
  double cost = cf_layout_padding_bytes(record, layout)
                    ? objective->present_misses * PADDING_PENALTY_SHARE
                    : 0;
  violation_bytes += (uint64_t)penalise_sharing(objective, &cost) * objective->goal.line_bytes;
  double penalty = (double)violation_bytes * objective->present_misses *
                   VIOLATION_PENALTY_SHARE_PER_BYTE * objective->strictness;
  penalty += (count_moves(objective) + count_new_labels(record, layout->placements)) *
             objective->move_penalty;
  if (cost + penalty > limit)
    return (struct cf_evaluation){.total = DBL_MAX};

  double misses = cf_layout_misses(objective->goal.model, record, layout);
  cost += misses;
  penalty += CF_MAX(cost - objective->max_cost, 0) * objective->strictness;
  if (objective->hot_last_penalty > 0)
    penalty += hot_position(objective) * objective->hot_last_penalty;
  return (struct cf_evaluation){cost + penalty, cost, misses,
                                !violation_bytes && cost <= objective->max_cost};
}

uint64_t cf_evaluation_instructions(const struct cf_objective *objective) {
  const struct cf_constraints *constraints = objective->goal.constraints;
  return cf_cost_instructions(objective->goal.model) +
         (uint64_t)constraints->record->member_count * INSTRUCTIONS_PER_MEMBER +
         ((uint64_t)objective->goal.pair_count + constraints->precedence_count) *
             INSTRUCTIONS_PER_PAIR;
}
