#include "analysis/search/objective.h"

#include "analysis/layout/layout.h"
#include "support/bisect.h"
#include "support/numbers.h"

#include <float.h>

/* Prices, as shares of the present misses. */
#define MOVE_SHARE 0.001
#define ALL_MOVES_SHARE 0.03
#define PADDING_SHARE 0.03
#define BREACH_SHARE_PER_BYTE 0.0015

enum { WORK_PER_MEMBER = 70, WORK_PER_PAIR = 30 };

struct cf_objective cf_objective_new(struct cf_arena *arena, const struct cf_goal *goal) {
  const struct cf_moves *moves = goal->moves;
  struct cf_objective objective = {
      .goal = *goal,
      .layout = cf_layout_present(arena, moves->record),
      .positions = CF_NEW(arena, uint32_t, moves->mover_count),
      .tails = CF_NEW(arena, uint32_t, moves->mover_count),
      .offsets_bits = CF_NEW(arena, uint64_t, moves->record->member_count),
  };
  objective.present_misses = cf_cost(goal->model, objective.layout->placements);
  if (!goal->ignores_moves)
    objective.move_price =
        objective.present_misses * CF_MIN(MOVE_SHARE, ALL_MOVES_SHARE / moves->mover_count);
  objective.breach_price = objective.present_misses * BREACH_SHARE_PER_BYTE;
  return objective;
}

static bool keeps_precedences(struct cf_objective *objective, const uint32_t *order) {
  const struct cf_moves *moves = objective->goal.moves;
  for (uint32_t i = 0; moves->precedence_count && i < moves->mover_count; i++)
    objective->positions[order[i]] = i;
  for (uint32_t i = 0; i < moves->precedence_count; i++)
    if (objective->positions[moves->precedences[i].earlier] >
        objective->positions[moves->precedences[i].later])
      return false;
  return true;
}

/* The fewest movers to take out and put back: all but a longest rising subsequence. */
static uint32_t count_moves(struct cf_objective *objective, const uint32_t *order) {
  uint32_t count = objective->goal.moves->mover_count;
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
  const struct cf_struct *record = objective->goal.moves->record;
  bool is_swapped = objective->offsets_bits[members[0]] > objective->offsets_bits[members[1]];
  uint32_t lower = members[is_swapped];
  uint64_t end = (objective->offsets_bits[lower] + record->members[lower].size_bits + 7) / 8;
  uint64_t start = objective->offsets_bits[members[!is_swapped]] / 8;
  uint64_t last_byte = end ? end - 1 : 0;
  uint32_t line_bytes = objective->goal.line_bytes;
  return start < last_byte - last_byte % CF_MIN(record->align_bytes, line_bytes) + line_bytes;
}

/* Adds what false sharing costs, and returns how many pairs were brought together. */
static uint32_t judge_sharing(struct cf_objective *objective, double *price) {
  const struct cf_struct *record = objective->goal.moves->record;
  const struct cf_placement *placements = objective->layout->placements;
  for (uint32_t i = 0; objective->goal.pair_count && i < record->member_count; i++)
    objective->offsets_bits[placements[i].member] = placements[i].offset_bits;
  uint32_t joined = 0;
  for (uint32_t i = 0; i < objective->goal.pair_count; i++) {
    const uint32_t *members = objective->goal.pairs[i].members;
    if (!can_share_line(objective, members))
      continue;
    *price += (double)objective->goal.pairs[i].misses;
    joined += !objective->goal.pairs[i].misses &&
              (objective->offsets_bits[members[0]] != record->members[members[0]].offset_bits ||
               objective->offsets_bits[members[1]] != record->members[members[1]].offset_bits);
  }
  return joined;
}

static bool is_padded(const struct cf_struct *record, const struct cf_suggestion *layout) {
  uint32_t padding_bytes = layout->padding_after_bytes;
  for (uint32_t i = 0; i < record->member_count; i++)
    padding_bytes |= layout->placements[i].padding_before_bytes;
  return padding_bytes;
}

struct cf_verdict cf_judge(struct cf_objective *objective, const uint32_t *order, double limit) {
  const struct cf_moves *moves = objective->goal.moves;
  const struct cf_suggestion *layout = objective->layout;
  if (!keeps_precedences(objective, order))
    return (struct cf_verdict){.price = DBL_MAX};
  uint64_t breach_bytes = cf_moves_place(moves, order, objective->layout);
  double price = 0;
  breach_bytes += (uint64_t)judge_sharing(objective, &price) * objective->goal.line_bytes;
  price += (double)breach_bytes * objective->breach_price;
  if (is_padded(moves->record, layout))
    price += objective->present_misses * PADDING_SHARE;
  price += count_moves(objective, order) * objective->move_price;
  if (price > limit)
    return (struct cf_verdict){.price = DBL_MAX};

  double misses = cf_cost(objective->goal.model, layout->placements);
  if (layout->size_bytes < moves->record->size_bytes) /* as in a sweep; replay tells the truth */
    misses *= (double)layout->size_bytes / (double)moves->record->size_bytes;
  return (struct cf_verdict){price + misses, misses, breach_bytes == 0};
}

uint64_t cf_judge_work(const struct cf_objective *objective) {
  const struct cf_moves *moves = objective->goal.moves;
  return cf_cost_work(objective->goal.model) +
         (uint64_t)moves->record->member_count * WORK_PER_MEMBER +
         ((uint64_t)objective->goal.pair_count + moves->precedence_count) * WORK_PER_PAIR;
}
