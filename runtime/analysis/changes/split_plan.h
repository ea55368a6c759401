/* Which members of a struct could move out, and the two structs that would result. */
#ifndef CF_ANALYSIS_CHANGES_SPLIT_PLAN_H
#define CF_ANALYSIS_CHANGES_SPLIT_PLAN_H

#include "analysis/replay/remap.h"

struct cf_split {
  struct cf_split_plan plan;       /* its members and sizes */
  struct cf_placement *placements; /* of the hot struct, and CF_MOVED_OUT for the cold members */
  uint32_t pointer_offset_bytes;
};

/* Moves out the members that are not busy, as far as the pins allow. Both parts follow
 * the struct's suggestion, if it has one, with their holes closed. The struct's layout must be
 * predictable. `are_adjacent` tells that its objects were seen to lie one size apart. Returns why
 * there is no such split, if there is none. */
enum cf_obstacle cf_plan_split(struct cf_arena *arena, const struct cf_struct_analysis *entry,
                               bool are_adjacent, const bool *is_busy, struct cf_split *split);

#endif
