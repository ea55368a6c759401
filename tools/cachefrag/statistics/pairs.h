/* Tells two programs apart through the noise. A function that runs either goes in, and their
 * ratios in time and memory come out, with intervals that hold 95% of the time.
 *
 * The programs run in pairs, and a coin picks which goes first, so drift and warm caches favour
 * neither. After set numbers of pairs, an interval is worked out (interval.h) and judged
 * (verdict.h), and the first that decides ends the series. The 5% is shared out among these looks
 * beforehand (thresholds.h), so stopping at a lucky one stays honest.
 *
 * Nothing in this folder reads a clock or starts a process. */
#ifndef CF_STATISTICS_PAIRS_H
#define CF_STATISTICS_PAIRS_H

#include "cachefrag/statistics/thresholds.h"
#include "cachefrag/statistics/verdict.h"

enum cf_side { CF_OLD_SIDE, CF_NEW_SIDE, CF_SIDE_COUNT };

struct cf_sample {
  double seconds, peak_bytes;
};

/* Runs one side, for the pair with that index. Returns false to end the series without that pair.
 */
typedef bool cf_side_runner(void *context, enum cf_side side, uint32_t pair,
                            struct cf_sample *sample);

/* The caller sets the members down to `gain.speed_allowance`, and zeroes the rest. */
struct cf_series {
  cf_side_runner *run;
  void *context;
  uint64_t random_state;
  uint32_t min_pairs, max_pairs;
  /* If set, the series goes on until cf_decide has decided; if null, until the speed is known. */
  const struct cf_tolerance *tolerance;
  struct cf_measured_gain gain;
  double seconds[CF_SIDE_COUNT][CF_MAX_PAIRS], peak_bytes[CF_SIDE_COUNT][CF_MAX_PAIRS];
};

/* Runs pairs until `series->gain` decides. It can be called again with a larger allowance. */
void cf_run_pairs(struct cf_arena *arena, struct cf_series *series);

#endif
