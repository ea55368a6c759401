#include "analysis/changes/changes.h"

#include "analysis/changes/align.h"
#include "analysis/changes/embed.h"
#include "analysis/changes/pool.h"
#include "analysis/changes/shrink.h"
#include "analysis/changes/split.h"
#include "analysis/changes/thresholds.h"
#include "analysis/layout/layout.h"
#include "support/numbers.h"
#include "support/sort.h"

struct candidate {
  struct cf_struct_analysis *entry;
  double cost_share; /* of the program's misses or time */
  bool is_costly, is_large;
};

static int costliest_first(const void *left, const void *right, const void *context) {
  (void)context;
  return CF_COMPARE(((const struct candidate *)right)->cost_share,
                    ((const struct candidate *)left)->cost_share);
}

static uint32_t list_candidates(const struct cf_judge *judge, struct candidate **candidates) {
  const struct cf_analysis *analysis = judge->adviser->analysis;
  const double *heap_bytes =
      cf_heap_bytes_of_structs(judge->scratch, analysis->profile, judge->adviser->nestings);
  uint32_t count = 0;
  for (uint32_t i = 0; i < analysis->struct_count; i++) {
    struct cf_struct_analysis *entry = &analysis->structs[i];
    struct candidate candidate = {
        .entry = entry, .cost_share = entry->is_overlaid ? 0 : cf_cost_share(judge, entry)};
    candidate.is_large =
        heap_bytes[cf_struct_index(judge->adviser, entry)] >= cf_least_saved_bytes(judge, 0);
    if (candidate.is_large || candidate.cost_share >= MIN_COSTLY_SHARE)
      CF_APPEND(judge->scratch, *candidates, count, candidate);
  }
  cf_sort(judge->scratch, *candidates, count, sizeof **candidates, costliest_first, NULL);
  for (uint32_t i = 0; i < count && i < MAX_COSTLY_STRUCTS * judge->adviser->effort; i++)
    (*candidates)[i].is_costly = (*candidates)[i].cost_share >= MIN_COSTLY_SHARE;
  return CF_MIN(count, MAX_SUBJECTS * judge->adviser->effort);
}

static enum cf_obstacle obstacle_to_order(const struct cf_judge *judge,
                                          const struct cf_struct_analysis *entry) {
  if (entry->suggestion || !cf_layout_is_advisable(entry->record))
    return CF_OBSTACLE_NONE;
  if (entry->is_overlaid)
    return CF_OBSTACLE_EMBEDDED;
  bool can_move = cf_constraints_new(judge->scratch, entry->record).can_move;
  return entry->unpinned_layout || (!can_move && entry->record->pin_count)
             ? CF_OBSTACLE_PINNED
             : CF_OBSTACLE_NO_BETTER_ORDER;
}

static void advise(const struct cf_judge *judge, struct cf_subject *subject) {
  struct cf_attempt *attempts = subject->entry->attempts;
  bool is_advisable = cf_layout_is_advisable(subject->entry->record);
  if (subject->is_costly)
    attempts[CF_FINDING_HOT_COLD].obstacle = obstacle_to_order(judge, subject->entry);
  /* An old profile says too little of where objects lie for more than a split. */
  bool has_census = judge->adviser->analysis->profile->census;
  bool is_own = !(subject->entry->record->flags & CF_STRUCT_SYSTEM);
  if (is_advisable && has_census)
    attempts[CF_FINDING_SHRINK] = cf_advise_shrink(judge, subject);
  if (is_own)
    attempts[CF_FINDING_POOL] = cf_advise_pool(judge, subject);
  if (is_own && has_census && subject->is_costly)
    attempts[CF_FINDING_ALIGN] = cf_advise_align(judge, subject);
  if (is_advisable && subject->is_costly && (has_census || !subject->entry->suggestion))
    attempts[CF_FINDING_SPLIT] = cf_advise_split(judge, subject);
  if (is_advisable && !cf_find_finding(subject->entry, CF_FINDING_SPLIT))
    cf_advise_first_use(judge, subject);
  if (attempts[CF_FINDING_SHRINK].obstacle && !cf_find_finding(subject->entry, CF_FINDING_SPLIT) &&
      !cf_find_finding(subject->entry, CF_FINDING_ALIGN))
    cf_advise_trim(judge, subject);
}

void cf_advise_changes(const struct cf_adviser *adviser, const struct cf_samples *samples) {
  struct cf_arena scratch = cf_arena_scratch(adviser->arena);
  struct cf_judge judge = {.adviser = adviser, .samples = *samples, .scratch = &scratch};
  struct candidate *candidates = NULL;
  uint32_t count = list_candidates(&judge, &candidates);
  uint32_t trial_count = 0;
  for (uint32_t i = 0; i < count; i++)
    trial_count += candidates[i].is_costly ? USUAL_TRIALS_PER_COSTLY_STRUCT : 1;
  if (count)
    cf_judge_start(&judge, trial_count);
  struct cf_subject *subjects = CF_NEW(&scratch, struct cf_subject, count);
  for (uint32_t i = 0; i < count; i++) {
    subjects[i] = cf_subject_new(&judge, candidates[i].entry, candidates[i].is_costly);
    if (candidates[i].is_costly || candidates[i].is_large)
      advise(&judge, &subjects[i]);
  }
  cf_advise_embedding(&judge, subjects, count);
  cf_arena_release(&scratch);
}
