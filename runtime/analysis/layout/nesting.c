#include "analysis/layout/nesting.h"

#include "analysis/layout/thresholds.h"
#include "support/bisect.h"
#include "support/numbers.h"

static bool can_hold_objects(const struct cf_member *member) {
  return member->type_id || (member->flags & CF_MEMBER_ANONYMOUS) ||
         ((member->flags & CF_MEMBER_ARRAY) && member->size_bits / 8 <= MAX_STORAGE_BYTES);
}

static void add_parts(struct cf_arena *arena, const struct cf_profile *profile,
                      struct cf_nesting *nestings, uint32_t index) {
  const struct cf_struct *record = &profile->structs[index];
  struct cf_nesting *nesting = &nestings[index];
  uint64_t free_from = 0;
  if (record->flags & CF_STRUCT_UNION) {
    CF_APPEND(arena, nesting->parts, nesting->part_count,
              (struct cf_part){0, nesting->size_bytes, 0, CF_NONE, false});
    free_from = UINT64_MAX;
  }
  for (uint32_t i = 0; i < record->member_count; i++) {
    const struct cf_member *member = &record->members[i];
    if (!can_hold_objects(member))
      continue;
    uint32_t inner = member->type_id ? cf_profile_find_struct(profile, member->type_id) : CF_NONE;
    if (inner != CF_NONE) {
      nestings[inner].is_embedded = true;
      nestings[inner].is_extended |=
          (member->flags & CF_MEMBER_BASE) && i + 1 < record->member_count;
      if (!nestings[inner].size_bytes)
        inner = CF_NONE;
    }
    uint64_t start = member->offset_bits / 8;
    uint64_t end = start + member->size_bits / 8;
    if (start >= free_from && start < end && end <= nesting->size_bytes) {
      bool is_large = inner != CF_NONE && nestings[inner].size_bytes > MAX_SMALL_BYTES;
      nesting->has_large_parts |= is_large;
      if (inner != CF_NONE && !is_large)
        nestings[inner].is_small_part = true;
      CF_APPEND(arena, nesting->parts, nesting->part_count,
                (struct cf_part){(uint32_t)start, (uint32_t)end, i, inner, is_large});
      free_from = end;
    }
  }
}

static bool is_tracked(const struct cf_struct *record) {
  return record->size_bytes <=
         (record->flags & CF_STRUCT_UNION ? MAX_UNION_BYTES : CF_MAX_OBJECT_BYTES);
}

static uint32_t find_filler(const struct cf_nesting *nestings, uint32_t index) {
  for (int depth = 0; depth < CF_MAX_NESTING_DEPTH && nestings[index].part_count == 1; depth++) {
    uint32_t inner = nestings[index].parts[0].struct_index;
    /* A derived class may have put members in its base's tail padding. */
    if (inner == CF_NONE || nestings[inner].size_bytes != nestings[index].size_bytes ||
        nestings[inner].is_extended)
      break;
    index = inner;
  }
  return index;
}

bool cf_is_large_union(const struct cf_struct *record) {
  return !is_tracked(record) && record->size_bytes <= CF_MAX_OBJECT_BYTES;
}

const struct cf_nesting *cf_nesting_new(struct cf_arena *arena, const struct cf_profile *profile) {
  struct cf_nesting *nestings = CF_NEW(arena, struct cf_nesting, profile->struct_count);
  for (uint32_t i = 0; i < profile->struct_count; i++)
    if (is_tracked(&profile->structs[i]))
      nestings[i].size_bytes = (uint32_t)profile->structs[i].size_bytes;
  for (uint32_t i = 0; i < profile->struct_count; i++)
    add_parts(arena, profile, nestings, i);
  for (uint32_t i = 0; i < profile->struct_count; i++)
    nestings[i].filled_by = find_filler(nestings, i);
  return nestings;
}

static bool ends_by(const void *part, const void *offset_bytes) {
  return ((const struct cf_part *)part)->end_bytes <= *(const uint32_t *)offset_bytes;
}

uint32_t cf_first_part_after(const struct cf_nesting *nesting, uint32_t offset_bytes) {
  return cf_count_before(nesting->parts, nesting->part_count, sizeof *nesting->parts, ends_by,
                         &offset_bytes);
}
