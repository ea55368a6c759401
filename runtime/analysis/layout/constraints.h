/* What may move in a struct, given its pins, and the layout that an order of those things has. */
#ifndef CF_ANALYSIS_LAYOUT_CONSTRAINTS_H
#define CF_ANALYSIS_LAYOUT_CONSTRAINTS_H

#include "analysis/result/result.h"

/* Members that move as one: a single member, a pinned block, or a run of bit-fields. */
struct cf_mover {
  uint32_t first_member, end_member;
  uint32_t first_position, end_position; /* where in an order it may stand */
  uint32_t align_bytes;
};

/* Mover `earlier` must stand somewhere before mover `later`. */
struct cf_precedence {
  uint32_t earlier, later;
};

struct cf_moves {
  const struct cf_struct *record;
  struct cf_mover *movers;           /* in the present order */
  struct cf_precedence *precedences; /* by `earlier`, descending */
  uint8_t *duties;                   /* per member */
  uint32_t mover_count, precedence_count;
  bool can_move;
  /* The caller's choices. */
  bool may_shrink;
  bool keeps_data_end; /* for a derived class that fills the tail padding */
};

/* The struct's layout is predictable. */
struct cf_moves cf_moves_new(struct cf_arena *arena, const struct cf_struct *record);

/* Whether a pin, or its nature, holds the member to its offset or to its neighbours. */
bool cf_member_is_held(const struct cf_moves *moves, uint32_t member);

/* Lays the movers out in this order, padded where a size or an offset must be kept. Returns by how
 * many bytes that breaks the rules, so 0 for a usable layout. Precedences are not checked. */
uint64_t cf_moves_place(const struct cf_moves *moves, const uint32_t *order,
                        struct cf_suggestion *layout);

#endif
