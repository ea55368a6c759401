#include "analysis/changes/split.h"

#include "analysis/changes/heap_time.h"
#include "analysis/changes/pool.h"
#include "analysis/changes/split_plan.h"
#include "analysis/changes/thresholds.h"
#include "analysis/layout/layout.h"
#include "support/numbers.h"

/* The best split so far, or why there is none. */
struct choice {
  struct cf_split split;
  struct cf_change change;
  struct cf_gain gain;
  struct cf_attempt attempt;
  bool is_found, is_last_resort;
};

static bool is_constructed(const struct cf_struct *record, const struct cf_split_plan *plan) {
  return (record->flags & CF_STRUCT_CXX) &&
         (plan->form == CF_SPLIT_SINGLE ||
          (record->census && record->census->sites[0].kind == CF_ALLOCATED_BY_NEW));
}

/* The cold parts lie in the hot parts' blocks, but each object that a constructor builds allocates
 * its own. A container's node keeps its links. */
static double bytes_saved(const struct cf_judge *judge, const struct cf_subject *subject,
                          const struct cf_split_plan *plan) {
  const struct cf_population *population = &subject->population;
  uint64_t cold_bytes = plan->cold_bytes;
  uint64_t slot_bytes = plan->hot_bytes;
  if (is_constructed(subject->entry->record, plan))
    cold_bytes = cf_allocation_bytes(judge->adviser->analysis->profile, cold_bytes);
  else
    slot_bytes += cold_bytes;
  double each_bytes = subject->block_bytes - (double)(plan->hot_bytes + cold_bytes);
  double saved_bytes = (each_bytes * (double)population->objects - population->node_extra_bytes) *
                       population->share_at_heap_peak;
  bool is_pooled =
      plan->form == CF_SPLIT_SINGLE && population->lone_objects > population->objects / 2;
  return is_pooled ? cf_pool_saving_in_all_phases(judge, subject, (double)slot_bytes, saved_bytes)
                   : saved_bytes;
}

static void try_split(const struct cf_judge *judge, struct cf_subject *subject,
                      const struct cf_split *split, struct choice *choice) {
  struct cf_change change =
      cf_place_in_pool(judge, subject, split->placements, split->plan.hot_bytes);
  change.starts_on_line = split->plan.form == CF_SPLIT_SINGLE;
  change.pointer_offset_bytes = split->pointer_offset_bytes;
  struct cf_gain gain = cf_try_change(judge, &change);
  gain.bytes = bytes_saved(judge, subject, &split->plan);
  /* Single objects get a pool with their split. */
  if (split->plan.form == CF_SPLIT_SINGLE && !cf_find_finding(subject->entry, CF_FINDING_POOL)) {
    struct cf_pool_cost cost = cf_pool_cost(judge, subject);
    gain.time_share -= cost.time_share;
    if (cost.time_share > 0 && gain.time_share < 0) {
      choice->attempt = (struct cf_attempt){.obstacle = cost.obstacle};
      return;
    }
  }
  bool is_last_resort = !cf_find_finding(subject->entry, CF_FINDING_HOT_COLD) &&
                        subject->stride_bytes &&
                        cf_saves_misses(judge, subject, &gain, MIN_CHANGE_SHARE_OF_STRUCT);
  if (!is_last_resort && !cf_is_faster(judge, subject, &gain)) {
    struct cf_attempt attempt = cf_rejection(subject, &gain);
    if (choice->attempt.obstacle < CF_OBSTACLE_SMALL_GAIN ||
        attempt.saved_share > choice->attempt.saved_share)
      choice->attempt = attempt;
  } else if (!choice->is_found ||
             gain.time_share > MIN_CLEARLY_BETTER_RATIO * CF_MAX(choice->gain.time_share, 0.0)) {
    *choice =
        (struct choice){*split, change, gain, {0}, true, choice->is_last_resort || is_last_resort};
  }
}

static bool *find_visited_members(struct cf_arena *arena, const struct cf_struct_analysis *entry,
                                  double least_share) {
  const struct cf_struct *record = entry->record;
  bool *is_visited = CF_NEW(arena, bool, record->member_count);
  for (uint32_t i = 0; i < record->field_count; i++)
    is_visited[record->fields[i].member] |= entry->field_visit_shares[i] >= least_share;
  return is_visited;
}

static enum cf_obstacle plan_split(const struct cf_judge *judge, const struct cf_subject *subject,
                                   const bool *is_busy, struct cf_split *split) {
  bool are_adjacent = subject->stride_bytes == subject->entry->record->size_bytes;
  enum cf_obstacle obstacle =
      cf_plan_split(judge->adviser->arena, subject->entry, are_adjacent, is_busy, split);
  if (obstacle)
    return obstacle;
  split->plan.form = cf_lies_in_arrays(subject) ? CF_SPLIT_ARRAY : CF_SPLIT_SINGLE;
  if ((double)split->plan.hot_bytes >
      MAX_KEPT_SHARE_OF_SIZE * (double)cf_layout_so_far(judge, subject)->size_bytes)
    return CF_OBSTACLE_NO_COLD_FIELDS;
  return cf_obstacle_to_resizing(judge->adviser, judge->scratch, subject->index,
                                 split->plan.hot_bytes);
}

static struct choice choose_split(const struct cf_judge *judge, struct cf_subject *subject) {
  static const double hot_shares[] = {USUAL_HOT_SHARE_OF_VISITS, LOW_HOT_SHARE_OF_VISITS,
                                      HIGH_HOT_SHARE_OF_VISITS};
  uint64_t tried_bytes[CF_LENGTH(hot_shares)] = {0};
  struct choice choice = {0};
  for (size_t i = 0; i < CF_LENGTH(hot_shares); i++) {
    struct cf_split split = {0};
    enum cf_obstacle obstacle =
        plan_split(judge, subject,
                   find_visited_members(judge->scratch, subject->entry, hot_shares[i]), &split);
    if (obstacle && !choice.attempt.obstacle)
      choice.attempt.obstacle = obstacle;
    bool is_new = !obstacle;
    for (size_t k = 0; k < i; k++)
      is_new &= tried_bytes[k] != split.plan.hot_bytes;
    if (!is_new)
      continue;
    tried_bytes[i] = split.plan.hot_bytes;
    try_split(judge, subject, &split, &choice);
  }
  return choice;
}

/* With an array for each field, a sweep fetches only what it uses. */
static double misses_with_array_per_field(const struct cf_judge *judge,
                                          const struct cf_subject *subject) {
  const struct cf_struct_analysis *entry = subject->entry;
  const struct cf_own_misses *own =
      &judge->own_misses[judge->adviser->nestings[subject->index].filled_by];
  double swept_share = (double)own->swept_count / CF_MAX(own->count, 1);
  if (!cf_lies_in_arrays(subject) || swept_share < MIN_SWEPT_SHARE)
    return (double)entry->misses;
  return (double)entry->misses *
         (swept_share * entry->used_share + (1 - swept_share) * LINES_PER_LOOKUP_IN_ARRAYS);
}

static bool suits_array_per_field(const struct cf_judge *judge, const struct cf_subject *subject,
                                  double saved_misses) {
  const struct cf_struct_analysis *entry = subject->entry;
  for (uint32_t i = 0; i < entry->record->pin_count; i++)
    if (entry->record->pins[i].kind != CF_PIN_ORDER)
      return false;
  double misses_left = cf_misses_left(subject) - saved_misses;
  return misses_with_array_per_field(judge, subject) <= MAX_SHARE_LEFT_BY_ARRAYS * misses_left &&
         !cf_obstacle_to_resizing(judge->adviser, judge->scratch, subject->index,
                                  entry->record->align_bytes);
}

static bool advise_array_per_field(const struct cf_judge *judge, struct cf_subject *subject) {
  const struct cf_struct_analysis *entry = subject->entry;
  if (!judge->adviser->analysis->profile->census || !suits_array_per_field(judge, subject, 0))
    return false;
  struct cf_gain gain = cf_estimated_gain(subject, cf_misses_left(subject) -
                                                       misses_with_array_per_field(judge, subject));
  /* Like any split that is all there is to offer, it is given even if it saves only misses. */
  if (entry->finding_count ? !cf_is_faster(judge, subject, &gain)
                           : !cf_saves_misses(judge, subject, &gain, MIN_CHANGE_SHARE_OF_STRUCT))
    return false;
  struct cf_split_plan *plan = CF_NEW(judge->adviser->arena, struct cf_split_plan, 1);
  *plan = (struct cf_split_plan){.hot_bytes = entry->record->size_bytes,
                                 .form = CF_SPLIT_ARRAY,
                                 .suits_array_per_field = true};
  cf_accept(judge, subject, (struct cf_finding){.kind = CF_FINDING_SPLIT, .split_by_hand = plan},
            &gain);
  return true;
}

/* Stores do not count, since most only clear a field of a new object. */
static bool is_seldom_read(const struct cf_subject *subject, const struct cf_finding *finding) {
  const struct cf_struct *record = subject->entry->record;
  double reads = (double)record->whole_loads;
  for (uint32_t i = 0; i < finding->field_count; i++) {
    const uint64_t *counts = record->fields[finding->fields[i]].counts;
    reads = CF_MAX(reads, (double)counts[CF_USE_LOAD] + (double)counts[CF_USE_ESCAPE]);
  }
  return reads < MAX_SHARE_OF_OBJECTS_READ * (double)subject->population.objects;
}

static struct cf_finding list_cold_fields(const struct cf_judge *judge,
                                          const struct cf_struct *record,
                                          const struct cf_split_plan *plan) {
  struct cf_finding finding = {.kind = CF_FINDING_SPLIT};
  bool *is_cold = CF_NEW(judge->scratch, bool, record->member_count);
  for (uint32_t i = 0; i < plan->cold_member_count; i++)
    is_cold[plan->cold_members[i]] = true;
  for (uint32_t i = 0; i < record->field_count; i++)
    if (is_cold[record->fields[i].member])
      CF_APPEND(judge->adviser->arena, finding.fields, finding.field_count, i);
  return finding;
}

static struct cf_split_plan *copy_plan(const struct cf_judge *judge, const struct cf_split *split) {
  struct cf_split_plan *plan = CF_NEW(judge->adviser->arena, struct cf_split_plan, 1);
  *plan = split->plan;
  return plan;
}

struct cf_attempt cf_advise_split(const struct cf_judge *judge, struct cf_subject *subject) {
  enum cf_obstacle obstacle = cf_obstacle_to_moving(judge, subject);
  if (!obstacle && judge->adviser->nestings[subject->index].is_extended)
    obstacle = CF_OBSTACLE_HOLDER_PINNED;
  if (obstacle)
    return (struct cf_attempt){.obstacle = obstacle};
  struct choice choice = choose_split(judge, subject);
  if (!choice.is_found)
    return advise_array_per_field(judge, subject) ? (struct cf_attempt){0} : choice.attempt;

  cf_replay_adopt(judge->replay, &choice.change);
  struct cf_split_plan *plan = copy_plan(judge, &choice.split);
  struct cf_finding finding = list_cold_fields(judge, subject->entry->record, plan);
  finding.split = plan;
  finding.is_last_resort = choice.is_last_resort;
  plan->suits_first_use = plan->cold_bytes >= plan->hot_bytes && is_seldom_read(subject, &finding);
  plan->suits_array_per_field =
      plan->hot_member_count > 1 && suits_array_per_field(judge, subject, choice.gain.misses);
  cf_accept(judge, subject, finding, &choice.gain);
  return (struct cf_attempt){0};
}

/* What the objects would take at their peak if only `users` of them had a cold part. */
static double bytes_with_few_cold_parts(const struct cf_judge *judge,
                                        const struct cf_subject *subject,
                                        const struct cf_split_plan *plan, double users) {
  const struct cf_profile *profile = judge->adviser->analysis->profile;
  double hot_bytes =
      cf_find_finding(subject->entry, CF_FINDING_POOL)
          ? (double)plan->hot_bytes * (double)subject->population.objects
          : (double)cf_peak_bytes_at_size(profile, subject->entry->record, plan->hot_bytes);
  return hot_bytes + users * (double)cf_allocation_bytes(profile, plan->cold_bytes);
}

/* No more objects can have used a field than it has uses, so the exact counts bound its users. */
void cf_advise_first_use(const struct cf_judge *judge, struct cf_subject *subject) {
  const struct cf_struct *record = subject->entry->record;
  double objects = (double)subject->population.objects;
  double few = MAX_SHARE_OF_OBJECTS_READ * objects;
  if (!record->census || record->census->peak.objects != subject->population.objects ||
      objects < MIN_MOVED_OBJECTS || (double)record->whole_loads >= few ||
      subject->population.tailed_objects || judge->adviser->nestings[subject->index].is_extended)
    return;
  bool *is_busy = CF_NEW(judge->scratch, bool, record->member_count);
  for (uint32_t i = 0; i < record->field_count; i++)
    is_busy[record->fields[i].member] |= (double)cf_field_count(&record->fields[i]) >= few;
  struct cf_split split = {0};
  if (plan_split(judge, subject, is_busy, &split))
    return;
  struct cf_finding finding = list_cold_fields(judge, record, &split.plan);
  double users = 0;
  for (uint32_t i = 0; i < finding.field_count; i++)
    users = CF_MAX(users, (double)cf_field_count(&record->fields[finding.fields[i]]));
  struct cf_gain gain = {.bytes = subject->population.share_at_heap_peak *
                                  (subject->block_bytes * objects -
                                   bytes_with_few_cold_parts(judge, subject, &split.plan, users))};
  /* If none was used, this run says nothing of how many objects use them in another. */
  if (users == 0 || !cf_is_smaller(judge, subject, &gain, MIN_BY_HAND_SHARE_OF_HEAP))
    return;
  split.plan.suits_first_use = true;
  finding.split_by_hand = copy_plan(judge, &split);
  cf_accept(judge, subject, finding, &gain);
  subject->entry->attempts[CF_FINDING_SPLIT] = (struct cf_attempt){0};
}
