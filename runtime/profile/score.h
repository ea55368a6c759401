/* The difference score: how unevenly neighbouring fields are used. */
#ifndef CF_PROFILE_SCORE_H
#define CF_PROFILE_SCORE_H

#include "profile/profile.h"

/* A place where the score arises: a field that is used at least four times as often as the one
 * before it, or at most a quarter as often. */
struct cf_boundary {
  int32_t doublings; /* log2 of the ratio, rounded down; negative where this field is the colder */
  uint64_t higher_count;
};

/* For each field, the boundary before it, or zeros. */
struct cf_boundary *cf_find_boundaries(struct cf_arena *arena, const struct cf_struct *record);

/* The score of two adjacent fields with these counts, in either order. */
uint64_t cf_pair_score(uint64_t count, uint64_t other_count);

/* The saturating sum over adjacent pairs. The alternatives of a union count as one field. */
uint64_t cf_difference_score(const struct cf_struct *record);

#endif
