#include "analysis/changes/shrink.h"

#include "analysis/advice/thresholds.h"
#include "analysis/changes/heap_time.h"
#include "analysis/changes/thresholds.h"
#include "analysis/changes/trim.h"
#include "analysis/layout/layout.h"
#include "analysis/layout/packing.h"
#include "analysis/trace/stride.h"
#include "support/numbers.h"

static const bool *find_hot_members(struct cf_arena *arena,
                                    const struct cf_struct_analysis *entry) {
  const struct cf_struct *record = entry->record;
  bool *is_hot = CF_NEW(arena, bool, record->member_count);
  for (uint32_t i = 0; entry->field_visit_shares && i < record->field_count; i++)
    is_hot[record->fields[i].member] |= entry->field_visit_shares[i] >= USUAL_HOT_SHARE_OF_VISITS;
  return is_hot;
}

static struct cf_finding list_fields_before_holes(struct cf_arena *arena,
                                                  const struct cf_struct *record) {
  struct cf_finding finding = {.kind = CF_FINDING_SHRINK};
  for (uint32_t i = 0; i < record->field_count; i++) {
    uint32_t member = record->fields[i].member;
    uint64_t next_bytes = member + 1 < record->member_count
                              ? cf_member_start(&record->members[member + 1])
                              : record->size_bytes;
    if (cf_member_end(&record->members[member]) < next_bytes)
      CF_APPEND(arena, finding.fields, finding.field_count, i);
  }
  return finding;
}

static double bytes_saved_at(const struct cf_judge *judge, const struct cf_subject *subject,
                             uint64_t size_bytes) {
  const struct cf_profile *profile = judge->adviser->analysis->profile;
  struct cf_resizing resizing =
      cf_resize(judge->scratch, profile, judge->adviser->nestings, subject->index, size_bytes);
  return cf_bytes_saved_by_resizing(profile, &resizing);
}

/* Objects at irregular addresses are replayed where they are, though the heap around them closes
 * up. */
static struct cf_gain try_layout(const struct cf_judge *judge, const struct cf_subject *subject,
                                 const struct cf_suggestion *layout) {
  const struct cf_profile *profile = judge->adviser->analysis->profile;
  double saved_bytes = bytes_saved_at(judge, subject, layout->size_bytes);
  struct cf_gain gain = {0};
  if (subject->is_sampled) {
    struct cf_change change = {.struct_index = subject->index, .placements = layout->placements};
    change.stride_bytes = subject->stride_bytes;
    if (change.stride_bytes)
      change.new_stride_bytes = cf_resized_stride(profile, subject->entry->record,
                                                  change.stride_bytes, layout->size_bytes);
    else if (saved_bytes > 0)
      change.footprint_share =
          1 - saved_bytes / CF_MAX((double)profile->census->peak.bytes, saved_bytes + 1);
    gain = cf_try_change(judge, &change);
  }
  gain.bytes = saved_bytes;
  gain.heap_time_share = cf_heap_time_share(judge, saved_bytes, 0);
  gain.time_share += gain.heap_time_share;
  return gain;
}

/* The largest size below this one that takes a smaller block or one line less, or 0. */
static uint64_t next_better_size(const struct cf_judge *judge, const struct cf_subject *subject,
                                 uint64_t size_bytes, double least_saved_bytes) {
  uint32_t step_bytes = subject->entry->record->align_bytes;
  uint32_t line_bytes = judge->adviser->analysis->cache.line_bytes;
  double saved_bytes = bytes_saved_at(judge, subject, size_bytes);
  for (uint64_t cut_bytes = step_bytes; cut_bytes <= MAX_TRIMMED_BYTES && cut_bytes < size_bytes;
       cut_bytes += step_bytes)
    if (bytes_saved_at(judge, subject, size_bytes - cut_bytes) - saved_bytes >= least_saved_bytes ||
        (subject->is_costly && cf_lies_in_arrays(subject) && size_bytes - cut_bytes == line_bytes))
      return size_bytes - cut_bytes;
  return 0;
}

static const struct cf_trim *find_trim(const struct cf_judge *judge,
                                       const struct cf_subject *subject, uint64_t size_bytes,
                                       double share_of_heap, uint32_t most_fields) {
  const struct cf_adviser *adviser = judge->adviser;
  uint64_t wanted_bytes =
      next_better_size(judge, subject, size_bytes, cf_least_saved_bytes(judge, share_of_heap));
  if (!wanted_bytes ||
      cf_obstacle_to_resizing(adviser, judge->scratch, subject->index, wanted_bytes))
    return NULL;
  return cf_find_trim(adviser->arena, adviser->analysis->profile, subject->entry->record,
                      wanted_bytes, most_fields);
}

static struct cf_suggestion *with_misses(const struct cf_judge *judge,
                                         const struct cf_subject *subject,
                                         const struct cf_suggestion *layout,
                                         uint64_t saved_misses) {
  const struct cf_struct_analysis *entry = subject->entry;
  struct cf_suggestion *copy = cf_layout_copy(judge->adviser->arena, entry->record, layout);
  copy->has_misses = entry->has_misses;
  copy->misses_before = entry->misses;
  copy->misses_after = entry->misses - CF_MIN(saved_misses, entry->misses);
  return copy;
}

/* A derived class may put its members in its base's tail padding, where a copy of the base's bytes
 * would overwrite them. */
static bool has_tail_padding(const struct cf_struct *record, const struct cf_suggestion *layout) {
  const struct cf_placement *last = &layout->placements[record->member_count - 1];
  return last->offset_bits + record->members[last->member].size_bits != layout->size_bytes * 8;
}

struct cf_attempt cf_advise_shrink(const struct cf_judge *judge, struct cf_subject *subject) {
  struct cf_struct_analysis *entry = subject->entry;
  const struct cf_struct *record = entry->record;
  struct cf_arena *scratch = judge->scratch;
  const bool *is_hot = find_hot_members(scratch, entry);
  const struct cf_suggestion *alone =
      cf_tighter_layout(scratch, record, cf_layout_present(scratch, record), is_hot);
  const struct cf_suggestion *layout = alone;
  if (entry->suggestion)
    layout = cf_tighter_layout(scratch, record, entry->suggestion, is_hot);
  if (!layout)
    layout = entry->suggestion;
  if (!layout || layout->size_bytes >= record->size_bytes)
    return (struct cf_attempt){.obstacle = record->pin_count && !alone &&
                                                   cf_least_size_bytes(record) < record->size_bytes
                                               ? CF_OBSTACLE_PINNED
                                               : CF_OBSTACLE_NO_HOLES};
  alone = alone ? alone : layout;
  enum cf_obstacle obstacle =
      cf_obstacle_to_resizing(judge->adviser, scratch, subject->index, layout->size_bytes);
  if (judge->adviser->nestings[subject->index].is_extended &&
      (has_tail_padding(record, layout) || has_tail_padding(record, alone)))
    obstacle = CF_OBSTACLE_HOLDER_PINNED;
  if (obstacle)
    return (struct cf_attempt){.obstacle = obstacle};

  struct cf_gain gain = try_layout(judge, subject, layout);
  if (!cf_is_smaller(judge, subject, &gain, MIN_SHRINK_SHARE_OF_HEAP) &&
      !(subject->stride_bytes && cf_saves_misses(judge, subject, &gain, MIN_SHARE_OF_STRUCT)))
    return gain.bytes <= 0 && subject->population.lone_objects
               ? (struct cf_attempt){.obstacle = CF_OBSTACLE_SAME_SIZE_CLASS}
               : cf_rejection(subject, &gain);
  if (subject->is_sampled)
    cf_replay_keep(judge->replay);
  struct cf_finding finding = list_fields_before_holes(judge->adviser->arena, record);
  finding.order = with_misses(judge, subject, alone, cf_whole_number(gain.misses));
  finding.trim = find_trim(judge, subject, layout->size_bytes, MIN_SHRINK_SHARE_OF_HEAP, 2);
  cf_accept(judge, subject, finding, &gain);
  entry->suggestion = with_misses(judge, subject, layout, entry->avoidable_misses);
  if (record->census && record->census->peak.objects)
    subject->block_bytes = (double)cf_peak_bytes_at_size(judge->adviser->analysis->profile, record,
                                                         layout->size_bytes) /
                           (double)record->census->peak.objects;
  return (struct cf_attempt){0};
}

/* Nearly any struct could lose some fields, so by itself only one that makes much difference is
 * worth a finding. */
void cf_advise_trim(const struct cf_judge *judge, struct cf_subject *subject) {
  const struct cf_struct *record = subject->entry->record;
  const struct cf_trim *trim =
      find_trim(judge, subject, cf_least_size_bytes(record), MIN_BY_HAND_SHARE_OF_HEAP, 1);
  if (!trim)
    return;
  struct cf_gain gain = {.bytes = bytes_saved_at(judge, subject, trim->size_bytes)};
  if (!cf_is_smaller(judge, subject, &gain, MIN_BY_HAND_SHARE_OF_HEAP))
    return;
  /* A pool has taken the allocator's rounding away already. */
  const struct cf_finding *pool = cf_find_finding(subject->entry, CF_FINDING_POOL);
  if (pool)
    gain.bytes = ((double)pool->pool->slot_bytes - (double)trim->size_bytes) *
                 (double)subject->population.objects * subject->population.share_at_heap_peak;
  struct cf_finding finding = list_fields_before_holes(judge->adviser->arena, record);
  finding.trim = trim;
  cf_accept(judge, subject, finding, &gain);
  subject->entry->attempts[CF_FINDING_SHRINK] = (struct cf_attempt){0};
}
