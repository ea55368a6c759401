#include "analysis/sharing/member_pairs.h"

#include "analysis/sharing/field_path.h"
#include "analysis/sharing/thresholds.h"
#include "support/numbers.h"
#include "support/sort.h"

struct cf_member_use {
  struct cf_path_level level;
  uint64_t address;          /* of the range that most intervals use */
  uint64_t threads, writers; /* a bit for each thread, modulo 64 */
  uint32_t intervals;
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

void cf_member_users_add(struct cf_member_users *users, const struct cf_profile *profile,
                         const struct cf_hot_range *range, uint32_t thread) {
  struct cf_field_path path = cf_field_path_of(profile, &range->object, range->address);
  for (const struct cf_path_level *level = path.levels; level < path.levels + path.count; level++) {
    uint64_t key =
        cf_mix(level->object_address) + ((uint64_t)level->struct_index << 32 | level->member);
    uint32_t index = cf_map_find(&users->indices, key);
    if (index == CF_MAP_ABSENT) {
      if (range->intervals < users->min_intervals || users->use_count == MAX_MEMBER_USES)
        continue;
      index = users->use_count;
      *cf_map_entry(&users->arena, &users->indices, key) = index;
      CF_APPEND(&users->arena, users->uses, users->use_count,
                (struct cf_member_use){.level = *level});
    }
    struct cf_member_use *use = &users->uses[index];
    uint64_t thread_bit = UINT64_C(1) << thread % 64;
    use->threads |= thread_bit;
    use->writers |= range->writes > 0 ? thread_bit : 0;
    if (range->intervals > use->intervals) {
      use->intervals = range->intervals;
      use->address = range->address;
    }
  }
}

static int by_object(const void *left, const void *right, const void *context) {
  (void)context;
  const struct cf_path_level *one = &((const struct cf_member_use *)left)->level;
  const struct cf_path_level *other = &((const struct cf_member_use *)right)->level;
  int order = CF_COMPARE(one->object_address, other->object_address);
  return order ? order : CF_COMPARE(one->struct_index, other->struct_index);
}

/* Whether writing one member would disturb a thread that uses the other. Over a whole process, an
 * object may pass from thread to thread, so only a thread that never uses the first one counts. */
static bool disturbs(const struct cf_member_users *users, const struct cf_member_use *written,
                     const struct cf_member_use *used) {
  if (!written->writers)
    return false;
  if (used->threads & ~written->threads)
    return true;
  uint64_t others_writes = written->writers & ~used->writers;
  return users->is_one_round && others_writes &&
         __builtin_popcountll(others_writes | used->threads) > 1;
}

static void add_costless_pair(struct cf_pair_table *table, const struct cf_member_use *one,
                              const struct cf_member_use *other) {
  if (table->indices.count < MAX_PAIRS)
    cf_add_pair(table, one->level.struct_index, one->level.member, other->level.member, 0);
}

void cf_member_users_flush(struct cf_member_users *users, struct cf_pair_table *apart,
                           struct cf_pair_table *disjoint, uint32_t line_bytes) {
  struct cf_member_use *uses = users->uses;
  cf_sort(&users->arena, uses, users->use_count, sizeof *uses, by_object, NULL);
  for (uint32_t i = 0; i < users->use_count; i++) {
    for (uint32_t j = i + 1; j < users->use_count && !by_object(&uses[i], &uses[j], NULL) &&
                             users->comparison_count++ < MAX_PAIR_COMPARISONS;
         j++) {
      const struct cf_member_use *one = &uses[i];
      const struct cf_member_use *other = &uses[j];
      if (one->address / line_bytes != other->address / line_bytes) {
        if (disturbs(users, one, other) || disturbs(users, other, one))
          add_costless_pair(apart, one, other);
      } else if (!(one->threads & other->threads)) {
        add_costless_pair(disjoint, one, other);
      }
    }
  }
  cf_arena_release(&users->arena);
  users->uses = NULL;
  users->use_count = 0;
  users->indices = (struct cf_map){0};
}
