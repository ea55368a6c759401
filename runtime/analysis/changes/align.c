#include "analysis/changes/align.h"

#include "analysis/changes/thresholds.h"
#include "analysis/layout/layout.h"
#include "support/numbers.h"

/* The next size that divides a line, or is a whole number of them. */
static uint64_t fitting_size(uint64_t size_bytes, uint32_t line_bytes) {
  if (size_bytes > line_bytes)
    return cf_round_up(size_bytes, line_bytes);
  return cf_is_power_of_two(size_bytes) ? size_bytes : UINT64_C(2) << cf_floor_log2(size_bytes);
}

static enum cf_obstacle obstacle_to_growing(const struct cf_judge *judge,
                                            const struct cf_subject *subject,
                                            const struct cf_align_plan *plan) {
  const struct cf_struct_analysis *entry = subject->entry;
  const struct cf_suggestion *so_far = cf_layout_so_far(judge, subject);
  /* A stricter alignment would spread to what embeds it, whose allocations do not expect that. */
  if (!cf_layout_is_advisable(entry->record) ||
      judge->adviser->nestings[subject->index].is_embedded ||
      cf_find_finding(entry, CF_FINDING_SHRINK) ||
      (double)plan->size_bytes > MAX_ALIGNED_GROWTH * (double)so_far->size_bytes)
    return CF_OBSTACLE_SIZE_FITS_NO_LINE;
  struct cf_suggestion grown = *so_far;
  grown.size_bytes = plan->size_bytes;
  return cf_layout_honours_pins(judge->scratch, entry->record, &grown) ? CF_OBSTACLE_NONE
                                                                       : CF_OBSTACLE_PINNED;
}

static double missing_visits(const struct cf_visits *visits) {
  double weight = 0;
  for (uint32_t i = 0; i < visits->visit_count; i++)
    weight += visits->visits[i].misses ? visits->visits[i].weight : 0;
  return weight;
}

struct cf_attempt cf_advise_align(const struct cf_judge *judge, struct cf_subject *subject) {
  uint32_t line_bytes = judge->adviser->analysis->cache.line_bytes;
  const struct cf_suggestion *layout = cf_layout_so_far(judge, subject);
  struct cf_align_plan plan = {.size_bytes = fitting_size(layout->size_bytes, line_bytes)};
  plan.align_bytes = (uint32_t)CF_MIN(plan.size_bytes, line_bytes);
  bool grows = plan.size_bytes > layout->size_bytes;
  enum cf_obstacle obstacle = cf_obstacle_to_moving(judge, subject);
  if (!obstacle && !cf_lies_in_arrays(subject))
    obstacle = CF_OBSTACLE_NOT_IN_ARRAYS;
  if (!obstacle && grows)
    obstacle = obstacle_to_growing(judge, subject, &plan);
  if (!obstacle && plan.align_bytes <= layout->align_bytes)
    obstacle = CF_OBSTACLE_SMALL_GAIN;
  if (obstacle)
    return (struct cf_attempt){.obstacle = obstacle};

  struct cf_change change = cf_place_in_pool(judge, subject, layout->placements, plan.size_bytes);
  change.starts_on_line = true;
  struct cf_gain gain = cf_try_change(judge, &change);
  double added_bytes = (double)(plan.size_bytes - layout->size_bytes);
  gain.bytes =
      -added_bytes * (double)subject->population.objects * subject->population.share_at_heap_peak;
  if (!cf_saves_misses(judge, subject, &gain, MIN_ALIGN_SHARE_OF_STRUCT) ||
      (grows && !cf_is_faster(judge, subject, &gain)))
    return cf_rejection(subject, &gain);

  cf_replay_keep(judge->replay);
  double visits = missing_visits(&judge->samples.visits[subject->index]);
  plan.straddling_share = gain.misses / CF_MAX(visits, gain.misses);
  struct cf_align_plan *kept = CF_NEW(judge->adviser->arena, struct cf_align_plan, 1);
  *kept = plan;
  cf_accept(judge, subject, (struct cf_finding){.kind = CF_FINDING_ALIGN, .align = kept}, &gain);
  subject->block_bytes += added_bytes;
  return (struct cf_attempt){0};
}
