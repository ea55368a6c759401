#include "analysis/sharing/conflict.h"

#include "analysis/sharing/field_path.h"
#include "analysis/trace/stride.h"
#include "support/numbers.h"

/* No two of malloc's blocks start closer than this. */
enum { MIN_ALLOCATION_STRIDE_BYTES = 32 };

/* The first level from this one inwards that is a field, and not a base class. */
static struct cf_contention field_from(const struct cf_spots *spots, uint32_t level) {
  for (; level < spots->count; level++)
    if (spots->levels[level].field != CF_NONE)
      return (struct cf_contention){spots->levels[level].struct_index, spots->levels[level].field};
  return (struct cf_contention){CF_NONE, CF_NONE};
}

static uint64_t identity_of(const struct cf_site *site, struct cf_contention field) {
  if (field.struct_index != CF_NONE)
    return cf_mix((uint64_t)field.struct_index << 32 | field.field);
  return *site->variable ? cf_hash_text(site->variable)
                         : cf_mix(cf_hash_text(site->place.file) + site->place.line);
}

uint64_t cf_identify_cell(const struct cf_profile *profile, const struct cf_cell *cell,
                          struct cf_contention *field) {
  struct cf_spots spots = cf_find_spots(profile, &cell->object, cell->address);
  *field = field_from(&spots, spots.count ? spots.count - 1 : 0);
  return identity_of(&profile->sites[cell->site], *field);
}

static uint64_t distance_bytes(uint64_t one, uint64_t other) {
  return one > other ? one - other : other - one;
}

static enum cf_sharing_scope scope_of_unnested(const struct cf_profile *profile,
                                               const struct cf_cell *const cells[2],
                                               const struct cf_spots spots[2]) {
  const char *variables[2] = {profile->sites[cells[0]->site].variable,
                              profile->sites[cells[1]->site].variable};
  const struct cf_spot *one = spots[0].levels;
  const struct cf_spot *other = spots[1].levels;
  bool is_array = false;
  if (*variables[0] && *variables[1]) {
    is_array = strcmp(variables[0], variables[1]) == 0;
  } else if (spots[0].count && spots[1].count) {
    uint64_t stride = distance_bytes(one->object_address, other->object_address);
    uint64_t size_bytes = profile->structs[one->struct_index].size_bytes;
    is_array = one->struct_index == other->struct_index &&
               (stride == size_bytes || stride % CF_MALLOC_ALIGN_BYTES != 0);
  } else if (!spots[0].count && !spots[1].count) {
    is_array = cells[0]->site == cells[1]->site &&
               distance_bytes(cells[0]->address, cells[1]->address) < MIN_ALLOCATION_STRIDE_BYTES;
  }
  return is_array ? CF_SHARING_ARRAY_NEIGHBOURS : CF_SHARING_SEPARATE_OBJECTS;
}

static bool are_in_one_object(const struct cf_spots spots[2], uint32_t level) {
  const struct cf_spot *one = &spots[0].levels[level];
  const struct cf_spot *other = &spots[1].levels[level];
  return level < spots[0].count && level < spots[1].count &&
         one->object_address == other->object_address && one->struct_index == other->struct_index;
}

/* Goes inwards while both lie in one member. Returns the level at which they part. */
static uint32_t find_parting(const struct cf_profile *profile, const struct cf_spots spots[2],
                             enum cf_sharing_scope *scope) {
  for (uint32_t level = 0;; level++) {
    const struct cf_spot *one = &spots[0].levels[level];
    const struct cf_spot *other = &spots[1].levels[level];
    *scope = CF_SHARING_ONE_OBJECT;
    if (one->member != other->member || one->field != other->field)
      return level;
    if (level + 1 == spots[0].count || level + 1 == spots[1].count) {
      const struct cf_member *member = &profile->structs[one->struct_index].members[one->member];
      if ((member->flags & CF_MEMBER_ARRAY) || member->type_id)
        *scope = CF_SHARING_ARRAY_NEIGHBOURS;
      return level;
    }
    if (!are_in_one_object(spots, level + 1)) {
      *scope = CF_SHARING_ARRAY_NEIGHBOURS;
      return level + 1;
    }
  }
}

struct cf_conflict cf_describe_conflict(const struct cf_profile *profile,
                                        const struct cf_cell *const cells[2]) {
  const struct cf_spots spots[2] = {cf_find_spots(profile, &cells[0]->object, cells[0]->address),
                                    cf_find_spots(profile, &cells[1]->object, cells[1]->address)};
  struct cf_conflict conflict = {.lower_side = cells[1]->address < cells[0]->address};
  uint32_t level = 0;
  if (are_in_one_object(spots, 0))
    level = find_parting(profile, spots, &conflict.scope);
  else
    conflict.scope = scope_of_unnested(profile, cells, spots);

  for (int side = 0; side < 2; side++) {
    struct cf_contention field = field_from(&spots[side], level);
    bool is_in_struct = level < spots[side].count;
    conflict.sides[side] = (struct cf_sharing_side){.struct_index = field.struct_index,
                                                    .field = field.field,
                                                    .site = cells[side]->site,
                                                    .stack = CF_NONE,
                                                    .writes = cells[side]->writes > 0};
    conflict.structs[side] = is_in_struct ? spots[side].levels[level].struct_index : CF_NONE;
    conflict.members[side] = is_in_struct ? spots[side].levels[level].member : CF_NONE;
    conflict.identities[side] = identity_of(&profile->sites[cells[side]->site], field);
  }
  /* Elements of an array within one member: no padding of the struct parts them. */
  if (conflict.scope != CF_SHARING_ONE_OBJECT && are_in_one_object(spots, level))
    conflict.members[0] = conflict.members[1] = CF_NONE;
  return conflict;
}
