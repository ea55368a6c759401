#include "analysis/sharing/conflict.h"

#include "analysis/sharing/field_path.h"
#include "profile/allocator.h"
#include "support/numbers.h"

/* The first level from this one inwards that is a field, and not a base class. */
static struct cf_field_ref field_from(const struct cf_field_path *path, uint32_t level) {
  for (; level < path->count; level++)
    if (path->levels[level].field != CF_NONE)
      return (struct cf_field_ref){path->levels[level].struct_index, path->levels[level].field};
  return (struct cf_field_ref){CF_NONE, CF_NONE};
}

static uint64_t identity_of(const struct cf_site *site, struct cf_field_ref field) {
  if (field.struct_index != CF_NONE)
    return cf_mix((uint64_t)field.struct_index << 32 | field.field);
  return *site->variable ? cf_hash_text(site->variable)
                         : cf_mix(cf_hash_text(site->place.file) + site->place.line);
}

uint64_t cf_identify_range(const struct cf_profile *profile, const struct cf_hot_range *range,
                           struct cf_field_ref *field) {
  struct cf_field_path path = cf_field_path_of(profile, &range->object, range->address);
  *field = field_from(&path, path.count ? path.count - 1 : 0);
  return identity_of(&profile->sites[range->site], *field);
}

static uint64_t distance_bytes(uint64_t one, uint64_t other) {
  return one > other ? one - other : other - one;
}

/* For two ranges that lie in no common object. */
static enum cf_sharing_scope scope_of_unnested(const struct cf_profile *profile,
                                               const struct cf_hot_range *const ranges[2],
                                               const struct cf_field_path paths[2]) {
  const char *variables[2] = {profile->sites[ranges[0]->site].variable,
                              profile->sites[ranges[1]->site].variable};
  const struct cf_path_level *one = paths[0].levels;
  const struct cf_path_level *other = paths[1].levels;
  bool is_array = false;
  if (*variables[0] && *variables[1]) {
    is_array = strcmp(variables[0], variables[1]) == 0;
  } else if (paths[0].count && paths[1].count) {
    uint64_t stride = distance_bytes(one->object_address, other->object_address);
    uint64_t size_bytes = profile->structs[one->struct_index].size_bytes;
    is_array = one->struct_index == other->struct_index &&
               (stride == size_bytes || stride % CF_MALLOC_ALIGN_BYTES != 0);
  } else if (!paths[0].count && !paths[1].count) {
    is_array = ranges[0]->site == ranges[1]->site &&
               distance_bytes(ranges[0]->address, ranges[1]->address) < CF_MALLOC_MIN_STRIDE_BYTES;
  }
  return is_array ? CF_SHARING_ARRAY_NEIGHBOURS : CF_SHARING_SEPARATE_OBJECTS;
}

static bool are_in_one_object(const struct cf_field_path paths[2], uint32_t level) {
  const struct cf_path_level *one = &paths[0].levels[level];
  const struct cf_path_level *other = &paths[1].levels[level];
  return level < paths[0].count && level < paths[1].count &&
         one->object_address == other->object_address && one->struct_index == other->struct_index;
}

/* Goes inwards while both lie in one member. Returns the level at which the paths diverge. */
static uint32_t find_divergence(const struct cf_profile *profile,
                                const struct cf_field_path paths[2], enum cf_sharing_scope *scope) {
  for (uint32_t level = 0;; level++) {
    const struct cf_path_level *one = &paths[0].levels[level];
    const struct cf_path_level *other = &paths[1].levels[level];
    *scope = CF_SHARING_ONE_OBJECT;
    if (one->member != other->member || one->field != other->field)
      return level;
    if (level + 1 == paths[0].count || level + 1 == paths[1].count) {
      const struct cf_member *member = &profile->structs[one->struct_index].members[one->member];
      if ((member->flags & CF_MEMBER_ARRAY) || member->type_id)
        *scope = CF_SHARING_ARRAY_NEIGHBOURS;
      return level;
    }
    if (!are_in_one_object(paths, level + 1)) {
      *scope = CF_SHARING_ARRAY_NEIGHBOURS;
      return level + 1;
    }
  }
}

struct cf_conflict cf_describe_conflict(const struct cf_profile *profile,
                                        const struct cf_hot_range *const ranges[2]) {
  const struct cf_field_path paths[2] = {
      cf_field_path_of(profile, &ranges[0]->object, ranges[0]->address),
      cf_field_path_of(profile, &ranges[1]->object, ranges[1]->address)};
  struct cf_conflict conflict = {.lower_side = ranges[1]->address < ranges[0]->address};
  uint32_t level = 0;
  if (are_in_one_object(paths, 0))
    level = find_divergence(profile, paths, &conflict.scope);
  else
    conflict.scope = scope_of_unnested(profile, ranges, paths);

  for (int side = 0; side < 2; side++) {
    struct cf_field_ref field = field_from(&paths[side], level);
    bool is_in_struct = level < paths[side].count;
    conflict.sides[side] = (struct cf_sharing_side){.struct_index = field.struct_index,
                                                    .field = field.field,
                                                    .site = ranges[side]->site,
                                                    .stack = CF_NONE,
                                                    .writes = ranges[side]->writes > 0};
    conflict.structs[side] = is_in_struct ? paths[side].levels[level].struct_index : CF_NONE;
    conflict.members[side] = is_in_struct ? paths[side].levels[level].member : CF_NONE;
    conflict.identities[side] = identity_of(&profile->sites[ranges[side]->site], field);
  }
  /* Elements of an array within one member: no padding of the struct separates them. */
  if (conflict.scope != CF_SHARING_ONE_OBJECT && are_in_one_object(paths, level))
    conflict.members[0] = conflict.members[1] = CF_NONE;
  return conflict;
}
