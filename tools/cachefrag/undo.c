#include "undo.h"

#include "analysis/replay.h"
#include "analysis/stride.h"
#include "support/numbers.h"
#include "support/sort.h"

#include <math.h>

enum { MAX_REPLAYS = 32 };

/* Where a member that is new costs least: on top of the busiest field. */
static uint64_t busiest_offset_bits(const struct cf_struct *record) {
  uint64_t offset_bits = 0;
  uint64_t busiest_count = 0;
  for (uint32_t i = 0; i < record->field_count; i++)
    if (cf_field_count(&record->fields[i]) > busiest_count) {
      busiest_count = cf_field_count(&record->fields[i]);
      offset_bits = record->fields[i].offset_bits;
    }
  return offset_bits;
}

/* The later struct's members, at their earlier offsets. */
static struct cf_placement *old_placements(struct cf_arena *arena,
                                           const struct cf_struct_change *change) {
  const struct cf_struct *before = change->before->record;
  const struct cf_struct *after = change->after->record;
  struct cf_placement *placements = CF_NEW(arena, struct cf_placement, after->member_count);
  uint64_t free_offset_bits = busiest_offset_bits(before);
  for (uint32_t i = 0; i < after->member_count; i++) {
    bool was_base = i < before->member_count &&
                    (before->members[i].flags & after->members[i].flags & CF_MEMBER_BASE);
    placements[i].member = i;
    placements[i].offset_bits = was_base ? before->members[i].offset_bits : free_offset_bits;
  }
  for (uint32_t i = after->field_count; i-- > 0;) {
    if (change->layout.origins[i] == CF_NONE)
      continue;
    const struct cf_field *field = &after->fields[i];
    uint64_t inner_bits = field->offset_bits - after->members[field->member].offset_bits;
    uint64_t offset_bits = before->fields[change->layout.origins[i]].offset_bits;
    placements[field->member].offset_bits = offset_bits - CF_MIN(inner_bits, offset_bits);
  }
  return placements;
}

static struct cf_saving undo(struct cf_arena *arena, const struct cf_trace *trace,
                             struct cf_replay *replay, const struct cf_struct_change *change) {
  const struct cf_struct *before = change->before->record;
  const struct cf_struct *after = change->after->record;
  struct cf_change old_layout = {.struct_index = (uint32_t)(after - trace->profile->structs),
                                 .placements = old_placements(arena, change)};
  if (before->size_bytes != after->size_bytes)
    old_layout.stride_bytes = cf_regular_stride(trace, old_layout.struct_index);
  if (old_layout.stride_bytes)
    old_layout.new_stride_bytes =
        cf_resized_stride(after, old_layout.stride_bytes, before->size_bytes);
  struct cf_saving saving = cf_replay_try(replay, &old_layout);
  cf_replay_keep(replay);
  return saving;
}

/* A measurement that stands out from its noise needs no model. One that does not still bounds what
 * the model may claim. */
static void refine(struct cf_cost_change *cost, double rise, bool is_steady) {
  double measured_rise = cost->after - cost->before;
  if (fabs(measured_rise) > cost->noise || fabs(rise - measured_rise) > cost->noise)
    return;
  double before = CF_MAX(cost->after - rise, 0);
  *cost =
      (struct cf_cost_change){before, cost->after, is_steady || rise < 0 ? 0 : cost->noise, true};
}

static bool can_replay(const struct cf_struct_analysis *entry) {
  return entry->record->size_bytes && entry->record->size_bytes <= CF_MAX_OBJECT_BYTES;
}

static int most_misses_first(const void *left, const void *right, const void *context) {
  const struct cf_struct_change *changes = context;
  return CF_COMPARE(changes[*(const uint32_t *)right].after->misses,
                    changes[*(const uint32_t *)left].after->misses);
}

/* An embedded struct must shrink before the one that holds it. */
static int smallest_first(const void *left, const void *right, const void *context) {
  const struct cf_struct_change *changes = context;
  return CF_COMPARE(changes[*(const uint32_t *)left].after->record->size_bytes,
                    changes[*(const uint32_t *)right].after->record->size_bytes);
}

void cf_replay_old_layouts(struct cf_arena *arena, const struct cf_analysis *after,
                           struct cf_comparison *comparison) {
  struct cf_struct_change *changes = comparison->changes;
  uint32_t *order = NULL;
  uint32_t count = 0;
  for (uint32_t i = 0; i < comparison->change_count; i++)
    if (changes[i].after->misses && can_replay(changes[i].before) && can_replay(changes[i].after))
      CF_APPEND(arena, order, count, i);
  if (count == 0)
    return;
  cf_sort(arena, order, count, sizeof *order, most_misses_first, changes);
  count = CF_MIN(count, MAX_REPLAYS);
  cf_sort(arena, order, count, sizeof *order, smallest_first, changes);

  struct cf_arena scratch = cf_arena_scratch(arena);
  const struct cf_trace *trace =
      cf_trace_new(&scratch, after->profile, cf_nesting_new(&scratch, after->profile),
                   &after->cache, CF_MEASURING_EFFORT);
  struct cf_replay *replay = cf_replay_new(&scratch, trace, count, UINT32_MAX);
  double total_rise = 0;
  for (uint32_t i = 0; i < count; i++) {
    struct cf_saving saving = undo(&scratch, trace, replay, &changes[order[i]]);
    double rise = saving.misses / comparison->work_ratio;
    refine(&changes[order[i]].cost, rise, saving.is_steady);
    total_rise += rise;
  }
  refine(&comparison->total, total_rise, true);
  cf_arena_release(&scratch);
}
