#include "analysis/changes/pool.h"

#include "analysis/changes/heap_time.h"
#include "analysis/changes/thresholds.h"
#include "support/numbers.h"

/* Slots that start at multiples of this straddle as few lines as their size allows. */
static uint32_t best_alignment(uint64_t slot_bytes, uint32_t own_bytes, uint32_t line_bytes) {
  return (uint32_t)CF_MAX(CF_MIN(slot_bytes & -slot_bytes, line_bytes), own_bytes);
}

double cf_pool_saving_in_all_phases(const struct cf_judge *judge, const struct cf_subject *subject,
                                    double slot_bytes, double saved_bytes) {
  const struct cf_struct *record = subject->entry->record;
  const struct cf_struct_census *census = record->census;
  if (!census || !census->unfreed_heap_bytes)
    return saved_bytes;
  double later_peak_bytes =
      (double)census->unfreed_heap_bytes -
      (double)census->peak.objects * ((double)record->size_bytes - slot_bytes);
  double peak_bytes = (double)judge->adviser->analysis->profile->census->peak.bytes -
                      (double)cf_bytes_saving(subject->entry);
  return CF_MIN(saved_bytes, peak_bytes - later_peak_bytes);
}

static struct cf_attempt pool_rejection(const struct cf_judge *judge,
                                        const struct cf_subject *subject, double slot_bytes,
                                        const struct cf_gain *gain) {
  struct cf_attempt attempt = cf_rejection(subject, gain);
  double least_bytes = cf_least_saved_bytes(judge, MIN_POOL_SHARE_OF_HEAP);
  double overhead_bytes =
      (double)subject->population.lone_objects * (subject->block_bytes - slot_bytes);
  if (attempt.obstacle == CF_OBSTACLE_SMALL_GAIN && overhead_bytes - gain->bytes >= least_bytes &&
      gain->bytes < least_bytes)
    return (struct cf_attempt){.obstacle = CF_OBSTACLE_OTHER_PHASES};
  return attempt;
}

struct cf_attempt cf_advise_pool(const struct cf_judge *judge, struct cf_subject *subject) {
  const struct cf_population *population = &subject->population;
  const struct cf_adviser *adviser = judge->adviser;
  enum cf_obstacle obstacle = cf_obstacle_to_moving(judge, subject);
  if (!obstacle && !adviser->analysis->profile->census)
    obstacle = CF_OBSTACLE_NO_CENSUS;
  if (!obstacle &&
      (population->lone_objects < MIN_MOVED_OBJECTS ||
       (double)population->lone_objects < MIN_SHARE_OF_ONE_KIND * (double)population->objects))
    obstacle = CF_OBSTACLE_NOT_ALLOCATED_ALONE;
  if (!obstacle && population->aligned_objects > population->lone_objects / 2)
    obstacle = CF_OBSTACLE_OWN_ALIGNMENT;
  const struct cf_suggestion *layout = cf_layout_so_far(judge, subject);
  if (obstacle || !layout->size_bytes || layout->size_bytes > CF_MAX_OBJECT_BYTES)
    return (struct cf_attempt){.obstacle = obstacle};

  double slot_bytes = (double)layout->size_bytes;
  struct cf_gain gain = {0};
  if (subject->is_sampled) {
    struct cf_change change =
        cf_place_in_pool(judge, subject, layout->placements, layout->size_bytes);
    change.starts_on_line = true;
    gain = cf_try_change(judge, &change);
  }
  /* A pool keeps its largest size, even where the heap's peak comes when few objects are left. */
  gain.bytes = cf_pool_saving_in_all_phases(
      judge, subject, slot_bytes,
      (double)population->lone_objects *
          (subject->block_bytes * population->share_at_heap_peak - slot_bytes));
  struct cf_pool_cost cost = cf_pool_cost(judge, subject);
  /* The data that the pool leaves out is no waste where it is used too. */
  gain.time_share -= cost.time_share + cost.parted_share * CF_MAX(gain.time_share, 0.0);
  if (cost.time_share > 0 && gain.time_share <= -MIN_HEAP_TIME_SHARE)
    return (struct cf_attempt){.obstacle = cost.obstacle};
  bool has_overhead = slot_bytes <= (1 - MIN_OVERHEAD_SHARE) * subject->block_bytes;
  bool waits_less = subject->is_sampled && cf_is_faster(judge, subject, &gain);
  gain.heap_time_share = cf_heap_time_share(judge, gain.bytes, population->lone_objects);
  gain.time_share += gain.heap_time_share;
  bool allocates_faster = CF_MIN(gain.heap_time_share, gain.time_share) >= MIN_HEAP_TIME_SHARE &&
                          -gain.bytes < cf_least_saved_bytes(judge, 0);
  if (!waits_less && !allocates_faster &&
      !(has_overhead && cf_is_smaller(judge, subject, &gain, MIN_POOL_SHARE_OF_HEAP)))
    return pool_rejection(judge, subject, slot_bytes, &gain);

  if (subject->is_sampled)
    cf_replay_keep(judge->replay);
  struct cf_pool_plan *plan = CF_NEW(adviser->arena, struct cf_pool_plan, 1);
  *plan = (struct cf_pool_plan){
      .slot_bytes = (uint32_t)layout->size_bytes,
      .align_bytes = best_alignment(layout->size_bytes, layout->align_bytes,
                                    adviser->analysis->cache.line_bytes),
      .are_scattered = (double)subject->spacing_bytes * (double)population->objects >=
                       MIN_SCATTERED_SPREAD * (double)population->bytes};
  cf_accept(judge, subject, (struct cf_finding){.kind = CF_FINDING_POOL, .pool = plan}, &gain);
  subject->block_bytes = slot_bytes;
  return (struct cf_attempt){0};
}
