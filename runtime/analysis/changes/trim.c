#include "analysis/changes/trim.h"

#include "analysis/changes/thresholds.h"
#include "analysis/layout/layout.h"
#include "analysis/layout/packing.h"
#include "profile/member_values.h"
#include "support/numbers.h"
#include "support/sort.h"

/* The likeliest to be harmless comes first. An enum's values nearly always fit. */
enum cut_kind { NARROW_ENUM, REMOVE_UNREAD, NARROW_LONG, NARROW_INT, NO_CUT };

struct cut {
  enum cut_kind kind;
  uint32_t field;
};

static enum cut_kind cut_for(const struct cf_constraints *constraints,
                             const struct cf_member_value *values, const struct cf_field *field) {
  const struct cf_member *member = &constraints->record->members[field->member];
  enum cf_value_kind kind = values[field->member].kind;
  uint32_t access_flags = CF_MEMBER_PRIVATE | CF_MEMBER_PROTECTED;
  /* Other code may read an array or a struct from the object's address, which no count shows. */
  if ((member->flags & ~access_flags) || kind == CF_VALUE_STRUCT ||
      cf_member_is_held(constraints, field->member))
    return NO_CUT;
  if (!field->counts[CF_USE_LOAD] && !field->counts[CF_USE_ESCAPE])
    return REMOVE_UNREAD;
  if (kind != CF_VALUE_INTEGER || field->counts[CF_USE_ESCAPE] || field->size_bytes < 4)
    return NO_CUT;
  if (strncmp(field->type, "enum ", strlen("enum ")) == 0)
    return NARROW_ENUM;
  return field->size_bytes > 4 ? NARROW_LONG : NARROW_INT;
}

static int by_kind(const void *left, const void *right, const void *context) {
  (void)context;
  return CF_COMPARE(((const struct cut *)left)->kind, ((const struct cut *)right)->kind);
}

/* The smallest size found after the cuts, or the present one. */
static uint64_t size_after(struct cf_arena *arena, const struct cf_struct *record,
                           const struct cut *cuts, uint32_t count, uint64_t wanted_bytes) {
  struct cf_struct trimmed = *record;
  trimmed.members = memcpy(CF_NEW(arena, struct cf_member, record->member_count), record->members,
                           record->member_count * sizeof *record->members);
  for (uint32_t i = 0; i < count; i++) {
    struct cf_member *member = &trimmed.members[record->fields[cuts[i].field].member];
    member->size_bits = cuts[i].kind == REMOVE_UNREAD ? 0 : member->size_bits / 2;
    member->align_bytes = (uint32_t)CF_MAX(CF_MIN(member->align_bytes, member->size_bits / 8), 1);
  }
  if (cf_least_size_bytes(&trimmed) > wanted_bytes)
    return record->size_bytes;
  const struct cf_suggestion *layout =
      cf_tighter_layout(arena, &trimmed, cf_layout_present(arena, &trimmed), NULL);
  return layout ? layout->size_bytes : record->size_bytes;
}

static struct cf_trim *new_trim(struct cf_arena *arena, const struct cut *cuts, uint32_t count,
                                uint64_t size_bytes) {
  struct cf_trim *trim = CF_NEW(arena, struct cf_trim, 1);
  trim->size_bytes = size_bytes;
  for (uint32_t i = 0; i < count; i++)
    if (cuts[i].kind == REMOVE_UNREAD)
      CF_APPEND(arena, trim->unread_fields, trim->unread_field_count, cuts[i].field);
    else
      CF_APPEND(arena, trim->narrowed_fields, trim->narrowed_field_count, cuts[i].field);
  return trim;
}

static uint32_t list_cuts(struct cf_arena *arena, const struct cf_profile *profile,
                          const struct cf_struct *record, struct cut **cuts) {
  const struct cf_member_value *values = cf_member_values(arena, profile, record);
  struct cf_constraints constraints = cf_constraints_new(arena, record);
  uint32_t count = 0;
  for (uint32_t i = 0; values && i < record->field_count; i++) {
    struct cut cut = {cut_for(&constraints, values, &record->fields[i]), i};
    if (cut.kind != NO_CUT)
      CF_APPEND(arena, *cuts, count, cut);
  }
  cf_sort(arena, *cuts, count, sizeof **cuts, by_kind, NULL);
  return CF_MIN(count, MAX_TRIED_CUTS);
}

const struct cf_trim *cf_find_trim(struct cf_arena *arena, const struct cf_profile *profile,
                                   const struct cf_struct *record, uint64_t wanted_bytes,
                                   uint32_t most_fields) {
  struct cf_arena scratch = cf_arena_scratch(arena);
  struct cut *cuts = NULL;
  uint32_t cut_count = list_cuts(&scratch, profile, record, &cuts);
  const struct cf_trim *trim = NULL;
  for (uint32_t count = 1; count <= CF_MIN(most_fields, 2); count++)
    for (uint32_t last = 0; last < cut_count && !trim; last++)
      for (uint32_t other = 0; other < (count == 1 ? 1 : last) && !trim; other++) {
        const struct cut pair[2] = {cuts[other], cuts[last]};
        const struct cut *chosen = pair + 2 - count;
        uint64_t size_bytes = size_after(&scratch, record, chosen, count, wanted_bytes);
        if (size_bytes <= wanted_bytes)
          trim = new_trim(arena, chosen, count, size_bytes);
      }
  cf_arena_release(&scratch);
  return trim;
}
