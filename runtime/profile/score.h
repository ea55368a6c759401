/* The difference score: how unevenly neighbouring fields are used. */
#ifndef CF_PROFILE_SCORE_H
#define CF_PROFILE_SCORE_H

#include "profile/profile.h"

/* The score of two adjacent fields with these counts, in either order. */
uint64_t cf_pair_score(uint64_t count, uint64_t other_count);

/* The saturating sum over adjacent pairs. The alternatives of a union count as one field. */
uint64_t cf_difference_score(const struct cf_struct *record);

#endif
