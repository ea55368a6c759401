/* A struct's pins, turned into what a search needs: groups of members that move as one, and where
 * each group may stand. An order is a list of group numbers; the present one is 0, 1, 2, ... */
#ifndef CF_ANALYSIS_LAYOUT_CONSTRAINTS_H
#define CF_ANALYSIS_LAYOUT_CONSTRAINTS_H

#include "analysis/result/result.h"

/* Members that move as one: a single member, a pinned block, or a run of bit-fields. */
struct cf_member_group {
  uint32_t first_member, end_member;
  uint32_t first_position, end_position; /* where in an order it may stand */
  uint32_t align_bytes;
};

/* Group `earlier` must stand somewhere before group `later`. */
struct cf_precedence {
  uint32_t earlier, later;
};

struct cf_constraints {
  const struct cf_struct *record;
  struct cf_member_group *groups;    /* in the present order */
  struct cf_precedence *precedences; /* by `earlier`, descending */
  uint8_t *rules;                    /* per member: what it must keep */
  uint32_t group_count, precedence_count;
  bool can_move;
  bool keeps_size; /* without padding, whatever the caller chooses */
  /* The caller's choices. */
  bool may_shrink;
  bool keeps_data_end; /* for a derived class that fills the tail padding */
};

/* The struct's layout must be predictable. */
struct cf_constraints cf_constraints_new(struct cf_arena *arena, const struct cf_struct *record);

/* Whether the member must keep its offset, or its distance to a neighbour. */
bool cf_member_is_held(const struct cf_constraints *constraints, uint32_t member);

/* Lays the groups out in this order, padded where a size or an offset must be kept. Returns by how
 * many bytes that violates the constraints, so 0 for a usable layout. Precedences are not checked.
 */
uint64_t cf_place_groups(const struct cf_constraints *constraints, const uint32_t *order,
                         struct cf_suggestion *layout);

/* The same for a struct of only these groups, whatever its size. Also tells where they end. */
uint64_t cf_place_first_groups(const struct cf_constraints *constraints, const uint32_t *order,
                               uint32_t count, struct cf_placement *placements,
                               uint64_t *data_end_bits);

#endif
