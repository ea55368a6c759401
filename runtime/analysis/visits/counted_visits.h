/* Guesses visits from counts, where there are no samples. Counts of 100, 100 and 30 for a, b and c
 * become 70 visits that use a and b, and 30 that use all three. */
#ifndef CF_ANALYSIS_VISITS_COUNTED_VISITS_H
#define CF_ANALYSIS_VISITS_COUNTED_VISITS_H

#include "analysis/visits/visits.h"

/* The visits that counts suggest: each uses a member and all that are busier. */
struct cf_visits cf_visits_from_counts(struct cf_arena *arena, const struct cf_struct *record,
                                       uint32_t line_bytes);

#endif
