#include "analysis/changes/embed.h"

#include "analysis/changes/sole_owner.h"
#include "analysis/changes/thresholds.h"
#include "analysis/layout/layout.h"
#include "support/numbers.h"

static bool has_own_blocks(const struct cf_judge *judge, const struct cf_subject *target) {
  const struct cf_population *population = &target->population;
  return target->is_costly && population->objects >= MIN_MOVED_OBJECTS &&
         !cf_lies_in_arrays(target) && !cf_obstacle_to_moving(judge, target) &&
         !cf_find_finding(target->entry, CF_FINDING_SPLIT);
}

/* With many more holders than targets, most would carry room for nothing. */
static bool are_as_many(const struct cf_subject *holder, const struct cf_subject *target) {
  double ratio = (double)target->population.objects / (double)CF_MAX(holder->population.objects, 1);
  return ratio >= MIN_TARGETS_PER_HOLDER && ratio <= MAX_TARGETS_PER_HOLDER;
}

/* A miss of the target remains where its bytes still fall on another line than the pointer did, and
 * the holders' own misses grow with their size where they are swept. */
static struct cf_gain estimate_gain(const struct cf_judge *judge, const struct cf_subject *holder,
                                    const struct cf_subject *target, uint64_t size_bytes) {
  const struct cf_struct_analysis *entry = target->entry;
  const struct cf_analysis *analysis = judge->adviser->analysis;
  uint64_t holder_bytes = cf_layout_so_far(judge, holder)->size_bytes;
  double added_bytes = (double)(size_bytes - holder_bytes);
  double used_bytes = entry->used_share * entry->lines_per_visit * analysis->cache.line_bytes;
  double same_line_share =
      CF_MAX(1 - (used_bytes + CF_POINTER_BYTES) / analysis->cache.line_bytes, 0.0);
  const struct cf_own_misses *own =
      &judge->own_misses[judge->adviser->nestings[holder->index].filled_by];
  double swept_misses = (double)holder->entry->misses * own->swept_count / CF_MAX(own->count, 1);
  struct cf_gain gain =
      cf_estimated_gain(target, cf_misses_left(target) * same_line_share -
                                    swept_misses * added_bytes / (double)holder_bytes);
  const struct cf_population *holders = &holder->population;
  bool has_blocks = holders->lone_objects && !cf_find_finding(holder->entry, CF_FINDING_POOL);
  if (has_blocks)
    added_bytes = (double)(cf_allocation_bytes(analysis->profile, size_bytes) -
                           cf_allocation_bytes(analysis->profile, holder_bytes));
  gain.bytes = target->block_bytes * (double)target->population.objects *
                   target->population.share_at_heap_peak -
               added_bytes * (double)holders->objects * holders->share_at_heap_peak;
  return gain;
}

static bool advise_pair(const struct cf_judge *judge, struct cf_subject *holder,
                        const struct cf_member_value *values, const struct cf_subject *target) {
  const struct cf_struct *record = holder->entry->record;
  const struct cf_struct *inner = target->entry->record;
  uint32_t member = cf_find_sole_pointer(judge->scratch, judge->samples.trace, holder->index,
                                         values, target->index);
  if (member == CF_NONE || cf_first_field_of(record, member) == record->field_count)
    return false;
  uint64_t size_bytes =
      cf_round_up(cf_layout_so_far(judge, holder)->size_bytes - CF_POINTER_BYTES +
                      cf_round_up(cf_layout_so_far(judge, target)->size_bytes, CF_POINTER_BYTES),
                  CF_MAX(record->align_bytes, inner->align_bytes));
  struct cf_attempt *attempt = &holder->entry->attempts[CF_FINDING_EMBED];
  attempt->obstacle =
      cf_pins_allow_resizing_member(record, member)
          ? cf_obstacle_to_resizing(judge->adviser, judge->scratch, holder->index, size_bytes)
          : CF_OBSTACLE_PINNED;
  if (attempt->obstacle)
    return false;
  struct cf_gain gain = estimate_gain(judge, holder, target, size_bytes);
  /* Embedded objects need no pool, so it would save that time as well. */
  const struct cf_finding *pool = cf_find_finding(target->entry, CF_FINDING_POOL);
  struct cf_gain without_pool = gain;
  without_pool.time_share += pool ? pool->time_saving : 0;
  if (!cf_is_faster(judge, target, &without_pool)) {
    *attempt = cf_rejection(target, &gain);
    return false;
  }
  struct cf_embed_plan *plan = CF_NEW(judge->adviser->arena, struct cf_embed_plan, 1);
  *plan = (struct cf_embed_plan){target->index, size_bytes};
  struct cf_finding finding = {.kind = CF_FINDING_EMBED, .embed = plan};
  CF_APPEND(judge->adviser->arena, finding.fields, finding.field_count,
            cf_first_field_of(record, member));
  cf_accept(judge, holder, finding, &gain);
  return true;
}

void cf_advise_embedding(const struct cf_judge *judge, struct cf_subject *subjects,
                         uint32_t count) {
  bool *is_target = CF_NEW(judge->scratch, bool, count);
  for (uint32_t i = 0; i < count; i++)
    is_target[i] = has_own_blocks(judge, &subjects[i]);
  for (struct cf_subject *holder = subjects; holder < subjects + count; holder++) {
    const struct cf_struct *record = holder->entry->record;
    const struct cf_member_value *values = NULL;
    for (uint32_t i = 0; i < count && holder->is_sampled && cf_layout_is_advisable(record); i++) {
      if (!is_target[i] || &subjects[i] == holder || !are_as_many(holder, &subjects[i]))
        continue;
      if (!values)
        values = cf_member_values(judge->scratch, judge->adviser->analysis->profile, record);
      if (!values)
        break;
      is_target[i] = !advise_pair(judge, holder, values, &subjects[i]);
      if (!is_target[i])
        break;
    }
  }
}
