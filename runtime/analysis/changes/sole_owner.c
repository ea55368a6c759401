#include "analysis/changes/sole_owner.h"

#include "analysis/changes/thresholds.h"
#include "analysis/layout/layout.h"
#include "analysis/replay/slots.h"
#include "analysis/result/proposals.h"

#include <string.h>

/* What the samples show of one pointer. */
struct evidence {
  struct cf_map holder_of_target, target_of_holder; /* by address */
  uint32_t misses, reached_misses;                  /* of the target's objects */
  uint32_t repeats, contradictions;
};

static bool is_unique_ptr_to(const struct cf_profile *profile, const struct cf_member *member,
                             const struct cf_struct *target) {
  static const char prefix[] = "std::unique_ptr<";
  uint32_t index = member->type_id ? cf_profile_find_struct(profile, member->type_id) : CF_NONE;
  if (index == CF_NONE || strncmp(profile->structs[index].name, prefix, strlen(prefix)) != 0)
    return false;
  const char *argument = profile->structs[index].name + strlen(prefix);
  size_t length = strlen(target->name);
  return strncmp(argument, target->name, length) == 0 &&
         (argument[length] == ',' || argument[length] == '>');
}

static void note_pair(struct cf_arena *arena, struct evidence *evidence, struct cf_map *partners,
                      uint32_t object, uint32_t partner) {
  uint32_t *known = cf_map_entry(arena, partners, object);
  evidence->repeats += *known != CF_MAP_ABSENT;
  evidence->contradictions += *known != CF_MAP_ABSENT && *known != partner;
  *known = partner;
}

static void read_burst(struct cf_arena *arena, const struct cf_trace *trace,
                       const struct cf_trace_burst *burst, const uint32_t structs[2],
                       int64_t pointer_offset, struct evidence *evidence) {
  uint32_t last_load = CF_NONE;
  uint32_t holder = 0;
  uint32_t last_target = 0;
  for (uint32_t i = burst->first; i < burst->end; i++) {
    const struct cf_touch *touch = &trace->touches[i];
    uint32_t address = (uint32_t)(cf_block_address(trace, touch) - touch->offset_bytes);
    int64_t start = pointer_offset - touch->offset_bytes;
    if (cf_is_touch_of(trace, touch, structs[0]) &&
        (touch->bytes & cf_byte_range(start, start + CF_POINTER_BYTES))) {
      last_load = i;
      holder = address;
    }
    if (!cf_is_touch_of(trace, touch, structs[1]) || !touch->missed || address == last_target)
      continue;
    last_target = address;
    evidence->misses++;
    if (last_load == CF_NONE || i - last_load > MAX_TOUCHES_FROM_POINTER)
      continue;
    evidence->reached_misses++;
    note_pair(arena, evidence, &evidence->holder_of_target, address, holder);
    note_pair(arena, evidence, &evidence->target_of_holder, holder, address);
  }
}

static bool is_sole_pointer(struct cf_arena *arena, const struct cf_trace *trace,
                            const uint32_t structs[2], const struct cf_member *member) {
  struct cf_arena scratch = cf_arena_scratch(arena);
  struct evidence evidence = {0};
  for (uint32_t i = 0; i < trace->burst_count; i++)
    read_burst(&scratch, trace, &trace->bursts[i], structs, (int64_t)cf_member_start(member),
               &evidence);
  cf_arena_release(&scratch);
  return evidence.reached_misses >= MIN_MISSES_THROUGH_POINTER &&
         evidence.reached_misses >= MIN_SHARE_THROUGH_POINTER * evidence.misses &&
         evidence.contradictions <= MAX_SHARE_OF_OTHER_PARTNERS * evidence.repeats;
}

uint32_t cf_find_sole_pointer(struct cf_arena *arena, const struct cf_trace *trace,
                              uint32_t holder_index, const struct cf_member_value *values,
                              uint32_t target_index) {
  const struct cf_struct *holder = &trace->profile->structs[holder_index];
  const struct cf_struct *target = &trace->profile->structs[target_index];
  uint32_t found = CF_NONE;
  for (uint32_t i = 0; i < holder->member_count; i++) {
    const struct cf_member *member = &holder->members[i];
    if (!cf_points_to(&values[i], target) && !is_unique_ptr_to(trace->profile, member, target))
      continue;
    /* The samples cannot tell which of two pointers on one line was followed. */
    if (found != CF_NONE || (member->flags & (CF_MEMBER_ARRAY | CF_MEMBER_BASE)))
      return CF_NONE;
    found = i;
  }
  return found != CF_NONE && is_sole_pointer(arena, trace, (uint32_t[]){holder_index, target_index},
                                             &holder->members[found])
             ? found
             : CF_NONE;
}
