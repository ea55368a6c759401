/* What a few noisy measurements say about the truth. Nothing here assumes that the noise is normal,
 * and a run that was held up for long weighs no more than any other slow one. */
#ifndef CF_STATISTICS_INTERVAL_H
#define CF_STATISTICS_INTERVAL_H

#include "support/arena.h"

#include <stdbool.h>
#include <stdint.h>

/* A ratio of old to new, so that more than 1 is a gain. */
struct cf_interval {
  double estimate;
  double low, high; /* 0 and infinity where there are too few pairs */
};

/* The Hodges-Lehmann estimate of before[i] / after[i], and the interval of Wilcoxon's signed-rank
 * test. If a coin chose the order within each pair, it shows a difference between equal programs
 * with a chance of at most `miss_chance`, however the machine drifts. */
struct cf_interval cf_ratio_interval(struct cf_arena *arena, const double *before,
                                     const double *after, uint32_t count, double miss_chance);

bool cf_is_bounded(struct cf_interval interval);

struct cf_quartiles {
  double lower, median, upper;
};

/* Leaves out the values that are NaN. Where none is left, so are the results. */
struct cf_quartiles cf_quartiles_of(struct cf_arena *arena, const double *values, uint32_t count);

#endif
