#include "analysis/sharing/borders.h"

#include "profile/allocator.h"
#include "support/numbers.h"
#include "support/sort.h"

static bool is_global(const struct cf_profile *profile, uint32_t process,
                      const struct cf_hot_range *range) {
  const struct cf_process *owner = &profile->processes[process];
  for (uint32_t i = 0; i < owner->region_count; i++)
    if (owner->regions[i].kind == CF_REGION_STATIC && owner->regions[i].start <= range->address &&
        range->address < owner->regions[i].end)
      return true;
  return *profile->sites[range->site].variable;
}

bool cf_range_may_move(const struct cf_profile *profile, uint32_t process,
                       const struct cf_hot_range *range) {
  return is_global(profile, process, range) || (range->object.struct_index != CF_NONE &&
                                                range->object.address % CF_MALLOC_ALIGN_BYTES != 0);
}

static uint64_t start_of(const struct cf_hot_range *range) {
  return range->object.struct_index == CF_NONE ? range->address : range->object.address;
}

/* Whether they look like elements of one array, with less than a line between them. */
static bool are_neighbours(const struct cf_profile *profile, const struct cf_hot_range *lower,
                           const struct cf_hot_range *higher, uint32_t line_bytes) {
  uint32_t index = lower->object.struct_index;
  if (higher->address - lower->address >= line_bytes || index != higher->object.struct_index)
    return false;
  const char *variables[2] = {profile->sites[lower->site].variable,
                              profile->sites[higher->site].variable};
  if (*variables[0] && *variables[1])
    return strcmp(variables[0], variables[1]) == 0;
  if (index == CF_NONE)
    return lower->site == higher->site;
  return (start_of(higher) - start_of(lower)) % CF_MAX(profile->structs[index].size_bytes, 1) == 0;
}

static int by_address(const void *left, const void *right, const void *context) {
  const struct cf_hot_range *ranges = context;
  return CF_COMPARE(ranges[*(const uint32_t *)left].address,
                    ranges[*(const uint32_t *)right].address);
}

/* Longer runs of neighbours cross borders in every build, so this one shows them as they are. */
static void join_neighbours(struct cf_arena *arena, const struct cf_profile *profile,
                            uint32_t process, struct cf_hot_ranges all, uint32_t line_bytes) {
  uint32_t *globals = NULL;
  uint32_t count = 0;
  for (uint32_t i = 0; i < all.count; i++)
    if (is_global(profile, process, &all.ranges[i]))
      CF_APPEND(arena, globals, count, i);
  cf_sort(arena, globals, count, sizeof *globals, by_address, all.ranges);
  for (uint32_t first = 0, end = 1; first < count; first = end++) {
    while (end < count && are_neighbours(profile, &all.ranges[globals[end - 1]],
                                         &all.ranges[globals[end]], line_bytes))
      end++;
    uint64_t start = start_of(&all.ranges[globals[first]]);
    const struct cf_hot_range *last = &all.ranges[globals[end - 1]];
    for (uint32_t i = first; i < end && last->address + last->size_bytes - start <= line_bytes; i++)
      all.ranges[globals[i]].assumed_line_start = start;
  }
}

struct cf_hot_ranges cf_list_unaligned_ranges(struct cf_arena *arena,
                                              const struct cf_profile *profile, uint32_t process,
                                              struct cf_hot_ranges all, uint32_t line_bytes) {
  for (uint32_t i = 0; i < all.count; i++) {
    struct cf_hot_range *range = &all.ranges[i];
    range->assumed_line_start = range->object.struct_index == CF_NONE ? 0 : range->object.address;
  }
  join_neighbours(arena, profile, process, all, line_bytes);
  struct cf_hot_ranges unaligned = {0};
  for (uint32_t i = 0; i < all.count; i++)
    if (all.ranges[i].assumed_line_start % line_bytes != 0)
      CF_APPEND(arena, unaligned.ranges, unaligned.count, all.ranges[i]);
  return unaligned;
}
