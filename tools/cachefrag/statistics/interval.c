#include "cachefrag/statistics/interval.h"

#include "support/numbers.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static int compare_reals(const void *left, const void *right) {
  return CF_COMPARE(*(const double *)left, *(const double *)right);
}

static double quantile(const double *sorted, size_t count, double share) {
  double position = share * (double)(count - 1);
  size_t below = (size_t)position;
  size_t above = CF_MIN(below + 1, count - 1);
  return sorted[below] + (position - (double)below) * (sorted[above] - sorted[below]);
}

/* How many of the smallest sums of ranks have a chance of at most `tail_chance` together, when each
 * of the ranks 1 to `count` is in the sum by the toss of a coin. */
static size_t unlikely_rank_sums(struct cf_arena *arena, uint32_t count, double tail_chance) {
  size_t middle = (size_t)count * (count + 1) / 4;
  double *chances = CF_NEW(arena, double, middle + 1);
  chances[0] = ldexp(1, -(int)count);
  for (size_t rank = 1; rank <= count; rank++)
    for (size_t sum = CF_MIN(middle, rank * (rank + 1) / 2); sum >= rank; sum--)
      chances[sum] += chances[sum - rank];
  size_t sums = 0;
  while (sums < middle && chances[sums] <= tail_chance)
    tail_chance -= chances[sums++];
  return sums;
}

struct cf_interval cf_ratio_interval(struct cf_arena *arena, const double *before,
                                     const double *after, uint32_t count, double miss_chance) {
  struct cf_interval interval = {1, 0, INFINITY};
  if (count == 0)
    return interval;
  struct cf_arena scratch = cf_arena_scratch(arena);
  double *logs = CF_NEW(&scratch, double, count);
  size_t capacity = (size_t)count * (count + 1) / 2;
  double *means = CF_NEW(&scratch, double, capacity);
  size_t mean_count = 0;
  for (uint32_t i = 0; i < count; i++) {
    logs[i] = log(fmax(before[i], FLT_MIN) / fmax(after[i], FLT_MIN));
    for (uint32_t k = 0; k <= i; k++)
      means[mean_count++] = (logs[i] + logs[k]) / 2;
  }
  qsort(means, mean_count, sizeof *means, compare_reals);
  interval.estimate = exp(quantile(means, mean_count, 0.5));
  size_t rank = unlikely_rank_sums(&scratch, count, miss_chance / 2);
  if (rank > 0) {
    interval.low = exp(means[rank - 1]);
    interval.high = exp(means[mean_count - rank]);
  }
  cf_arena_release(&scratch);
  return interval;
}

bool cf_is_bounded(struct cf_interval interval) { return isfinite(interval.high); }

struct cf_quartiles cf_quartiles_of(struct cf_arena *arena, const double *values, uint32_t count) {
  double *sorted = CF_NEW(arena, double, count + 1);
  size_t known = 0;
  for (uint32_t i = 0; i < count; i++)
    if (!isnan(values[i]))
      sorted[known++] = values[i];
  if (known == 0)
    return (struct cf_quartiles){NAN, NAN, NAN};
  qsort(sorted, known, sizeof *sorted, compare_reals);
  return (struct cf_quartiles){quantile(sorted, known, 0.25), quantile(sorted, known, 0.5),
                               quantile(sorted, known, 0.75)};
}
