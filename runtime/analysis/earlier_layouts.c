#include "analysis/earlier_layouts.h"

#include "analysis/replay/replay.h"
#include "analysis/trace/stride.h"
#include "support/numbers.h"

bool cf_can_replay(const struct cf_struct *record) {
  return record->size_bytes && record->size_bytes <= CF_MAX_OBJECT_BYTES;
}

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
                                           const struct cf_earlier_layout *earlier) {
  const struct cf_struct *before = earlier->before;
  const struct cf_struct *after = earlier->after;
  struct cf_placement *placements = CF_NEW(arena, struct cf_placement, after->member_count);
  uint64_t free_offset_bits = busiest_offset_bits(before);
  for (uint32_t i = 0; i < after->member_count; i++) {
    bool was_base = i < before->member_count &&
                    (before->members[i].flags & after->members[i].flags & CF_MEMBER_BASE);
    placements[i].member = i;
    placements[i].offset_bits = was_base ? before->members[i].offset_bits : free_offset_bits;
  }
  for (uint32_t i = after->field_count; i-- > 0;) {
    if (earlier->origins[i] == CF_NONE)
      continue;
    const struct cf_field *field = &after->fields[i];
    uint64_t inner_bits = field->offset_bits - after->members[field->member].offset_bits;
    uint64_t offset_bits = before->fields[earlier->origins[i]].offset_bits;
    placements[field->member].offset_bits = offset_bits - CF_MIN(inner_bits, offset_bits);
  }
  return placements;
}

static void undo(struct cf_arena *arena, const struct cf_trace *trace, struct cf_replay *replay,
                 struct cf_earlier_layout *earlier) {
  const struct cf_struct *before = earlier->before;
  const struct cf_struct *after = earlier->after;
  struct cf_change old_layout = {.struct_index = (uint32_t)(after - trace->profile->structs),
                                 .placements = old_placements(arena, earlier)};
  if (before->size_bytes != after->size_bytes)
    old_layout.stride_bytes = cf_regular_stride(trace, old_layout.struct_index);
  if (old_layout.stride_bytes)
    old_layout.new_stride_bytes =
        cf_resized_stride(trace->profile, after, old_layout.stride_bytes, before->size_bytes);
  struct cf_saving saving = cf_replay_try(replay, &old_layout);
  cf_replay_keep(replay);
  earlier->saved_misses = saving.misses;
  earlier->is_significant = saving.is_significant;
  earlier->is_whole = before->size_bytes == after->size_bytes || old_layout.stride_bytes;
}

void cf_replay_earlier_layouts(struct cf_arena *arena, const struct cf_analysis *analysis,
                               uint32_t effort, struct cf_earlier_layout *layouts, uint32_t count) {
  struct cf_arena scratch = cf_arena_scratch(arena);
  const struct cf_trace *trace =
      cf_trace_new(&scratch, analysis->profile, cf_nesting_new(&scratch, analysis->profile),
                   &analysis->cache, effort);
  struct cf_replay *replay = cf_replay_new(&scratch, trace, NULL, count, UINT32_MAX);
  for (uint32_t i = 0; i < count; i++)
    undo(&scratch, trace, replay, &layouts[i]);
  cf_arena_release(&scratch);
}
