/* Where a struct's objects would lie in a pool. A pool hands out its slots in the order of
 * allocation, and so mostly in the order of the objects' present addresses. The samples show only
 * some objects. Between two of them lie as many unseen ones as their distance has room for, at the
 * mean distance of all that are alive. With a mean of 300:
 *
 *   address   1000   1100   1500   2400
 *   slot      3      4      5      8 */
#ifndef CF_ANALYSIS_REPLAY_SLOTS_H
#define CF_ANALYSIS_REPLAY_SLOTS_H

#include "analysis/trace/trace.h"

struct cf_slots {
  uint32_t *of_touch;     /* per touch of the trace; set only for those of this struct's objects */
  uint32_t spacing_bytes; /* the mean distance from one object to the next, at present */
  uint32_t seen_count;    /* objects in the samples */
};

/* Whether the touch is of an object of the struct that is no part of a larger one. */
static inline bool cf_is_touch_of(const struct cf_trace *trace, const struct cf_touch *touch,
                                  uint32_t struct_index) {
  return touch->owner == struct_index ||
         (touch->owner != CF_NO_OWNER && trace->nestings[touch->owner].filled_by == struct_index);
}

/* `object_count` objects are alive, and no two are closer than `least_spacing_bytes`. */
struct cf_slots cf_find_slots(struct cf_arena *arena, const struct cf_trace *trace,
                              uint32_t struct_index, uint64_t object_count,
                              uint32_t least_spacing_bytes);

#endif
