#include "analysis/search/search.h"

#include "analysis/layout/layout.h"
#include "analysis/search/thresholds.h"
#include "support/numbers.h"
#include "support/sort.h"

#include <float.h>

struct candidate {
  uint32_t *order;
  struct cf_evaluation evaluation;
};

struct searcher {
  struct cf_arena *arena;
  const struct cf_constraints *constraints;
  struct cf_objective objective;
  uint32_t count;
  double *hotness, *ranks; /* per group */
  struct candidate best, current, trial;
  double first_temperature;
  uint64_t random;
};

static void copy_candidate(const struct searcher *searcher, struct candidate *to,
                           const struct candidate *from) {
  memcpy(to->order, from->order, searcher->count * sizeof *to->order);
  to->evaluation = from->evaluation;
}

/* Takes the trial as the current order if its total is at most `limit`. */
static void try_order(struct searcher *searcher, double limit) {
  struct candidate trial = searcher->trial;
  trial.evaluation = cf_evaluate(&searcher->objective, trial.order, limit);
  if (trial.evaluation.is_usable && trial.evaluation.total < searcher->best.evaluation.total)
    copy_candidate(searcher, &searcher->best, &trial);
  if (trial.evaluation.total <= limit) {
    searcher->trial = searcher->current;
    searcher->current = trial;
  }
}

/* ---- Orders to start from ---- */

static int compare_by_rank(const void *left, const void *right, const void *context) {
  const struct searcher *searcher = context;
  uint32_t a = *(const uint32_t *)left;
  uint32_t b = *(const uint32_t *)right;
  const struct cf_member_group *groups = searcher->constraints->groups;
  return groups[a].first_position != groups[b].first_position
             ? CF_COMPARE(groups[a].first_position, groups[b].first_position)
             : CF_COMPARE(searcher->ranks[b], searcher->ranks[a]);
}

/* Tries the groups by falling rank, as far as the pins allow. */
static void try_ranks(struct searcher *searcher) {
  double *ranks = searcher->ranks;
  const struct cf_constraints *constraints = searcher->constraints;
  for (uint32_t i = 0; i < constraints->precedence_count; i++) {
    const struct cf_precedence *precedence = &constraints->precedences[i];
    ranks[precedence->earlier] = CF_MAX(ranks[precedence->earlier], ranks[precedence->later]);
  }
  for (uint32_t i = 0; i < searcher->count; i++)
    searcher->trial.order[i] = i;
  cf_sort(searcher->arena, searcher->trial.order, searcher->count, sizeof(uint32_t),
          compare_by_rank, searcher);
  try_order(searcher, searcher->current.evaluation.total);
}

/* How much of the present order a start gives up to leave no holes. */
enum packing { HOT_AS_DECLARED, HOT_BY_HOTNESS, HOT_BY_ALIGNMENT, ALL_BY_ALIGNMENT, PACKING_COUNT };

/* Hot groups by falling alignment and then cold ones by rising alignment leave the fewest holes. */
static double rank_of(double hotness, double hot_share, uint32_t align_bytes,
                      enum packing packing) {
  /* Doubled, so that it outranks any hotness, which is at most 1. */
  double alignment = 2.0 * cf_floor_log2(align_bytes);
  if (hotness <= hot_share)
    return packing == ALL_BY_ALIGNMENT ? -alignment : 0;
  if (packing == HOT_AS_DECLARED)
    return 1;
  return hotness + (packing == HOT_BY_HOTNESS ? 0 : alignment);
}

static void try_starts(struct searcher *searcher) {
  static const double hot_shares[] = {0, WARM_SHARE_OF_HOTTEST, HOT_SHARE_OF_HOTTEST};
  double hottest = DBL_MIN;
  for (uint32_t i = 0; i < searcher->count; i++)
    hottest = CF_MAX(hottest, searcher->hotness[i]);
  uint32_t last_hot_count = 0;
  for (size_t level = 0; level < CF_LENGTH(hot_shares); level++) {
    uint32_t hot_count = 0;
    for (uint32_t i = 0; i < searcher->count; i++)
      hot_count += searcher->hotness[i] / hottest > hot_shares[level];
    for (enum packing packing = 0; hot_count != last_hot_count && packing < PACKING_COUNT;
         packing++) {
      for (uint32_t i = 0; i < searcher->count; i++)
        searcher->ranks[i] = rank_of(searcher->hotness[i] / hottest, hot_shares[level],
                                     searcher->constraints->groups[i].align_bytes, packing);
      try_ranks(searcher);
    }
    last_hot_count = hot_count;
  }
}

/* ---- Steps ---- */

static void reverse(uint32_t *order, uint32_t first, uint32_t end) {
  for (; first + 1 < end; first++, end--) {
    uint32_t group = order[first];
    order[first] = order[end - 1];
    order[end - 1] = group;
  }
}

/* Exchanges first..middle with middle..end. */
static void rotate(uint32_t *order, uint32_t first, uint32_t middle, uint32_t end) {
  reverse(order, first, middle);
  reverse(order, middle, end);
  reverse(order, first, end);
}

/* Half the time it prefers groups that are used, which may be few among many. */
static uint32_t pick_position(struct searcher *searcher, uint32_t first, uint32_t end) {
  uint32_t position = first;
  for (int attempts = cf_random(&searcher->random) % 2 ? TRIES_FOR_A_HOT_GROUP : 1; attempts;
       attempts--) {
    position = first + cf_random_below(&searcher->random, end - first);
    if (searcher->hotness[searcher->trial.order[position]] > 0)
      break;
  }
  return position;
}

/* Where a group of the trial would stand straight after the one that it follows in the declaration.
 */
static uint32_t declared_position(const struct searcher *searcher, uint32_t position) {
  const uint32_t *order = searcher->trial.order;
  const struct cf_member_group *group = &searcher->constraints->groups[order[position]];
  for (uint32_t i = group->first_position; i < group->end_position; i++)
    if (order[i] + 1 == order[position])
      return i < position ? i + 1 : i;
  return group->first_position;
}

/* Moves the run of groups at `from`, which extends towards `to`, until its far end is at `to`. */
static void move_run(uint32_t *order, uint32_t from, uint32_t to, uint32_t length) {
  if (from < to)
    rotate(order, from, from + length, to + 1);
  else
    rotate(order, to, from + 1 - length, from + 1);
}

/* Exchanges a run at each end of first..end. */
static void swap_runs(struct searcher *searcher, uint32_t first, uint32_t end, uint32_t longest) {
  uint32_t *order = searcher->trial.order;
  uint32_t left_cut = first + 1 + cf_random_below(&searcher->random, longest);
  uint32_t right_cut = end - 1 - cf_random_below(&searcher->random, longest);
  reverse(order, first, left_cut);
  reverse(order, left_cut, right_cut);
  reverse(order, right_cut, end);
  reverse(order, first, end);
}

enum change { MOVE_BACK, MOVE_ONE, MOVE_FEW, MOVE_MANY, REVERSE, SWAP_ONE, SWAP_FEW };

/* Changes the trial order at random, and tells whether there was anything to change. */
static bool mutate(struct searcher *searcher) {
  /* Each is listed as often as it should be chosen. */
  static const enum change changes[] = {
      MOVE_BACK, MOVE_ONE, MOVE_ONE, MOVE_ONE, MOVE_ONE,  MOVE_ONE,  MOVE_ONE,
      MOVE_FEW,  MOVE_FEW, MOVE_FEW, MOVE_FEW, MOVE_MANY, MOVE_MANY, REVERSE,
      REVERSE,   SWAP_ONE, SWAP_ONE, SWAP_ONE, SWAP_FEW,  SWAP_FEW,
  };
  uint32_t *order = searcher->trial.order;
  uint32_t from = pick_position(searcher, 0, searcher->count);
  const struct cf_member_group *group = &searcher->constraints->groups[order[from]];
  enum change change = changes[cf_random_below(&searcher->random, CF_LENGTH(changes))];
  uint32_t to = change == MOVE_BACK
                    ? declared_position(searcher, from)
                    : pick_position(searcher, group->first_position, group->end_position);
  if (from == to)
    return false;
  uint32_t first = CF_MIN(from, to);
  uint32_t end = CF_MAX(from, to) + 1;
  uint32_t distance = end - first - 1;
  switch (change) {
  case MOVE_BACK:
  case MOVE_ONE:
    move_run(order, from, to, 1);
    break;
  case MOVE_FEW:
    move_run(order, from, to,
             1 + cf_random_below(&searcher->random, CF_MIN(distance, MAX_MOVED_RUN)));
    break;
  case MOVE_MANY:
    move_run(order, from, to, 1 + cf_random_below(&searcher->random, distance));
    break;
  case REVERSE:
    reverse(order, first, end);
    break;
  case SWAP_ONE:
    swap_runs(searcher, first, end, 1);
    break;
  case SWAP_FEW:
    swap_runs(searcher, first, end, CF_MIN((end - first) / 2, MAX_SWAPPED_RUN));
    break;
  }
  return true;
}

#define LN_2 0.693

/* About -ln of a uniform random number: the count of its leading zeros, and a fraction. */
static double random_exponential(uint64_t *state) {
  uint64_t bits = cf_random(state);
  return LN_2 * (63 - cf_floor_log2(bits | 1) + (double)(bits & 255) / 256);
}

static void walk(struct searcher *searcher, uint64_t steps, double temperature) {
  for (uint64_t step = 0; step < steps; step++) {
    copy_candidate(searcher, &searcher->trial, &searcher->current);
    if (mutate(searcher))
      try_order(searcher, searcher->current.evaluation.total +
                              temperature * random_exponential(&searcher->random));
  }
}

/* A short walk must start cooler, or it never gets back to where it started. As it cools,
 * violations cost more, so that it ends among usable orders. */
static void anneal(struct searcher *searcher, uint64_t steps) {
  uint64_t pairs = (uint64_t)searcher->count * searcher->count;
  double temperature =
      searcher->first_temperature * CF_MIN((double)steps / (double)(pairs * STEPS_PER_PAIR), 1.0);
  uint64_t stage_steps = steps / (COOLING_STAGES + GREEDY_STAGES);
  struct cf_objective *objective = &searcher->objective;
  for (int stage = 0; stage < COOLING_STAGES; stage++) {
    searcher->current.evaluation = cf_evaluate(objective, searcher->current.order, DBL_MAX);
    walk(searcher, stage_steps, temperature);
    temperature *= COOLING_FACTOR;
    objective->strictness /= COOLING_FACTOR;
  }
  copy_candidate(searcher, &searcher->current, &searcher->best);
  walk(searcher, GREEDY_STAGES * stage_steps, 0);
  objective->strictness = 1;
}

/* Puts back each group whose move gains less than it costs. */
static void undo_needless_moves(struct searcher *searcher, uint64_t steps) {
  copy_candidate(searcher, &searcher->current, &searcher->best);
  for (uint32_t from = 0; from < searcher->count && steps; from++) {
    copy_candidate(searcher, &searcher->trial, &searcher->current);
    uint32_t to = declared_position(searcher, from);
    if (to == from)
      continue;
    move_run(searcher->trial.order, from, to, 1);
    try_order(searcher, searcher->current.evaluation.total);
    steps--;
  }
}

static void search_from_starts(struct searcher *searcher, uint64_t steps) {
  uint64_t count = searcher->count;
  uint64_t ample_steps = count * count * STEPS_PER_PAIR;
  uint64_t starts = CF_MIN(steps / ample_steps, count * MAX_STARTS_PER_GROUP);
  try_starts(searcher);
  anneal(searcher, starts > 1 ? ample_steps : steps);
  for (uint64_t start = 1; start < starts; start++) {
    walk(searcher, SHUFFLE_STEPS_PER_GROUP * count, searcher->objective.present_misses);
    anneal(searcher, ample_steps);
  }
  undo_needless_moves(searcher, steps / STEPS_PER_UNDO_STEP);
}

/* Starts from the best order so far, and leaves the result there. */
static void search_from_best(struct searcher *searcher, uint64_t steps, double first_temperature) {
  searcher->best.evaluation = cf_evaluate(&searcher->objective, searcher->best.order, DBL_MAX);
  searcher->first_temperature = first_temperature;
  copy_candidate(searcher, &searcher->current, &searcher->best);
  search_from_starts(searcher, steps);
}

struct cf_search_result cf_search(struct cf_arena *arena, const struct cf_goal *goal,
                                  uint64_t instructions) {
  const struct cf_constraints *constraints = goal->constraints;
  uint32_t count = constraints->group_count;
  struct searcher searcher = {
      .arena = arena,
      .constraints = constraints,
      .objective = cf_objective_new(arena, goal),
      .count = count,
      .hotness = CF_NEW(arena, double, count),
      .ranks = CF_NEW(arena, double, count),
      .best.order = CF_NEW(arena, uint32_t, count),
      .current.order = CF_NEW(arena, uint32_t, count),
      .trial.order = CF_NEW(arena, uint32_t, count),
  };
  for (uint32_t i = 0; i < count; i++) {
    searcher.best.order[i] = i;
    for (uint32_t member = constraints->groups[i].first_member;
         member < constraints->groups[i].end_member; member++)
      searcher.hotness[i] = CF_MAX(searcher.hotness[i], cf_member_hotness(goal->model, member));
  }
  struct cf_evaluation present = cf_evaluate(&searcher.objective, searcher.best.order, DBL_MAX);
  struct cf_search_result result = {NULL, present.misses, present.misses};
  if (!constraints->can_move || !present.is_usable || present.misses <= 0)
    return result;
  uint64_t steps = instructions / cf_evaluation_instructions(&searcher.objective);
  if (steps >= MIN_STEPS_FOR_MEMO)
    cf_cost_add_memo(arena, goal->model);
  search_from_best(&searcher, steps, present.misses * FIRST_TEMPERATURE_SHARE);
  struct cf_evaluation best = searcher.best.evaluation;
  if (best.total >= present.total || present.misses - best.misses <= goal->least_saving)
    return result;

  cf_objective_prefer_few_moves(&searcher.objective, &best);
  search_from_best(&searcher, steps, searcher.objective.move_penalty * FIRST_TEMPERATURE_MOVES);
  result.misses = cf_evaluate(&searcher.objective, searcher.best.order, DBL_MAX).misses;
  result.layout = searcher.objective.layout;
  return result;
}
