#include "analysis/sharing/member_pairs.h"

#include "analysis/sharing/field_path.h"
#include "support/numbers.h"
#include "support/sort.h"

enum { MAX_USES = 1 << 14, MAX_PAIRS = 1 << 16, MAX_WORK = 1 << 24 };

struct cf_member_use {
  struct cf_spot spot;
  uint64_t address;        /* of its steadiest cell */
  uint64_t users, writers; /* a bit for each thread, modulo 64 */
  uint32_t slices;
};

void cf_add_pair(struct cf_pair_table *table, uint32_t struct_index, uint32_t member,
                 uint32_t other_member, uint64_t misses) {
  uint32_t key[] = {struct_index, CF_MIN(member, other_member), CF_MAX(member, other_member)};
  struct cf_pair_list *list = &table->lists[struct_index];
  uint32_t *index = cf_map_entry(table->arena, &table->indices, cf_hash_bytes(key, sizeof key));
  if (*index >= list->count) {
    *index = list->count;
    CF_APPEND(table->arena, list->pairs, list->count,
              (struct cf_member_pair){.members = {key[1], key[2]}});
  }
  list->pairs[*index].misses = cf_add_saturating(list->pairs[*index].misses, misses);
}

void cf_census_add(struct cf_census *census, const struct cf_profile *profile,
                   const struct cf_cell *cell, uint32_t thread) {
  struct cf_spots spots = cf_find_spots(profile, &cell->object, cell->address);
  for (const struct cf_spot *spot = spots.levels; spot < spots.levels + spots.count; spot++) {
    uint64_t key =
        cf_mix(spot->object_address) + ((uint64_t)spot->struct_index << 32 | spot->member);
    uint32_t index = cf_map_find(&census->indices, key);
    if (index == CF_MAP_ABSENT) {
      if (cell->slices < census->min_slices || census->use_count == MAX_USES)
        continue;
      index = census->use_count;
      *cf_map_entry(&census->arena, &census->indices, key) = index;
      CF_APPEND(&census->arena, census->uses, census->use_count,
                (struct cf_member_use){.spot = *spot});
    }
    struct cf_member_use *use = &census->uses[index];
    uint64_t thread_bit = UINT64_C(1) << thread % 64;
    use->users |= thread_bit;
    use->writers |= cell->writes > 0 ? thread_bit : 0;
    if (cell->slices > use->slices) {
      use->slices = cell->slices;
      use->address = cell->address;
    }
  }
}

static int by_object(const void *left, const void *right, const void *context) {
  (void)context;
  const struct cf_spot *one = &((const struct cf_member_use *)left)->spot;
  const struct cf_spot *other = &((const struct cf_member_use *)right)->spot;
  int order = CF_COMPARE(one->object_address, other->object_address);
  return order ? order : CF_COMPARE(one->struct_index, other->struct_index);
}

/* Whether writing one member would disturb a thread that uses the other. Over a whole process, an
 * object may pass from thread to thread, so only a thread that never uses the first one counts. */
static bool disturbs(const struct cf_census *census, const struct cf_member_use *written,
                     const struct cf_member_use *used) {
  if (!written->writers)
    return false;
  if (used->users & ~written->users)
    return true;
  uint64_t others_writes = written->writers & ~used->writers;
  return census->is_one_round && others_writes &&
         __builtin_popcountll(others_writes | used->users) > 1;
}

static void add_unweighed_pair(struct cf_pair_table *table, const struct cf_member_use *one,
                               const struct cf_member_use *other) {
  if (table->indices.count < MAX_PAIRS)
    cf_add_pair(table, one->spot.struct_index, one->spot.member, other->spot.member, 0);
}

void cf_census_close(struct cf_census *census, struct cf_pair_table *apart,
                     struct cf_pair_table *strangers, uint32_t line_bytes) {
  struct cf_member_use *uses = census->uses;
  cf_sort(&census->arena, uses, census->use_count, sizeof *uses, by_object, NULL);
  for (uint32_t i = 0; i < census->use_count; i++) {
    for (uint32_t j = i + 1;
         j < census->use_count && !by_object(&uses[i], &uses[j], NULL) && census->work++ < MAX_WORK;
         j++) {
      const struct cf_member_use *one = &uses[i];
      const struct cf_member_use *other = &uses[j];
      if (one->address / line_bytes != other->address / line_bytes) {
        if (disturbs(census, one, other) || disturbs(census, other, one))
          add_unweighed_pair(apart, one, other);
      } else if (!(one->users & other->users)) {
        add_unweighed_pair(strangers, one, other);
      }
    }
  }
  cf_arena_release(&census->arena);
  census->uses = NULL;
  census->use_count = 0;
  census->indices = (struct cf_map){0};
}
