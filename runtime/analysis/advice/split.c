#include "analysis/advice/split.h"

#include "analysis/advice/thresholds.h"
#include "analysis/layout/constraints.h"
#include "analysis/layout/layout.h"
#include "analysis/trace/stride.h"
#include "support/numbers.h"

enum { POINTER_BYTES = 8 };

static bool *find_cold_members(struct cf_arena *arena, const struct cf_struct_analysis *analysis) {
  const struct cf_struct *record = analysis->record;
  struct cf_constraints constraints = cf_constraints_new(arena, record);
  bool *is_cold = CF_NEW(arena, bool, record->member_count);
  for (uint32_t i = 0; i < record->member_count; i++)
    is_cold[i] =
        !cf_member_is_held(&constraints, i) && !(record->members[i].flags & CF_MEMBER_EMPTY);
  for (uint32_t i = 0; i < record->field_count; i++)
    if (analysis->field_visit_shares[i] >= MAX_COLD_SHARE_OF_VISITS)
      is_cold[record->fields[i].member] = false;
  return is_cold;
}

struct cf_split cf_plan_split(struct cf_arena *arena, const struct cf_profile *profile,
                              const struct cf_struct_analysis *analysis, uint32_t stride_bytes) {
  const struct cf_struct *record = analysis->record;
  const bool *is_cold = find_cold_members(arena, analysis);
  struct cf_placement *placements = CF_NEW(arena, struct cf_placement, record->member_count);
  uint64_t end_bits = 0;
  uint32_t align_bytes = 1;
  for (uint32_t i = 0; i < record->member_count; i++) {
    const struct cf_member *member = &record->members[i];
    placements[i] = (struct cf_placement){.member = i, .offset_bits = CF_MOVED_OUT};
    if (is_cold[i])
      continue;
    placements[i].offset_bits = cf_member_offset_bits(member, end_bits);
    end_bits = cf_end_bits_after(member, placements[i].offset_bits, end_bits);
    align_bytes = CF_MAX(align_bytes, member->align_bytes);
  }
  /* An array's cold parts can form a second array; a separate allocation must point at its own. */
  uint64_t size_bytes = cf_round_up((end_bits + 7) / 8, align_bytes);
  if (stride_bytes != record->size_bytes)
    size_bytes = cf_round_up(size_bytes, POINTER_BYTES) + POINTER_BYTES;
  uint32_t new_stride_bytes = cf_resized_stride(profile, record, stride_bytes, size_bytes);

  struct cf_split split = {0};
  for (uint32_t i = 0; i < record->field_count; i++)
    if (is_cold[record->fields[i].member])
      CF_APPEND(arena, split.fields, split.field_count, i);
  if (end_bits && split.field_count && new_stride_bytes <= stride_bytes * MAX_KEPT_SHARE_OF_STRIDE)
    split.change = (struct cf_change){(uint32_t)(record - profile->structs), placements,
                                      stride_bytes, new_stride_bytes, .footprint_share = 0};
  return split;
}
