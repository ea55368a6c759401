/* The difference score: how unevenly neighbouring fields are used. */
#ifndef CF_ANALYSIS_SCORE_H
#define CF_ANALYSIS_SCORE_H

#include "profile/profile.h"

/* floor(log2(value)), and 0 for 0. */
uint32_t cf_floor_log2(uint64_t value);

/* The score of two adjacent fields with these counts, in either order. */
uint64_t cf_pair_score(uint64_t count, uint64_t other_count);

/* The saturating sum over adjacent pairs. The alternatives of a union count as one field. */
uint64_t cf_difference_score(const struct cf_struct *record);

#endif
