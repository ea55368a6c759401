/* Closes the holes in an order with few moves. Each hole takes the later members that fit it:
 *
 *   char a; long b; char c; long d;   size 32
 *   char a; char c; long b; long d;   size 24
 *
 * Only the groups after the last one that keeps its offset move, since nothing before it could
 * make the struct smaller. */
#ifndef CF_ANALYSIS_LAYOUT_PACKING_H
#define CF_ANALYSIS_LAYOUT_PACKING_H

#include "analysis/layout/constraints.h"

/* Some or all of a struct's groups, in order from offset 0. */
struct cf_group_list {
  uint32_t *groups;
  uint32_t count;
};

/* The groups in the order of a layout that honours the constraints. */
struct cf_group_list cf_groups_of_layout(struct cf_arena *arena,
                                         const struct cf_constraints *constraints,
                                         const struct cf_suggestion *layout);

/* Reorders the list for the smallest multiple of `align_bytes` that it finds, and returns that
 * size; 0 where no order honours the constraints without padding. `is_hot` is per member, or null:
 * hot members are the last to be taken into a hole among cold ones. */
uint64_t cf_close_holes(struct cf_arena *arena, const struct cf_constraints *constraints,
                        struct cf_group_list list, const bool *is_hot, uint32_t align_bytes);

/* `start` with its holes closed and no padding, if that is smaller and honours every pin. */
struct cf_suggestion *cf_tighter_layout(struct cf_arena *arena, const struct cf_struct *record,
                                        const struct cf_suggestion *start, const bool *is_hot);

/* The size that the members would take without any hole. No order is smaller. */
uint64_t cf_least_size_bytes(const struct cf_struct *record);

#endif
